// Theorem 1, checked on the target's values.

import { html, nothing, type TemplateResult } from "lit";
import type { StabilityData } from "#wasm";
import { type DataTable, formatNumber, lineChart, panels, responsive, tex } from "../../charts/index.ts";
import { csvOffer } from "../downloads.ts";
import { taskStatus } from "../task-view.ts";
import type { Bench, Subject } from "./bench.ts";
import { QMDP } from "./state.ts";

/** A logarithmic axis has no room for pairs whose values are all but equal. */
const drawable = (pairs: StabilityData["pairs"], bound: number): StabilityData["pairs"] =>
  pairs.filter(([distance, change]) => change > 1e-6 * bound * distance);

const pairsChart =
  ({ pairs, bound }: StabilityData) =>
  (width: number) => {
    const drawn = drawable(pairs, bound);
    const ends = [Math.min(0.2, ...drawn.map(([distance]) => distance)), 2];
    return lineChart({
      width,
      height: 300,
      title: "Pairs of reachable beliefs",
      description:
        "The difference in value between pairs of beliefs, against their distance, with the theorem’s bound",
      x: { label: "Distance between the beliefs", scale: "log" },
      y: { label: "Difference in value", scale: "log" },
      series: [
        { tone: "abstract", mark: "dots", faint: true, points: drawn.map(([x, y]) => ({ x, y })) },
        { label: "Theorem 1", tone: "ink", dash: "dashed", points: ends.map((x) => ({ x, y: bound * x })) },
      ],
    });
  };

const valueChart =
  ([state, points]: NonNullable<StabilityData["curve"]>) =>
  (width: number) =>
    lineChart({
      width,
      height: 300,
      title: "The value of each belief",
      description: "The value against the belief",
      x: { label: `Belief in ${state}` },
      y: { label: "Value" },
      series: [{ label: "V", tone: "teal", points: points.map(([x, y]) => ({ x, y })) }],
    });

const table = ({ pairs, bound }: StabilityData): DataTable => ({
  columns: ["distance", "difference in value", "Theorem 1’s largest slope"],
  rows: pairs.map((pair) => [...pair, bound]),
});

function finding({ steepest, bound, holds, beliefs }: StabilityData): TemplateResult {
  if (steepest == null) return html`Only one belief can be reached, so there is no pair to compare.`;
  return html`The theorem allows a slope of <b>${formatNumber(bound, 4)}</b>. The steepest between two of ${beliefs} reachable
    beliefs is <b class="abstract">${formatNumber(steepest, 4)}</b>, so
    ${holds ? "it holds here." : "these vectors break it: they can’t be this model’s optimal values."}`;
}

export function stabilityView(bench: Bench, subject: Subject): TemplateResult {
  const { policy, role, hasValues } = subject.target;
  const statement = html`<p>Theorem 1 says that optimal values change slowly with the belief:
    ${tex`|V^*(b_1) - V^*(b_2)| \le \frac{R_{\max}}{1-\gamma} \|b_1 - b_2\|_1`}.</p>`;
  if (!hasValues)
    return html`${statement}<p class="message">This target has no values to check. Press Solve, or choose QMDP or a solver’s file as the target.</p>`;
  const task = bench.view<StabilityData>("stability", subject.file, {}, policy);
  const data = task.result;
  const charts = (found: StabilityData) => [
    ...(drawable(found.pairs, found.bound).length > 0 ? [pairsChart(found)] : []),
    ...(found.curve ? [valueChart(found.curve)] : []),
  ];
  return html`${statement} ${taskStatus(task, "Comparing beliefs")}
    ${
      data
        ? html`<p role="status">${finding(data)} The values are those of <b>${role.policy}</b>${role.policy === QMDP ? "; press Solve for ones nearer the optimum" : ""}.</p>
          ${responsive((width) => panels(width, charts(data)))}
          ${bench.downloads.row("the pairs", [csvOffer("-theorem-1", () => table(data))])}`
        : nothing
    }`;
}
