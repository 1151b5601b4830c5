// A simulated log, to take away or to open in the other half of the workbench.
import { html, type TemplateResult } from "lit";
import { control } from "../../controls/control.ts";
import { integer, seed } from "../../controls/settings.ts";
import type { Export } from "../../engine/operations/model.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import type { Bench, Subject } from "./bench.ts";
import { downloads, studyOffer } from "./exports.ts";
import { OPENING, stemOf } from "./state.ts";

const SETTINGS = {
  episodes: integer({
    label: "Episodes",
    symbol: "n",
    value: OPENING.log.episodes,
    min: 10,
    max: 20_000,
    scale: "log",
  }),
  horizon: integer({ label: "Horizon", symbol: "H", value: OPENING.log.horizon, min: 1, max: 100 }),
  seed: seed(),
};

export function logStep(bench: Bench, subject: Subject): TemplateResult {
  const { log } = bench.state;
  const request = { ...log, policy: subject.behavior.policy };
  const make = (options: RunOptions): Promise<Export> =>
    pool.run("exportLog", { ...request, model: subject.file, target: subject.target.policy }, options);
  const task = bench.task<Export>("handing");
  const handOver = (): void =>
    task.run(make, ({ blob }) =>
      dispatchEvent(
        new CustomEvent("open-log", { detail: new File([blob], `${stemOf(subject.source.name)}-log.csv`) }),
      ),
    );
  return html`<p>Episodes of the behaviour policy, one row for each step, with the chance that each of the two policies gives to the
      action taken.</p>
    <div class="controls">
      ${(["episodes", "horizon", "seed"] as const).map((key) =>
        control(`log-${key}`, SETTINGS[key], log[key], (value) =>
          bench.set({ log: { ...log, [key]: value } }),
        ),
      )}
      <div class="row stepper"><button type="button" @click=${handOver}>Evaluate it as a log</button></div>
    </div>
    ${task.view("Simulating")}
    ${downloads(bench, "the log", [
      { label: "CSV", name: "-log.csv", make },
      studyOffer(subject, "-log", () => ({ call: "simulate", request })),
    ])}`;
}
