// One estimator along a range of windows or radii: its estimate and interval, beside the coverage that it needs.
import { html, type TemplateResult } from "lit";
import type { Estimate } from "#wasm";
import {
  type AxisSpec,
  type DataTable,
  lineChart,
  panels,
  type Rule,
  responsive,
  type Series,
} from "../../charts/index.ts";
import type { Answer } from "./answers.ts";
import { answerDownloads, nameOf } from "./exports.ts";
import type { LogSession } from "./session.ts";

export type Sweep = {
  name: string;
  column: string;
  axis: AxisSpec;
  at(estimate: Estimate): number | null | undefined;
};

const STUDY_NOTE =
  "The study repeats this sweep’s estimates. The headline that it also prints is chosen among those alone, and is not this page’s.";

/** The points and lines of the two charts. A sweep has no headline. */
function sweepTable({ evaluation, truth, onModel }: Answer, { column, at }: Sweep): DataTable {
  const rows: DataTable["rows"] = evaluation.estimates
    .filter(({ value }) => value)
    .map((estimate) => {
      const { value, interval, noise, details, verdict } = estimate;
      return [
        ...[nameOf(estimate), at(estimate), value, interval?.[0], interval?.[1], noise?.[0], noise?.[1]],
        ...[details.coverage, verdict.reasons.join(" ")],
      ];
    });
  rows.push(["Behaviour policy", null, evaluation.behaviorValue]);
  if (truth) rows.push(["True value", null, truth]);
  if (onModel) rows.push(["On the fitted model", null, onModel]);
  return {
    columns: ["estimator", column, "value", "low", "high", "noise low", "noise high", "coverage", "reasons"],
    rows,
  };
}

export function sweepView(session: LogSession, answer: Answer, sweep: Sweep): TemplateResult {
  const { name, axis, at } = sweep;
  const { evaluation, truth, onModel } = answer;
  const estimates = evaluation.estimates.filter(({ value }) => value);
  if (estimates.length === 0) return html`<p class="message">${evaluation.estimates[0].unavailable}</p>`;
  const method = estimates[0].name;
  const dots = (label: string, tone: Series["tone"], some: Estimate[]): Series[] => {
    const points = some.map((one) => ({
      x: at(one),
      y: one.value,
      low: (one.interval ?? one.noise)?.[0],
      high: (one.interval ?? one.noise)?.[1],
    }));
    return points.length > 0 ? [{ label, tone, mark: "dots", points }] : [];
  };
  const rules: Rule[] = [{ y: evaluation.behaviorValue, label: "logging policy" }];
  if (truth) rules.push({ y: truth, label: "truth", tone: "ink" });
  else if (onModel) rules.push({ y: onModel, label: "on the fitted model", tone: "teal" });

  const values = (width: number): TemplateResult =>
    lineChart({
      width,
      height: 260,
      description: `${method}’s estimate with its 95% interval, or its sampling noise where that is withheld, in the ${name}`,
      x: axis,
      y: { label: `Estimate by ${method}` },
      series: [
        { tone: "abstract", faint: true, points: estimates.map((one) => ({ x: at(one), y: one.value })) },
        ...dots(
          "95% interval, if its assumption holds",
          "abstract",
          estimates.filter(({ interval }) => interval),
        ),
        ...dots(
          "interval withheld: sampling noise only",
          "rose",
          estimates.filter(({ interval }) => !interval),
        ),
      ],
      rules,
    });
  const coverage = (width: number): TemplateResult =>
    lineChart({
      width,
      height: 260,
      description: `The empirical coverage coefficient, in the ${name}`,
      x: axis,
      y: { label: "Empirical coverage (1 is best)", scale: "log", include: [1, 3] },
      series: [
        {
          label: "coverage",
          tone: "abstract",
          mark: "line-dots",
          basis: "estimate",
          points: estimates.map((one) => ({ x: at(one), y: one.details.coverage })),
        },
      ],
    });
  return html`${responsive((width) => panels(width, [values, coverage]))}
    ${answerDownloads(session, name, answer, () => sweepTable(answer, sweep), [STUDY_NOTE])}`;
}
