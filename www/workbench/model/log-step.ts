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

const requestOf = ({ piece }: ModelSession, { behavior }: Subject) => ({
  ...piece.log,
  policy: behavior.policy,
});

const simulated = (session: ModelSession, subject: Subject, run: RunOptions): Promise<Export> =>
  pool.run(
    "exportLog",
    { ...requestOf(session, subject), model: subject.file, target: subject.target.policy },
    run,
  );

/** A CSV file has no place for the discount, and a log's is 1 unless it is given. */
function discountNotes({ summary: { discount } }: Subject): string[] {
  const note = `The file doesn’t hold the model’s discount. To estimate the values above, give ${discount} as the discount wherever you evaluate it.`;
  return discount < 1 ? [note] : [];
}

export function logStep(session: ModelSession, subject: Subject): TemplateResult {
  const { log } = session.piece;
  const make = async (run: RunOptions): Promise<Export> => {
    const { blob, warnings } = await simulated(session, subject, run);
    return { blob, warnings: [...discountNotes(subject), ...warnings] };
  };
  const task = session.task<void>("simulating");
  // The model and its policies are taken when it runs, which after Stop may be much later.
  const evaluate = (): void =>
    task.run(async (run) => {
      await session.tab.until(() => !session.isReading, run.signal);
      const now = session.subject;
      if (now) await openAsLog(now, (await simulated(session, now, run)).blob);
    });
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
      modelStudy(subject, "-log", () => ({ call: "simulate", request: requestOf(session, subject) })),
    ])}`;
}
