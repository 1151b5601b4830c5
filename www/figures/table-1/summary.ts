// Table 1 at a glance: one row against the horizon, and three rows as bars.
import { html, svg } from "lit";
import type { Table1Data, Table1Settings, Table1Trend } from "#wasm";
import {
  formatNumber,
  formatQuantity,
  inexactness,
  lineChart,
  makeAxis,
  panels,
  pressable,
  svgText,
  textWidth,
  ticksThatFit,
} from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";

export const ROWS = {
  bellman: { name: "Bellman coverage", meaning: "Largest weight", bins: "cover" },
  l2: { name: "L₂ coverage", meaning: "Mean squared weight", bins: "windows" },
  linf: { name: "L∞ coverage", meaning: "Largest weight, by state", bins: "windows" },
};

export type RowName = keyof typeof ROWS;
export type Table1View = View<Table1Settings & { row: RowName }, Table1Data>;

/** The two families of estimator, each named above its first row. */
const FAMILIES: Partial<Record<RowName, string>> = {
  bellman: "For Bellman methods, such as double sampling",
  l2: "For future-dependent value functions †",
};

const [ROW_HEIGHT, FAMILY_HEIGHT] = [70, 24];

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
  if (kind === "uneven") return `goes up and down ${steps}`;
  if (kind === "exponential") return `is multiplied by ${formatQuantity(growth.factor)} per step ${steps}`;
  return `${kind === "rising" ? "still rises" : "falls"}, by a factor of ${formatQuantity(growth.total)} ${steps}`;
}

export function againstHorizon(data: Table1Data, row: RowName, width: number, height: number): unknown {
  const [{ name, bins }, { history, binned }] = [ROWS[row], data[row]];
  return lineChart({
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
}

function bars({ data, settings, live, set }: Table1View, width: number, rowHeight: number): unknown {
  const names = Object.keys(ROWS) as RowName[];
  const values = names.flatMap((row) => [data[row].history.last, data[row].binned.last]);
  const x = makeAxis({ scale: "log", min: 1, include: [10] }, values, [70, width - 92], 70);
  const foot = 3 * rowHeight + 2 * FAMILY_HEIGHT;
  const bar = ({ last }: Table1Trend, name: string, tone: string, y: number): unknown =>
    svg`<g class=${tone}><text class="note" x="8" y=${y + 11}>${name}</text>
      <rect class="bar ${inexactness(last) ? "inexact" : ""}" x=${x(1)} y=${y} width=${Math.max(1.5, x.clamped(last) - x(1))} height="13" />
      <text class="label" x=${x.clamped(last) + 7} y=${y + 11}>${svgText(formatQuantity(last))}</text></g>`;
  const row = (key: RowName, i: number): unknown => {
    const { name, meaning, bins } = ROWS[key];
    const edge = rowHeight * i + FAMILY_HEIGHT * Math.min(2, i + 1);
    const top = edge + (rowHeight - 62) / 2;
    const { history, binned } = data[key];
    const pair = pressable(
      {
        label: `${name}: ${formatQuantity(history.last)} on histories, ${formatQuantity(binned.last)} on the ${bins}. Show it in the chart`,
        pressed: key === live.row,
        onPress: () => set({ row: key }),
      },
      svg`<rect class="row ${key === live.row ? "chosen" : ""}" x="0" y=${edge + 1} width=${width} height=${rowHeight - 2} rx="6" />
        <text x="8" y=${top + 16}><tspan font-weight="600">${meaning}</tspan><tspan class="muted" dx="7">${svgText(`(${name})`)}</tspan></text>
        ${bar(history, "histories", "history", top + 24)}${bar(binned, bins, "abstract", top + 42)}`,
    );
    return svg`<text class="axis-name" x="8" y=${edge - 5}>${FAMILIES[key]}</text>${pair}`;
  };
  return html`<div class="chart">
    <svg width=${width} height=${foot + 58} viewBox="0 0 ${width} ${foot + 58}" role="group" aria-label="Three rows of Table 1">
      ${names.map(row)}
      <path class="axis" d="M${x.range[0]},${foot + 2}H${x.range[1]}${x.ticks.map(({ at }) => `M${at},${foot + 2}v4`).join("")}" />
      ${ticksThatFit(x, textWidth).map(({ at, text }) => svg`<text class="tick" x=${at} y=${foot + 20} text-anchor="middle">${svgText(text)}</text>`)}
      <text class="axis-name" x="8" y=${foot + 37}>H = ${formatNumber(settings.horizon)}, ε = ${settings.epsilon}, T = ${settings.windowLength}. Faint bars are not exact.</text>
      <text class="axis-name" x="8" y=${foot + 54}>† Guarantees need one-hot beliefs; ${data.oneHot ? "these are" : "these aren’t"}.</text>
    </svg>
  </div>`;
}

export function summary(view: Table1View): unknown {
  const narrow = view.width < 760;
  return panels(
    view.width,
    [
      (width) =>
        againstHorizon(
          view.data,
          view.live.row,
          width,
          narrow ? 220 : 3 * ROW_HEIGHT + 2 * FAMILY_HEIGHT + 58,
        ),
      (width) => bars(view, width, narrow ? 64 : ROW_HEIGHT),
    ],
    { shares: [4, 3], minWidth: 310 },
  );
}
