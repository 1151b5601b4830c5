// The ladder of memory: how the answer moves as an action's effects are allowed to last longer.
import { html, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { type Bar, barChart } from "../../charts/index.ts";

export function ladderChart(
  { ladder, estimates, headline, perStep }: Evaluation,
  width: number,
): TemplateResult {
  const isDoubted = (index: number): boolean => !estimates[index].interval;
  const bars = ladder.map(
    ({ index, name, difference }): Bar => ({
      label: `${index === headline?.index ? "▸ " : ""}${name}`,
      value: difference.value,
      low: difference.interval?.[0],
      high: difference.interval?.[1],
      tone: isDoubted(index) ? "muted" : "abstract",
    }),
  );
  const chart = barChart({
    width,
    mark: "dots",
    title: "The ladder of memory: as effects are allowed to last longer",
    description: "The target’s difference from the logger, as effects are allowed to last longer",
    axis: { label: `The target less the logger${perStep ? ", summed over all steps" : ""}` },
    bars,
    rules: [{ value: 0, label: "logger", tone: "muted" }],
  });
  return html`${chart}<p class="small">A longer memory assumes less, and is noisier. Lines are 95% ranges of the noise alone.
    ${ladder.some(({ index }) => index === headline?.index) ? "▸ marks the answer." : ""}
    ${ladder.some(({ index }) => isDoubted(index)) ? "Grey rungs can’t be trusted: “Every estimator” says why." : ""}</p>
    <details><summary>How long each rung lets an effect last</summary>
      <ul class="small">${ladder.map(({ name, lasts }) => html`<li><strong>${name}:</strong> ${lasts}</li>`)}</ul>
    </details>`;
}
