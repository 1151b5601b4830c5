// Point-based solving, in stages of growing work, so that Stop keeps the best policy so far.

import { html, nothing, type TemplateResult } from "lit";
import { formatNumber, lineChart, responsive } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice } from "../../controls/settings.ts";
import type { Bounds } from "../../engine/operations/model.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { csvOffer } from "../downloads.ts";
import { button } from "../half.ts";
import { taskStatus } from "../task-view.ts";
import type { Bench, Subject } from "./bench.ts";
import type { PolicyEntry } from "./state.ts";
import { modelStudy } from "./study.ts";

const NAME = "Point-based";
const BUDGETS = { quick: 1.6e8, longer: 1.28e9, longest: 1.024e10 };
/** Each stage starts afresh with this many times the work, so the earlier ones add a third to the cost. */
const GROWTH = 4;
const LEAST_BUDGET = 1e5;
const DIGITS = 6;

const effort = choice({
  label: "Work allowed",
  value: "quick",
  options: { quick: "About a second", longer: "About ten seconds", longest: "About a minute" },
});

function solve(bench: Bench, { file, source, summary }: Subject): void {
  const budgets = [BUDGETS[bench.state.effort]];
  const least = Math.max(LEAST_BUDGET, 50 * summary.states * summary.actions.length);
  while (budgets[0] / GROWTH >= least) budgets.unshift(budgets[0] / GROWTH);
  const total = budgets.reduce((sum, budget) => sum + budget);
  const task = bench.task<Bounds[]>("solving");

  task.clear();
  task.run(async ({ signal, onProgress }: RunOptions) => {
    const stages: Bounds[] = [];
    let [done, blob]: [number, Blob?] = [0];
    try {
      for (const budget of budgets) {
        const request = { model: file, budget, discount: summary.planningDiscount };
        const progress = (fraction: number) => onProgress?.((done + fraction * budget) / total);
        const { bounds, policy } = await pool.run("solve", request, { signal, onProgress: progress });
        stages.push(bounds);
        [done, blob, task.result] = [done + budget, policy, [...stages]];
        progress(0);
        if (bounds.work < budget) break;
      }
    } finally {
      const solved = { stamp: source.stamp, stages };
      if (blob && bench.state.source?.name === source.name)
        bench.addPolicy({
          name: NAME,
          owner: source.name,
          files: [{ kind: "jsonPolicy", name: NAME, blob }],
          solved,
        });
    }
    return stages;
  });
}

/** Rounds outwards, so that a bound is still one as printed. */
function printed(bound: number, outwards: (scaled: number) => number): string {
  const unit = 10 ** (Math.floor(Math.log10(Math.abs(bound) || 1)) + 1 - DIGITS);
  return formatNumber(outwards(bound / unit) * unit, DIGITS);
}

const chart = (stages: Bounds[]) => (width: number) =>
  lineChart({
    width,
    height: 190,
    description: "The upper and lower bounds on the optimal value, against the work done",
    x: { label: "Work", scale: "log" },
    y: { label: "Optimal value" },
    series: (["upper", "lower"] as const).map((bound) => ({
      label: `${bound} bound`,
      tone: bound === "upper" ? "purple" : "teal",
      mark: "line-dots",
      points: stages.map((stage) => ({ x: stage.work, y: stage[bound] })),
    })),
  });

function result(bench: Bench, subject: Subject, stages: Bounds[]): TemplateResult {
  const { lower, upper, converged, beliefs, work } = stages[stages.length - 1];
  const { discount, planningDiscount } = subject.summary;
  const table = () => ({
    columns: ["work", "lower bound", "upper bound", "beliefs"],
    rows: stages.map((stage) => [stage.work, stage.lower, stage.upper, stage.beliefs]),
  });
  const study = () => ({ call: "solve", request: { budget: work, discount: planningDiscount } });
  return html`<div class="beside solution">
    <div>
      <p role="status">The optimal value${discount < 1 ? "" : ` at a discount of ${planningDiscount}`} is at least
        <b class="teal">${printed(lower, Math.floor)}</b> and at most <b class="purple">${printed(upper, Math.ceil)}</b>.
        After backups at ${formatNumber(beliefs)} beliefs, ${converged ? "the bounds have met" : "more work may still narrow this"}.</p>
      ${bench.downloads.row("the bounds", [csvOffer("-bounds", table), modelStudy(subject, "-bounds", study)])}
    </div>
    ${stages.length > 1 && !converged ? responsive(chart(stages)) : nothing}
  </div>`;
}

export const solveControls = (bench: Bench, subject: Subject): TemplateResult =>
  html`${button("Solve", () => solve(bench, subject), "primary")}
    ${control("effort", effort, bench.state.effort, (chosen) => bench.set({ effort: chosen }))}`;

export function solution(bench: Bench, subject: Subject): TemplateResult {
  const task = bench.task<Bounds[]>("solving");
  const { solved }: Partial<PolicyEntry> = bench.loaded.policies.find((entry) => entry.solved) ?? {};
  const isCurrent = solved?.stamp === subject.source.stamp;
  const stages = task.status === "busy" ? task.result : isCurrent ? solved?.stages : undefined;
  return html`${taskStatus(task, "Solving")} ${stages ? result(bench, subject, stages) : nothing}
    ${solved && !isCurrent && !stages ? html`<p class="message">The point-based policy is for an earlier text of this model. Solve again for new bounds.</p>` : nothing}`;
}
