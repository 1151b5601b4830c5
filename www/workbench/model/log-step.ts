// A simulated log, to take away or to open in the log tab.

import { html, type TemplateResult } from "lit";
import { control } from "../../controls/control.ts";
import { integer, seed } from "../../controls/settings.ts";
import { sameBytes } from "../../engine/blobs.ts";
import type { Export } from "../../engine/operations/model.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { handOver } from "../tab.ts";
import { taskStatus } from "../task-view.ts";
import { button } from "../widgets.ts";
import { library } from "../work/library.ts";
import { newId, stemOf } from "../work/names.ts";
import { newPiece } from "../work/piece.ts";
import type { ModelSession, Subject } from "./session.ts";
import { modelStudy } from "./study.ts";
import { FIRST_MODEL_WORK } from "./work.ts";

const SETTINGS = {
  episodes: integer({
    label: "Episodes",
    symbol: "n",
    value: FIRST_MODEL_WORK.log.episodes,
    min: 10,
    max: 20_000,
    scale: "log",
  }),
  seed: seed(),
};

/** A model that was fitted to a log has that log's horizon, which may be longer than the slider's usual range. */
const horizonSetting = (value: number) =>
  integer({ label: "Horizon", symbol: "H", value, min: 1, max: Math.max(100, value) });

/** Opens the log as a piece of work of its own, with the model's discount. */
async function openAsLog({ source, summary }: Subject, blob: Blob): Promise<void> {
  const name = `${stemOf(source.name)}-log.csv`;
  for (const piece of library.recent("log"))
    if (
      piece.source.name === name &&
      piece.discount === String(summary.discount) &&
      (await sameBytes(piece.source.blob, blob))
    )
      return handOver(piece);
  const piece = newPiece("log", name, {
    source: { name, blob, stamp: newId() },
    discount: String(summary.discount),
  });
  void library.add(piece);
  handOver(piece);
}

export function logStep(session: ModelSession, subject: Subject): TemplateResult {
  const { log } = session.piece;
  const request = { ...log, policy: subject.behavior.policy };
  const make = (options: RunOptions): Promise<Export> =>
    pool.run("exportLog", { ...request, model: subject.file, target: subject.target.policy }, options);
  const task = session.task<Export>("simulating");
  const evaluate = (): void => task.run(make, ({ blob }) => openAsLog(subject, blob));
  return html`<p>Episodes of the behaviour policy, one row for each step, with the probability that each of the two policies gives to the
      action taken.</p>
    <div class="controls">
      ${(["episodes", "horizon", "seed"] as const).map((key) =>
        control(
          `log-${key}`,
          key === "horizon" ? horizonSetting(log.horizon) : SETTINGS[key],
          log[key],
          (value) => session.change({ log: { ...log, [key]: value } }),
        ),
      )}
      <div class="row stepper">${button("Evaluate it as a log", evaluate)}</div>
    </div>
    ${taskStatus(task, "Simulating")}
    ${session.downloads.row("the log", [
      { label: "CSV", suffix: "-log.csv", make },
      modelStudy(subject, "-log", () => ({ call: "simulate", request })),
    ])}`;
}
