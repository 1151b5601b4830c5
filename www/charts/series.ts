// The marks of one series in a line chart.
import { nothing, type SVGTemplateResult, svg } from "lit";
import type { Axis } from "./axis.ts";
import { type Basis, basisMark, inexactness, isBound, type KeyEntry } from "./basis.ts";
import type { Datum } from "./format.ts";
import type { Tone } from "./text.ts";

/** `low` and `high` are the ends of an interval around `y`. A missing `y` breaks the line. */
export type Point = { x: Datum; y: Datum; low?: Datum; high?: Datum };

export type Series = {
  /** Written at the line's end. A series without one is background: it is left out of the read-out too. */
  label?: string;
  tone: Tone;
  points: Point[];
  /** "line" unless given. Lines get a band for their intervals, and the others whiskers. */
  mark?: "line" | "dots" | "line-dots" | "columns";
  dash?: "dashed" | "dotted" | "heavy-dashed" | "heavy-dotted";
  /** For the line, where many share a tone. */
  shade?: "darker" | "lighter";
  /** Thin and pale, for one of many. */
  faint?: boolean;
  /** What its values are, if they are plain numbers. A Quantity says so itself. */
  basis?: Basis;
  /** Its estimates get no hollow marks, since the axis's name says that they are approximate. */
  unmarked?: boolean;
};

export type Axes = { x: Axis; y: Axis };

/** The least distance between two hollow marks on a line, in pixels. */
const MARK_SPACING = 26;

/** Browsers misdraw coordinates that are huge. */
const round = (pixel: number): string => Math.min(1e5, Math.max(-1e5, pixel)).toFixed(1);

/** How a point is marked, unless it is exact. A bound on either axis comes before an estimate. */
export function markOf(point: Point, series: Series): KeyEntry | undefined {
  const [up, across] = [inexactness(point.y, series.basis), inexactness(point.x)];
  if (across && !isBound(up) && (isBound(across) || !up)) return { basis: across, axis: "x" };
  return !up || (up === "estimate" && series.unmarked) ? undefined : { basis: up, axis: "y" };
}

/** The class of a stretch of line, which is that of the less certain of its ends. */
export const strokeOf = (ends: (Basis | undefined)[]): string =>
  ends.some(isBound) ? "bounded" : ends.includes("estimate") ? "estimated" : "";

/** The line, as a path for each class of stroke. */
function linePaths(series: Series, { x, y }: Axes): Record<string, string> {
  const paths: Record<string, string> = {};
  let last: { at: string; basis?: Basis; style?: string } | undefined;
  series.points.forEach((point, i) => {
    const [across, up] = [x(point.x), y(point.y)];
    if (!Number.isFinite(across + up)) {
      last = undefined;
      return;
    }
    const [at, basis] = [`${round(across)},${round(up)}`, markOf(point, series)?.basis];
    const next = series.points[i + 1];
    if (!last && next && Number.isFinite(x(next.x) + y(next.y))) {
      last = { at, basis };
      return;
    }
    const style = strokeOf([basis, last?.basis]);
    // A point that has no neighbour is a stroke of no length, which shows as a dot.
    paths[style] = `${paths[style] ?? ""}${last?.style === style ? "" : `M${last?.at ?? at}`}L${at}`;
    last = { at, basis, style };
  });
  return paths;
}

function intervals({ points, mark = "line" }: Series, { x, y }: Axes): unknown {
  // An interval that reaches below zero runs off the foot of a log axis.
  const foot = (low: Datum): number => (Number.isNaN(y(low)) ? y.range[0] : y.clamped(low));
  const spans = points
    .filter((point) => point.low != null && !Number.isNaN(y(point.high)) && Number.isFinite(x(point.x)))
    .map((point) => [x(point.x), foot(point.low), y.clamped(point.high)].map(round));
  if (spans.length === 0) return nothing;
  if (mark === "dots" || mark === "columns") {
    return svg`<path class="whisker" d=${spans.map(([at, low, high]) => `M${at},${low}V${high}`).join("")} />`;
  }
  const edge = [
    ...spans.map(([at, , high]) => `${at},${high}`),
    ...spans.map(([at, low]) => `${at},${low}`).reverse(),
  ];
  return svg`<path class="band" d="M${edge.join("L")}Z" />`;
}

function columns(series: Series, { x, y }: Axes): unknown {
  const { points } = series;
  const centres = points.map((point) => x(point.x));
  const gap = centres.slice(1).reduce((least, at, i) => Math.min(least, Math.abs(at - centres[i])), 48);
  const width = Math.max(1, gap * 0.82);
  const base = y.clamped(0);
  const path = (exact: boolean): string =>
    points
      .map((point, i) =>
        Number.isFinite(centres[i] + y.clamped(point.y)) && !markOf(point, series) === exact
          ? `M${round(centres[i] - width / 2)},${base}V${round(y.clamped(point.y))}h${round(width)}V${base}Z`
          : "",
      )
      .join("");
  return svg`<path class="bar" d=${path(true)} /><path class="bar inexact" d=${path(false)} />`;
}

/** The hollow marks of the points that aren't exact. Along a plain line, only as many as fit. */
function hollowMarks(series: Series, shown: Point[], { x, y }: Axes): string {
  const spacing = series.mark?.endsWith("dots") ? 0 : MARK_SPACING;
  let last: { across: number; up: number; basis?: Basis } | undefined;
  // From the end, so that the last point, by which the line is labelled, always has one.
  const marks = shown.toReversed().map((point) => {
    const [across, up, mark] = [x(point.x), y(point.y), markOf(point, series)];
    const crowded =
      last && last.basis === mark?.basis && Math.hypot(across - last.across, up - last.up) < spacing;
    if (crowded || Math.abs(across + up) > 1e5) return "";
    last = { across, up, basis: mark?.basis };
    return mark ? basisMark(mark.basis, across, up, mark.axis) : "";
  });
  return marks.join("");
}

export function drawSeries(series: Series, axes: Axes): SVGTemplateResult {
  const { points, tone, mark = "line", dash = "", shade = "", faint } = series;
  const { x, y } = axes;
  const placed = points.filter((point) => Number.isFinite(x(point.x)));
  const shown = placed.filter((point) => Number.isFinite(y(point.y)));
  const dots = mark.endsWith("dots") ? shown.filter((point) => !markOf(point, series)) : [];
  const lines = mark === "dots" || mark === "columns" ? [] : Object.entries(linePaths(series, axes));
  // Marks on each of many faint lines would bury the rest of the chart; their strokes still differ.
  const hollow = faint && mark === "line" ? "" : hollowMarks(series, shown, axes);
  const infinite = placed.filter((point) => y(point.y) === -Infinity);
  const every = Math.ceil(infinite.length / 12);
  return svg`<g class="${tone} ${faint ? "faint" : ""}">
    ${mark === "columns" ? columns(series, axes) : nothing}
    ${intervals(series, axes)}
    ${lines.map(([style, path]) => svg`<path class="line ${style} ${dash} ${shade}" d=${path} />`)}
    ${dots.map((point) => svg`<circle class="dot" cx=${round(x(point.x))} cy=${round(y(point.y))} r="3.2" />`)}
    ${hollow ? svg`<path class="hollow" d=${hollow} />` : nothing}
    ${infinite.map((point, i) => (i % every ? nothing : svg`<text class="label" x=${x(point.x)} y=${y.range[1] + 9} text-anchor="middle">∞</text>`))}
  </g>`;
}
