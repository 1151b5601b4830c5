// The ladder of pooled weights: the estimate as less and less is assumed, with the effective sample size.
import { html, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { type Bar, barChart, count } from "../../charts/index.ts";

export function ladderChart(
  { ladder, behaviorValue, perStep, level }: Evaluation,
  width: number,
): TemplateResult {
  const bars = ladder.map(
    ({ name, kept, value, interval, effectiveSampleSize, chosen }): Bar => ({
      label: (chosen ? "▸ " : "") + name,
      value,
      low: interval?.[0],
      high: interval?.[1],
      tone: chosen ? "ink" : !value ? "muted" : kept === 1 ? "history" : "abstract",
      text: chosen
        ? "the answer"
        : !value
          ? "too little data"
          : kept == null
            ? ""
            : `like ${count(Math.max(1, Math.round(effectiveSampleSize)), "episode")}`,
    }),
  );
  const chart = barChart({
    width,
    mark: "dots",
    title: "Does the estimate hold as less is assumed?",
    description:
      "The estimate and its interval as the regression and then the importance weights look further back, with the effective sample size",
    axis: { label: `The target’s ${perStep ? "total" : "value"}` },
    bars,
    rules: [{ value: behaviorValue, label: "logging policy", tone: "muted" }],
  });
  return html`${chart}<p class="small">Going down, the estimates assume less and are usually noisier. The answer weighs bias
    against noise. Lines are ${100 * level}% intervals, and only a blend’s allows for bias. On the right is the effective sample size at one step.</p>`;
}
