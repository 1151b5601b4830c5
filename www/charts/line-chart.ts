// A chart of series against a shared x axis, labelled at their ends.
import { html, nothing, type SVGTemplateResult, svg, type TemplateResult } from "lit";
import { type AxisSpec, floorFor, makeAxis, ticksThatFit } from "./axis.ts";
import { basisKey, describeBases, keyEntries, keyWidth } from "./basis.ts";
import { count, toNumber } from "./format.ts";
import { legend } from "./layout.ts";
import { readout } from "./readout.ts";
import { drawRules, type Rule } from "./rules.ts";
import { type Axes, drawSeries, markOf, type Series } from "./series.ts";
import { centredNote, type Label, spread, svgText, textWidth } from "./text.ts";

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
  /** Why there is nothing to draw, shown if no series has a point. */
  empty?: string;
  /** Further marks, drawn on top. */
  overlay?: (axes: Axes) => unknown;
  /** Called with the x at which the reader clicks or drags. Offer a control for it as well. */
  onPick?: (x: number) => void;
};

/** Labels go at the lines' ends while they take no more than this share of the width, and otherwise in a legend. */
const LABEL_SHARE = 0.3;
/** Between a line's end and its label: room for a handle there. */
const LABEL_GAP = 13;
const LINE_HEIGHT = 15;

function drawAxes(spec: LineChart, { x, y }: Axes, isEmpty: boolean): SVGTemplateResult {
  const [[left, right], [bottom]] = [x.range, y.range];
  // Without data, an axis's range is made up.
  const [xTicks, yTicks] = isEmpty ? [[], []] : [ticksThatFit(x, textWidth), ticksThatFit(y, () => 6)];
  return svg`
    ${yTicks.map(
      ({ at, text }) => svg`<line class="grid" x1=${left} x2=${right} y1=${at} y2=${at} />
        <text class="tick" x=${left - 7} y=${at + 4} text-anchor="end">${svgText(text)}</text>`,
    )}
    <path class="axis" d="M${left},${bottom}H${right}${xTicks.map(({ at }) => `M${at},${bottom}v4`).join("")}" />
    ${y.gapAt === undefined ? nothing : svg`<path class="axis" d="M${left - 3},${y.gapAt}l10,-3m-10,7l10,-3" />`}
    ${x.gapAt === undefined ? nothing : svg`<path class="axis" d="M${x.gapAt - 4},${bottom + 5}l3,-10m1,10l3,-10" />`}
    ${xTicks.map(({ at, text }) => svg`<text class="tick" x=${at} y=${bottom + 19} text-anchor="middle">${svgText(text)}</text>`)}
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

function endLabels(series: Series[], axes: Axes): Label[] {
  const ends = series.flatMap((one) => {
    const end = lastSeen(one, axes);
    return end ? [{ ...end, text: one.label ?? "", tone: one.tone }] : [];
  });
  // Labels share a column past the longest line, but for those of lines that stop well short of it.
  const edge = Math.max(...ends.map(({ across }) => across));
  const [bottom, top] = axes.y.range;
  const heights = spread(
    ends.map(({ up }) => up),
    LINE_HEIGHT,
    top,
    bottom,
  );
  return ends.map(({ text, tone, across }, i) => ({
    text,
    tone,
    x: LABEL_GAP + (across + textWidth(text) < edge ? across : edge),
    y: heights[i] + 4,
  }));
}

export function lineChart(spec: LineChart): TemplateResult {
  const { width, series, rules = [] } = spec;
  const height = spec.height ?? Math.round(Math.min(320, Math.max(230, width * 0.62)));
  const points = series.flatMap(({ points }) => points);
  const valued = points.filter(({ x, y }) => !Number.isNaN(toNumber(x) + Math.sign(toNumber(y))));
  const negative = spec.y.scale === "log" ? valued.filter(({ y }) => toNumber(y) < 0).length : 0;
  const isEmpty = valued.length === negative;
  const key = keyEntries(
    series.flatMap((one) => one.points.map((point) => (point.y == null ? undefined : markOf(point, one)))),
  );

  // The key shares the top line with the axis's name if there is room, and otherwise takes the next.
  const keyLine = spec.y.label && key.length > 0 && textWidth(spec.y.label) + keyWidth(key) > width ? 1 : 0;
  const top = spec.y.label || key.length > 0 ? 32 + keyLine * LINE_HEIGHT : 10;
  const bottom = height - (spec.x.label ? 42 : 24);
  const labelled = series.filter(({ label }) => label);
  const labelWidth = LABEL_GAP + 5 + Math.max(0, ...labelled.map(({ label = "" }) => textWidth(label)));
  const direct = labelWidth <= width * LABEL_SHARE && (labelled.length - 1) * LINE_HEIGHT <= bottom - top;

  const hasColumns = series.some(({ mark }) => mark === "columns");
  const ys = [
    ...points.flatMap(({ y, low, high }) => [y, low, high]),
    ...rules.map(({ y }) => y),
    hasColumns ? 0 : null,
  ];
  const floorY = floorFor(spec.y, [...valued.map(({ y }) => y), ...rules.map(({ y }) => y)]);
  const y = makeAxis({ ...spec.y, floor: floorY }, ys, [bottom, top], 48, 0.05);
  // A coarse margin keeps the plot still while a slider changes the ticks.
  const left = Math.max(
    42,
    12 * Math.ceil((8 + Math.max(0, ...y.ticks.map(({ text }) => textWidth(text)))) / 12),
  );
  const right = width - (direct ? Math.max(labelWidth, 18) : 18);
  const xs = [...points.map(({ x }) => x), ...rules.map(({ x }) => x)];
  const pad = hasColumns ? 0.6 / Math.max(2, series[0].points.length - 1) : 0;
  const floorX = floorFor(
    spec.x,
    valued.map(({ x }) => x),
  );
  const axes = { x: makeAxis({ ...spec.x, floor: floorX }, xs, [left, right], 80, pad), y };
  const clip = [left - 20, top - 6, right - left + 27, bottom - top + 12];
  const labels = direct ? endLabels(labelled, axes) : [];

  const omitted = `${count(negative, "negative value")} can’t be drawn on a log scale.`;
  const whyEmpty = spec.empty ?? (negative > 0 ? omitted : "There is nothing to draw at these settings.");
  const description = isEmpty ? `${spec.description}. ${whyEmpty}` : spec.description + describeBases(key);
  return html`<div class="chart">
    ${spec.title ? html`<div class="chart-title">${spec.title}</div>` : nothing}
    <svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role=${spec.overlay ? "group" : "img"} aria-label=${description}>
      ${drawAxes(spec, axes, isEmpty)}
      ${basisKey(key, width, 13 + keyLine * LINE_HEIGHT)}
      <svg class="clip" x=${clip[0]} y=${clip[1]} width=${clip[2]} height=${clip[3]} viewBox=${clip.join(" ")}>
        ${series.map((one) => drawSeries(one, axes))}
      </svg>
      ${isEmpty ? centredNote(whyEmpty, [left, right], (top + bottom) / 2) : drawRules(rules, series, labels, axes)}
      ${labels.map(({ text, tone, x, y }) => svg`<text class="label halo ${tone}" x=${x} y=${y}>${svgText(text)}</text>`)}
      ${readout(spec, axes)}
      ${spec.overlay?.(axes)}
    </svg>
    ${direct || isEmpty ? nothing : legend(labelled)}
    ${negative > 0 && !isEmpty ? html`<div class="small">${omitted}</div>` : nothing}
  </div>`;
}
