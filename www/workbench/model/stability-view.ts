// Theorem 1, checked on the target's values, or on a fresh solution if the target has none.

import { html, nothing, type TemplateResult } from "lit";
import type { StabilityData } from "#wasm";
import { type DataTable, formatNumber, lineChart, panels, responsive, tex } from "../../charts/index.ts";
import { csvOffer } from "../downloads.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import type { ModelSession, Subject } from "./session.ts";
import { QMDP } from "./work.ts";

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

const table = ({ pairs, bound, discount }: StabilityData): DataTable => ({
  columns: ["distance", "difference in value", "Theorem 1’s largest slope", "discount"],
  rows: pairs.map((pair) => [...pair, bound, discount]),
});

function finding({ steepest, bound, holds, beliefs }: StabilityData): TemplateResult {
  if (steepest == null) return html`Only one belief can be reached, so there is no pair to compare.`;
  return html`The theorem allows a slope of <b>${formatNumber(bound, 4)}</b>. The steepest between two of ${beliefs} reachable
    beliefs is <b class="abstract">${formatNumber(steepest, 4)}</b>, so
    ${holds ? "it holds here." : "these vectors break it: they can’t be this model’s optimal values."}`;
}

function origin({ solved, discount }: StabilityData, { target, summary }: Subject): TemplateResult {
  const { policy, softening } = target.role;
  const values = solved
    ? html`${policy} gives beliefs no values, so these come from a quick point-based solution of the model.`
    : html`The values are those of <b>${policy}</b>${softening === "none" ? "" : ", before softening"}${policy === QMDP ? "; press Solve for ones nearer the optimum" : ""}.`;
  const replaced = ` The theorem needs a discount below 1, so ${discount} is used in place of this model’s 1.`;
  return html`${values}${summary.discount === discount ? "" : replaced}`;
}

export function stabilityView(session: ModelSession, subject: Subject): TemplateResult {
  const task = session.view<StabilityData>("stability", subject.file, {}, subject.target.plain);
  const charts = (found: StabilityData) => [
    ...(drawable(found.pairs, found.bound).length > 0 ? [pairsChart(found)] : []),
    ...(found.curve ? [valueChart(found.curve)] : []),
  ];
  const draw = (data: StabilityData): TemplateResult => {
    const level = data.pairs.length - drawable(data.pairs, data.bound).length;
    return html`<p role="status">${finding(data)} ${task.status === "ready" ? origin(data, subject) : nothing}</p>
      ${responsive((width) => panels(width, charts(data)))}
      ${level > 0 ? html`<p class="small">${level} of the ${data.pairs.length} pairs listed have all but equal values, which a logarithmic axis can’t show. The CSV file has them.</p>` : nothing}
      ${session.downloads.row("the pairs", [csvOffer("-theorem-1", () => table(data))])}`;
  };
  return html`<p>Theorem 1 says that optimal values change slowly with the belief:
      ${tex`|V^*(b_1) - V^*(b_2)| \le \frac{R_{\max}}{1-\gamma} \|b_1 - b_2\|_1`}.</p>
    ${taskStatus(task, "Comparing beliefs")} ${taskResult(task, draw)}`;
}
