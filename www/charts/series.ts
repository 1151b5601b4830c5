// The marks of one series in a line chart.
import { nothing, type SVGTemplateResult, svg } from "lit";
import type { Axis } from "./axis.ts";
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
  dash?: "dashed" | "dotted";
  /** Thin and pale, for one of many. */
  faint?: boolean;
};

export type Axes = { x: Axis; y: Axis };

/** Browsers misdraw coordinates that are huge. */
const round = (pixel: number): string => Math.min(1e5, Math.max(-1e5, pixel)).toFixed(1);

function linePath({ points }: Series, { x, y }: Axes): string {
  let drawing = false;
  return points
    .map((point) => {
      const [across, up] = [x(point.x), y(point.y)];
      const continued = drawing;
      drawing = Number.isFinite(across + up);
      if (!drawing) return "";
      // The empty stroke shows a point that has no neighbour as a dot.
      if (!continued) return `M${round(across)},${round(up)}h0`;
      return `L${round(across)},${round(up)}`;
    })
    .join("");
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

function columns(points: Point[], { x, y }: Axes): unknown {
  const places = points.map((point) => x(point.x));
  const gap = places.slice(1).reduce((least, at, i) => Math.min(least, Math.abs(at - places[i])), 48);
  const width = Math.max(1, gap * 0.82);
  const base = y.clamped(0);
  const bars = points.map((point, i) =>
    Number.isFinite(places[i] + y.clamped(point.y))
      ? `M${round(places[i] - width / 2)},${base}V${round(y.clamped(point.y))}h${round(width)}V${base}Z`
      : "",
  );
  return svg`<path class="bar" d=${bars.join("")} />`;
}

export function drawSeries(series: Series, axes: Axes): SVGTemplateResult {
  const { points, tone, mark = "line", dash = "", faint } = series;
  const { x, y } = axes;
  const placed = points.filter((point) => Number.isFinite(x(point.x)));
  const dots = mark.endsWith("dots") ? placed.filter((point) => Number.isFinite(y(point.y))) : [];
  const infinite = placed.filter((point) => y(point.y) === -Infinity);
  const every = Math.ceil(infinite.length / 12);
  return svg`<g class="${tone} ${faint ? "faint" : ""}">
    ${mark === "columns" ? columns(points, axes) : nothing}
    ${intervals(series, axes)}
    ${mark === "dots" || mark === "columns" ? nothing : svg`<path class="line ${dash}" d=${linePath(series, axes)} />`}
    ${dots.map((point) => svg`<circle class="dot" cx=${round(x(point.x))} cy=${round(y(point.y))} r="3.2" />`)}
    ${infinite.map((point, i) => (i % every ? nothing : svg`<text class="label" x=${x(point.x)} y=${y.range[1] + 9} text-anchor="middle">∞</text>`))}
  </g>`;
}
