// A simulated log, to take away or to open in the other half of the workbench.

import { html, type TemplateResult } from "lit";
import { control } from "../../controls/control.ts";
import { integer, seed } from "../../controls/settings.ts";
import type { Export } from "../../engine/operations/model.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { stemOf } from "../files.ts";
import { button, handOver } from "../half.ts";
import { taskStatus } from "../task-view.ts";
import type { Bench, Subject } from "./bench.ts";
import { OPENING } from "./state.ts";
import { modelStudy } from "./study.ts";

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
  const evaluate = (): void =>
    task.run(make, ({ blob }) => handOver("log", new File([blob], `${stemOf(subject.source.name)}-log.csv`)));
  return html`<p>Episodes of the behaviour policy, one row for each step, with the chance that each of the two policies gives to the
      action taken.</p>
    <div class="controls">
      ${(["episodes", "horizon", "seed"] as const).map((key) =>
        control(`log-${key}`, SETTINGS[key], log[key], (value) =>
          bench.set({ log: { ...log, [key]: value } }),
        ),
      )}
      <div class="row stepper">${button("Evaluate it as a log", evaluate)}</div>
    </div>
    ${taskStatus(task, "Simulating")}
    ${bench.downloads.row("the log", [
      { label: "CSV", suffix: "-log.csv", make },
      modelStudy(subject, "-log", () => ({ call: "simulate", request })),
    ])}`;
}
