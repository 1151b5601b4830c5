// A chart of series against a shared x axis, labelled at their ends.
import { html, nothing, type SVGTemplateResult, svg, type TemplateResult } from "lit";
import { type AxisSpec, makeAxis } from "./axis.ts";
import { legend } from "./layout.ts";
import { readout } from "./readout.ts";
import { drawRules, type Rule } from "./rules.ts";
import { type Axes, drawSeries, type Series } from "./series.ts";
import { spread, svgText, textWidth } from "./text.ts";

export type LineChart = {
  width: number;
  height?: number;
  /** A heading above the chart. */
  title?: unknown;
  /** What the chart shows, for those who can't see it. */
  description: string;
  x: AxisSpec;
  y: AxisSpec;
  series: Series[];
  rules?: Rule[];
  /** Further marks, drawn on top. */
  overlay?: (axes: Axes) => unknown;
  /** Called with the x at which the reader clicks or drags. Offer a control for it as well. */
  onPick?: (x: number) => void;
};

/** Labels go at the lines' ends while they take no more than this share of the width, and otherwise in a legend. */
const LABEL_SHARE = 0.3;

function drawAxes(spec: LineChart, { x, y }: Axes): SVGTemplateResult {
  const [[left, right], [bottom]] = [x.range, y.range];
  return svg`
    ${y.ticks.map(
      ({ at, text }) => svg`<line class="grid" x1=${left} x2=${right} y1=${at} y2=${at} />
        <text class="tick" x=${left - 7} y=${at + 4} text-anchor="end">${svgText(text)}</text>`,
    )}
    <path class="axis" d="M${left},${bottom}H${right}${x.ticks.map(({ at }) => `M${at},${bottom}v4`).join("")}" />
    ${x.ticks.map(({ at, text }) => svg`<text class="tick" x=${at} y=${bottom + 19} text-anchor="middle">${svgText(text)}</text>`)}
    <text class="axis-name" x=${(left + right) / 2} y=${bottom + 37} text-anchor="middle">${svgText(spec.x.label ?? "")}</text>
    <text class="axis-name" x="0" y="13">${svgText(spec.y.label ?? "")}</text>`;
}

/** Where a series is last seen: at its last point, or where it leaves by the top of the plot. */
function lastSeen({ points }: Series, { x, y }: Axes): { across: number; up: number } | undefined {
  const pixels = points
    .map((point) => ({ across: x.clamped(point.x), up: y(point.y) }))
    .filter(({ across, up }) => !Number.isNaN(across + up));
  const [bottom, top] = y.range;
  const last = pixels.findLastIndex(({ up }) => up >= top - 1);
  const [from, to] = [pixels[last], pixels[last + 1]];
  if (from && to && Number.isFinite(from.up + to.up))
    return {
      across: from.across + ((to.across - from.across) * (from.up - top)) / (from.up - to.up),
      up: top + 6,
    };
  const end = pixels.at(-1);
  return end && { across: end.across, up: Math.min(Math.max(end.up, top), bottom) };
}

function drawLabels(series: Series[], axes: Axes): unknown {
  const ends = series.flatMap((one) => {
    const end = lastSeen(one, axes);
    return end ? [{ ...end, label: one.label ?? "", tone: one.tone }] : [];
  });
  // Labels share a column past the longest line, but for those of lines that stop well short of it.
  const edge = Math.max(...ends.map(({ across }) => across));
  const [bottom, top] = axes.y.range;
  const places = spread(
    ends.map(({ up }) => up),
    15,
    top,
    bottom,
  );
  return ends.map(({ label, tone, across }, i) => {
    const left = 9 + (across + textWidth(label) < edge ? across : edge);
    return svg`<text class="label halo ${tone}" x=${left} y=${places[i] + 4}>${svgText(label)}</text>`;
  });
}

export function lineChart(spec: LineChart): TemplateResult {
  const { width, series, rules = [] } = spec;
  const height = spec.height ?? Math.round(Math.min(320, Math.max(230, width * 0.62)));
  const points = series.flatMap(({ points }) => points);
  const labelled = series.filter(({ label }) => label);
  const labelWidth = 14 + Math.max(0, ...labelled.map(({ label = "" }) => textWidth(label)));
  const direct = labelWidth <= width * LABEL_SHARE;

  const hasColumns = series.some(({ mark }) => mark === "columns");
  const ys = [
    ...points.flatMap(({ y, low, high }) => [y, low, high]),
    ...rules.map(({ y }) => y),
    hasColumns ? 0 : null,
  ];
  const [bottom, top] = [height - (spec.x.label ? 42 : 24), spec.y.label ? 32 : 10];
  const y = makeAxis(spec.y, ys, [bottom, top], 48, 0.05);
  // A coarse margin keeps the plot still while a slider changes the ticks.
  const left = Math.max(
    42,
    12 * Math.ceil((8 + Math.max(0, ...y.ticks.map(({ text }) => textWidth(text)))) / 12),
  );
  const right = width - (direct ? Math.max(labelWidth, 18) : 18);
  const xs = [...points.map(({ x }) => x), ...rules.map(({ x }) => x)];
  const pad = hasColumns ? 0.6 / Math.max(2, series[0].points.length - 1) : 0;
  const axes = { x: makeAxis(spec.x, xs, [left, right], 80, pad), y };
  const window = [left - 20, top - 5, right - left + 26, bottom - top + 10];

  return html`<div class="chart">
    ${spec.title ? html`<div class="chart-title">${spec.title}</div>` : nothing}
    <svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role=${spec.overlay ? "group" : "img"} aria-label=${spec.description}>
      ${drawAxes(spec, axes)}
      <svg class="clip" x=${window[0]} y=${window[1]} width=${window[2]} height=${window[3]} viewBox=${window.join(" ")}>
        ${series.map((one) => drawSeries(one, axes))}
      </svg>
      ${drawRules(rules, series, axes)}
      ${direct ? drawLabels(labelled, axes) : nothing}
      ${readout(spec, axes)}
      ${spec.overlay?.(axes)}
    </svg>
    ${direct ? nothing : legend(labelled)}
  </div>`;
}
