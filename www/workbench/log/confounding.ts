// How much hidden confounding would overturn a difference, beside the strongest covariate that was measured.
import { html, type TemplateResult } from "lit";
import type { Confounding } from "#wasm";
import { lineChart, type Rule, responsive, type Series } from "../../charts/index.ts";

function chart({ bounds, benchmark }: Confounding, width: number): TemplateResult {
  // The side that matters is the one that moves towards 0.
  const side = bounds[0].value[0] > 0 ? 0 : 1;
  const line = (label: string, of: "value" | "interval"): Series => ({
    label,
    tone: of === "value" ? "target" : "muted",
    points: bounds.map((bound) => ({ x: 100 * bound.share, y: bound[of][side] })),
  });
  const rules: Rule[] = [{ y: 0, label: "no difference" }];
  if (benchmark && benchmark.share <= (bounds.at(-1)?.share ?? 0))
    rules.push({ x: 100 * benchmark.share, label: `as strong as “${benchmark.covariate}”`, tone: "ink" });
  return lineChart({
    width,
    height: 220,
    title: "How much hidden confounding would overturn it?",
    description: "The nearest to 0 that the difference could be, as a hidden confounder explains more",
    x: { label: "Share that a confounder explains (%)" },
    y: { label: "The difference, at worst", include: [0] },
    series: [line("estimate", "value"), line("interval’s end", "interval")],
    rules,
  });
}

/** In a comparison, the difference is that of the two highest estimates. */
export function confoundingView(confounding: Confounding, isComparison = false): TemplateResult {
  const which =
    isComparison && confounding.bounds.length > 0 ? "This is about the two highest estimates. " : "";
  const text = html`<p class="small">${which}${confounding.text}</p>`;
  if (confounding.bounds.length === 0) return text;
  return html`<div class="confounding">${responsive((width) => chart(confounding, Math.min(width, 560)))}${text}</div>`;
}
