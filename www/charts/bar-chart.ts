// Named values in rows: bars, or dots with intervals.
import { html, nothing, svg, type TemplateResult } from "lit";
import { type AxisSpec, floorFor, formatOn, makeAxis, ticksThatFit } from "./axis.ts";
import { type Basis, basisKey, basisMark, describeBases, inexactness, keyEntries } from "./basis.ts";
import { type Datum, toNumber } from "./format.ts";
import { centredNote, shorten, svgText, type Tone, textWidth } from "./text.ts";

export type Bar = {
  label: string;
  value: Datum;
  tone: Tone;
  low?: Datum;
  high?: Datum;
  /** Written in place of the value. */
  text?: string;
  /** What the value is, if it is a plain number. A Quantity says so itself. */
  basis?: Basis;
};

export type BarChart = {
  width: number;
  title?: unknown;
  description: string;
  axis: AxisSpec;
  bars: Bar[];
  /** Dots suit estimates with intervals, where zero means nothing. */
  mark?: "bars" | "dots";
  /** No hollow marks and no key: the ≈, ≥ or ≤ before each number says it all. */
  unmarked?: boolean;
  rules?: { value: Datum; label: string; tone?: Tone }[];
  /** Why there is nothing to draw, shown if there are no bars. */
  empty?: string;
};

const LINE_HEIGHT = 15;

/** The first line on which each of some labels, given by their two ends, overlaps none before it. */
function stack(spans: number[][]): number[] {
  const lines: number[] = [];
  for (const [from, to] of spans) {
    const taken = lines.filter((_, i) => spans[i][0] < to + 8 && from < spans[i][1] + 8);
    lines.push(spans.findIndex((_, line) => !taken.includes(line)));
  }
  return lines;
}

export function barChart(spec: BarChart): TemplateResult {
  const { width, bars, mark = "bars" } = spec;
  const rules = (spec.rules ?? []).filter(({ value }) => !Number.isNaN(toNumber(value)));
  const texts = bars.map(({ text, value, basis }) => text ?? formatOn(spec.axis, value, basis));
  const labelWidth = 12 + Math.max(0, ...bars.map(({ label }) => textWidth(label)));
  // Long names go above their bars.
  const stacked = labelWidth > width * 0.38;
  const left = stacked ? 10 : labelWidth;
  const right = width - Math.max(56, 14 + Math.max(0, ...texts.map(textWidth)));
  const origin = mark === "bars" ? [spec.axis.scale === "log" ? 1 : 0] : [];
  const values = [...bars, ...rules].map(({ value }) => value);
  const data = [...values, ...bars.flatMap(({ low, high }) => [low, high]), ...origin];
  const axis = { ...spec.axis, floor: floorFor(spec.axis, values) };
  const x = makeAxis(axis, data, [left, right], 80, mark === "dots" ? 0.05 : 0);

  const spans = rules.map(({ value, label }) => {
    const from = Math.max(0, Math.min(x.clamped(value) - textWidth(label) / 2, width - textWidth(label)));
    return [from, from + textWidth(label)];
  });
  const lines = stack(spans);
  const bases = bars.map(({ value, basis }) =>
    spec.unmarked || Number.isNaN(toNumber(value)) ? undefined : inexactness(value, basis),
  );
  const key = keyEntries(bases.map((basis) => basis && { basis, axis: "x" }));
  const row = stacked ? 40 : 26;
  const top = 4 + LINE_HEIGHT * (1 + Math.max(-1, ...lines));
  const bottom = top + (bars.length > 0 ? row * bars.length : 60);
  const height = bottom + (spec.axis.label ? 42 : 24) + (key.length > 0 ? LINE_HEIGHT + 2 : 0);
  const ticks = bars.length > 0 ? ticksThatFit(x, textWidth) : [];

  const drawBar = ({ label, value, tone, low, high }: Bar, i: number): unknown => {
    const middle = top + row * (i + 1) - 13;
    const [at, basis] = [x.clamped(value), bases[i]];
    const bar = svg`<path class="bar ${basis ? "inexact" : ""}" d="M${x.clamped(0)},${middle - 7}H${at}v14H${x.clamped(0)}Z" />`;
    const dot = svg`<circle class="dot" cx=${at} cy=${middle} r="4.5" />`;
    const hollow = basis && svg`<path class="hollow" d=${basisMark(basis, at, middle, "x", 4.2)} />`;
    const [from, to] = [x.clamped(low), x.clamped(high)];
    return svg`<g class=${tone}>
      <text class="note halo ink" x=${stacked ? left : left - 10} y=${middle + (stacked ? -12 : 4)}
        text-anchor=${stacked ? "start" : "end"}>${svgText(shorten(label, width - 10))}</text>
      ${Number.isNaN(from + to) ? nothing : svg`<path class="whisker" d="M${from},${middle}H${to}" />`}
      ${Number.isNaN(at) ? nothing : mark === "bars" ? [bar, hollow] : (hollow ?? dot)}
      <text class="label" x=${width} y=${middle + 4} text-anchor="end">${svgText(texts[i])}</text>
    </g>`;
  };

  const drawRule = ({ value, label, tone = "ink" }: (typeof rules)[number], i: number): unknown => {
    const [at, baseline] = [x.clamped(value), top - 7 - LINE_HEIGHT * lines[i]];
    if (Number.isNaN(at)) return nothing;
    // It breaks for each name that stands above a bar.
    const parts = stacked
      ? bars.map((_, i) => [top + row * (i + 1) - 21, 18])
      : [[top - 2, bottom - top + 2]];
    return svg`<g class=${tone}>${parts.map(([from, length]) => svg`<line class="rule" x1=${at} x2=${at} y1=${from} y2=${from + length} />`)}
      <text class="note" x=${(spans[i][0] + spans[i][1]) / 2} y=${baseline + 1} text-anchor="middle">${svgText(label)}</text></g>`;
  };

  const layers = [bars.map(drawBar), rules.map(drawRule)];

  const whyEmpty = spec.empty ?? "There is nothing to draw at these settings.";
  const description =
    bars.length > 0 ? spec.description + describeBases(key) : `${spec.description}. ${whyEmpty}`;
  return html`<div class="chart">
    ${spec.title ? html`<div class="chart-title">${spec.title}</div>` : nothing}
    <svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img" aria-label=${description}>
      ${ticks.map(
        ({ at, text }) => svg`<line class="grid" x1=${at} x2=${at} y1=${top} y2=${bottom + 3} />
          <text class="tick" x=${at} y=${bottom + 19} text-anchor="middle">${svgText(text)}</text>`,
      )}
      ${x.gapAt === undefined ? nothing : svg`<path class="axis" d="M${x.gapAt - 4},${bottom + 5}l3,-10m1,10l3,-10" />`}
      <text class="axis-name" x=${(left + right) / 2} y=${bottom + 37} text-anchor="middle">${svgText(spec.axis.label ?? "")}</text>
      ${bars.length > 0 ? layers : centredNote(whyEmpty, [0, width], (top + bottom) / 2)}
      ${basisKey(key, width, height - 4)}
    </svg>
  </div>`;
}
