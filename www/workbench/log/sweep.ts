// One estimator along a range of windows or radii: its estimate and interval, beside the coverage that it needs.
import { html, type TemplateResult } from "lit";
import type { Estimate } from "#wasm";
import { type AxisSpec, lineChart, panels, type Rule, responsive, type Series } from "../../charts/index.ts";
import { answerDownloads } from "./exports.ts";
import type { Answer, Session } from "./session.ts";

export type Sweep = { name: string; axis: AxisSpec; at(estimate: Estimate): number | null | undefined };

export function sweepView(session: Session, answer: Answer, { name, axis, at }: Sweep): TemplateResult {
  const { evaluation, truth, onModel } = answer;
  const estimates = evaluation.estimates.filter(({ value }) => value);
  if (estimates.length === 0) return html`<p class="message">${evaluation.estimates[0].unavailable}</p>`;
  const method = estimates[0].label.split(",")[0];
  const dots = (label: string, tone: Series["tone"], some: Estimate[]): Series[] => {
    const points = some.map((one) => ({
      x: at(one),
      y: one.value,
      low: one.noise?.[0],
      high: one.noise?.[1],
    }));
    return points.length > 0 ? [{ label, tone, mark: "dots", points }] : [];
  };
  const rules: Rule[] = [{ y: evaluation.behaviorValue, label: "logger" }];
  if (truth) rules.push({ y: truth, label: "truth", tone: "ink" });
  else if (onModel) rules.push({ y: onModel, label: "on the fitted model", tone: "teal" });

  const values = (width: number): TemplateResult =>
    lineChart({
      width,
      height: 260,
      description: `${method}’s estimate and the 95% range of its sampling noise, in the ${name}`,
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
          "biased, or short of data: noise only",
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
          points: estimates.map((one) => ({ x: at(one), y: one.details.coverage })),
        },
      ],
    });
  return html`${responsive((width) => panels(width, [values, coverage]))}
    ${answerDownloads(session, name, answer)}`;
}
