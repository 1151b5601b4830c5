// What a longer window gains, and what it costs.
import { html, nothing } from "lit";
import type { Example2Data, Quantity } from "#wasm";
import { formatQuantity, lineChart, quantity, tex } from "../../charts/index.ts";

export const forgetting = (data: Example2Data, epsilon: number, width: number): unknown =>
  lineChart({
    width,
    title: "How fast the past fades",
    description: "How far apart beliefs, and the policy’s choices, can be when the last T observations agree",
    x: { label: "Window T", whole: true },
    y: { label: "Largest distance within a window", scale: "log", min: 1e-5, max: 3 },
    series: [
      { label: "belief, from above", tone: "ink", points: data.upper },
      { label: "from below", tone: "muted", points: data.lower },
      { label: "policy, from above", tone: "target", points: data.policy },
    ],
    rules: [{ y: epsilon, label: "ε", tone: "abstract" }],
  });

export const cost = (data: Example2Data, width: number): unknown =>
  lineChart({
    width,
    title: "What a longer window costs",
    description:
      "L∞ coverage and the FDVF ratio on windows against their length, and L∞ coverage on histories",
    x: { label: "Window T", whole: true },
    y: { label: "Coverage", scale: "log", include: [1] },
    series: [
      { label: "L∞", tone: "abstract", mark: "line-dots", points: data.coverage },
      {
        label: `FDVF ratio, step ${data.ratioStep}`,
        tone: "abstract",
        dash: "dashed",
        mark: "line-dots",
        points: data.ratio,
      },
    ],
    rules: [
      {
        y: data.historyCoverage,
        label: `L∞ on histories ${formatQuantity(data.historyCoverage)}`,
        tone: "history",
      },
    ],
  });

function windowOf(who: unknown, window: Quantity | null | undefined, longest: number): unknown {
  if (!window) return html`for ${who}, we cannot tell whether a window of ${longest} is enough`;
  if (window.basis === "atMost" && window.value === 1) return html`${who} needs only the last observation`;
  return html`${who} needs a window of ${quantity(window)}`;
}

/** The windows that bring the belief and the policy within ε. */
export const windowsNeeded = (data: Example2Data, epsilon: number): unknown =>
  html`To come within ${tex`\varepsilon`} = ${epsilon} on every pair of histories,
    ${windowOf(html`<b>the belief</b>`, data.modelWindow, data.upper.length)};
    ${windowOf(html`<b class="target">the policy</b>`, data.policyWindow, data.upper.length)}.`;

/** Between which windows the race's growth was measured. */
export function growthMeasured({ races: [{ growth }] }: Example2Data): unknown {
  return growth
    ? html`From a window of ${growth.from} to one of ${growth.to}, each further observation multiplies ${tex`L_\infty`} coverage by ${quantity(growth.factor)}.`
    : nothing;
}
