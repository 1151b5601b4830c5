// The rows of Table 1 that are followed over the horizon: their names, their trends and their charts.

import { html } from "lit";
import type { Table1Data, Table1Settings, Table1Trend, TrendKind } from "#wasm";
import { formatNumber, formatQuantity, htmlText, lineChart } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";

export const ROWS = {
  bellman: { name: "Bellman coverage", bins: "cover" },
  l2: { name: "L₂ coverage", bins: "windows" },
  linf: { name: "L∞ coverage", bins: "windows" },
};

export type RowName = keyof typeof ROWS;
export type Table1View = View<Table1Settings & { row: RowName | "none" }, Table1Data>;

/** The core's finding about a curve, in words that name the steps it was measured on. */
export function trendInWords({ trend: { kind, growth }, curve }: Table1Trend): string {
  if (!growth) {
    if (kind === "infinite") return "is infinite";
    return kind === "tooShort"
      ? "has too few steps for a trend"
      : "is known mostly by bounds, from which we take no growth rate";
  }
  const later = growth.to < curve[curve.length - 1].x ? " (later steps have only a bound)" : "";
  const steps = `over steps ${formatNumber(growth.from)} to ${formatNumber(growth.to)}${later}`;
  if (kind === "level") return `is level ${steps}`;
  if (kind === "withinNoise") return `moves by less than its sampling error ${steps}`;
  if (kind === "uneven") return `goes up and down ${steps}`;
  if (kind === "exponential") return `is multiplied by ${formatQuantity(growth.factor)} per step ${steps}`;
  return `${kind === "rising" ? "still rises" : "falls"}, by a factor of ${formatQuantity(growth.total)} ${steps}`;
}

const BRIEFLY: Partial<Record<TrendKind, string>> = {
  level: "levels off as H grows",
  exponential: "grows exponentially with H",
  rising: "still rises with H",
  falling: "falls as H grows",
};

/** The same in a few words, if it is clear. Only a product of ratios may be taken to go on growing past the steps measured. */
export function trendInBrief(
  { trend: { kind, growth }, curve }: Table1Trend,
  isProduct: boolean,
): string | undefined {
  const holds = growth?.to === curve[curve.length - 1].x || (isProduct && kind === "exponential");
  return holds ? BRIEFLY[kind] : undefined;
}

export function againstHorizon(data: Table1Data, row: RowName, width: number, height: number): unknown {
  const [{ name, bins }, { history, binned }] = [ROWS[row], data[row]];
  const chart = lineChart({
    width,
    height,
    description: `${name} against the horizon, on histories and on the ${bins}`,
    x: { label: "Horizon H", whole: true },
    y: { label: `${name} (lower is better)`, scale: "log", include: [1, 2] },
    series: [
      { label: "histories", tone: "history", points: history.curve },
      { label: bins, tone: "abstract", points: binned.curve },
    ],
  });
  return html`${chart}<p class="small">On histories it ${htmlText(trendInWords(history))}. On the ${bins} it
    ${htmlText(trendInWords(binned))}.</p>`;
}
