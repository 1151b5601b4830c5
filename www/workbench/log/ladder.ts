// The ladder of pooled weights: the estimate and its interval against how much is pooled, with the effective sample size.
import { html, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { type Bar, barChart, formatNumber } from "../../charts/index.ts";

export function ladderChart(
  { ladder, behaviorValue, perStep, level }: Evaluation,
  width: number,
): TemplateResult {
  const bars = ladder.map(
    ({ name, kept, value, interval, effectiveSampleSize, chosen }): Bar => ({
      label: `${chosen ? "▸ " : ""}${name}${kept === 0 ? ", all pooled" : kept === 1 ? ", none pooled" : ""}`,
      value,
      low: interval?.[0],
      high: interval?.[1],
      tone: !value ? "muted" : kept === 1 ? "history" : "abstract",
      text: `${value ? "" : "too few: "}n = ${formatNumber(Math.round(effectiveSampleSize))}`,
    }),
  );
  const chart = barChart({
    width,
    mark: "dots",
    title: "The estimate, as less of each history is pooled",
    description: "The estimate and its interval at each amount of pooling, with the effective sample size",
    axis: { label: `Value of the target${perStep ? ", summed over all steps" : ""}` },
    bars,
    rules: [{ value: behaviorValue, label: "logger", tone: "muted" }],
  });
  return html`${chart}<p class="small">Each weight keeps a share λ of itself, and takes the rest from histories with a like summary.
    Pooling less assumes less, and leaves a smaller effective sample size n at each step. Lines are ${100 * level}% ranges of the noise alone.
    ${ladder.some(({ chosen }) => chosen) ? "▸ marks the answer." : ""}</p>`;
}
