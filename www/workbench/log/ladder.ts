// The ladder of pooled weights: the estimate against how far back the weights look, with the effective sample size.
import { html, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { type Bar, barChart, count } from "../../charts/index.ts";

export function ladderChart(
  { ladder, behaviorValue, perStep, level }: Evaluation,
  width: number,
): TemplateResult {
  const bars = ladder.map(
    ({ name, kept, value, interval, effectiveSampleSize, chosen }): Bar => ({
      label: chosen ? `▸ the answer: ${name}` : name,
      value,
      low: interval?.[0],
      high: interval?.[1],
      tone: !value ? "muted" : kept === 1 ? "history" : "abstract",
      text: value
        ? `like ${count(Math.max(1, Math.round(effectiveSampleSize)), "episode")}`
        : "too little data",
    }),
  );
  const chart = barChart({
    width,
    mark: "dots",
    title: "Does the estimate hold as the weights look further back?",
    description:
      "The estimate and its interval as the importance weights look further back, with the effective sample size",
    axis: { label: `The target’s ${perStep ? "total" : "value"}` },
    bars,
    rules: [{ value: behaviorValue, label: "logging policy", tone: "muted" }],
  });
  return html`${chart}<p class="small">Looking further back assumes less about how long an action’s effect lasts, and leaves
    less data. Lines are ${100 * level}% ranges of noise alone. On the right is the effective sample size at any one step.</p>`;
}
