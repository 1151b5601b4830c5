// The paper's Figure 1 or 2: a square whose three legs are as thick as their bounds, and their sum beside its rivals.
import { html, nothing, svg } from "lit";
import type { PipelineData, Quantity, Route, Theorem } from "#wasm";
import { count, formatQuantity, svgText, type Tone, toNumber } from "../../charts/index.ts";
import { key } from "../theory-parts.ts";

type Point = [number, number];

const [TOP, BOTTOM, NODE_HEIGHT] = [64, 226, 34];
const [THINNEST, THICKEST] = [1.5, 30];
const WIDEST = 640;
const BAR_ROW = 40;

const THEOREMS: Record<Theorem, [first: string, third: string]> = {
  "7": ["Theorem 2", "Theorem 6"],
  "9": ["Theorem 2", "Theorem 8"],
  "10": ["Theorem 12", "Theorem 8"],
};

function arrow([x0, y0]: Point, [x1, y1]: Point, thickness: number, tone: Tone): unknown {
  const [length, half] = [Math.hypot(x1 - x0, y1 - y0), thickness / 2];
  const neck = length - Math.min(length / 2, 8 + half);
  const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  return svg`<path class=${tone} fill="currentColor" transform="translate(${x0},${y0}) rotate(${degrees})"
    d="M0,${-half}H${neck}v-5L${length},0L${neck},${half + 5}v-5H0Z" />`;
}

const node = (x: number, y: number, wide: number, tone: Tone, label: string): unknown =>
  svg`<rect class=${tone} x=${x - wide / 2} y=${y - NODE_HEIGHT / 2} width=${wide} height=${NODE_HEIGHT} rx="8"
      fill="currentColor" fill-opacity="0.1" stroke="currentColor" />
    <text class="label ink" x=${x} y=${y + 4.5} text-anchor="middle">${label}</text>`;

/** A name, with a size and its source on the line below. */
const legLabel = (
  [x, y]: Point,
  anchor: string,
  tone: Tone,
  name: string,
  size: Quantity,
  source?: string,
): unknown =>
  svg`<g text-anchor=${anchor}><text class="note ink" x=${x} y=${y}>${name}</text>
    <text class="label ${tone}" x=${x} y=${y + 16}>${svgText(formatQuantity(size, 2))}${
      source
        ? svg`<tspan class="muted" fill="currentColor" font-weight="400" dx="5">${source}</tspan>`
        : nothing
    }</text></g>`;

/** The length that fills a bar. It doesn't depend on ε, so that the bar can be seen to move. */
function fullScale({ routes, best, trivial }: PipelineData): number {
  const sums = routes.map(({ guarantee }) => toNumber(guarantee.bound)).filter(Number.isFinite);
  const least = best == null ? Math.min(...sums) : toNumber(routes[best].guarantee.bound);
  return Math.max(1.1 * toNumber(trivial), sums.length > 0 ? Math.min(Math.max(...sums), 6 * least) : 0);
}

function bars(
  data: PipelineData,
  route: Route,
  [left, right]: Point,
  top: number,
): { marks: unknown; bottom: number } {
  const [scale, room] = [fullScale(data), right - left - 12];
  const end = (size: number): number => left + room * Math.min(1, size / scale);
  const block = (from: number, to: number, y: number, tone: Tone): unknown =>
    svg`<rect class=${tone} fill="currentColor" x=${from} y=${y + 6} width=${Math.max(0, to - from)} height="14" />`;
  const row = (index: number, name: string, size: Quantity, parts: [size: number, tone: Tone][]): unknown => {
    const [y, total] = [top + index * BAR_ROW, toNumber(size)];
    // A bar that is too long keeps the shares of its parts, and ends in an arrow.
    const shrink = Number.isFinite(total) ? Math.min(1, scale / total) : 1;
    let reached = 0;
    return svg`<text class="note ink" x=${left} y=${y}>${name}: <tspan font-weight="600">${svgText(formatQuantity(size, 3))}</tspan></text>
      ${parts.map(([part, tone]) => {
        const from = end(reached);
        reached += part * shrink;
        return block(from, end(reached), y, tone);
      })}
      ${total > scale ? svg`<path class="muted" fill="currentColor" d="M${right - 9},${y + 4}l9,9l-9,9Z" />` : nothing}`;
  };
  const legend = key(
    [
      { label: "from noise", tone: "behavior", mark: "block" },
      { label: "from the radius, in every step", tone: "abstract", mark: "block" },
    ],
    left - 4,
    right,
    top + 37,
  );
  const below = 1 + legend.height / BAR_ROW;
  const marks = svg`${row(
    0,
    route.applies ? "Bound by the detour, 1 + 2 + 3" : "The detour, which is no bound here",
    route.guarantee.bound,
    [
      [toNumber(route.forData), "behavior"],
      [toNumber(route.forEpsilon), "abstract"],
    ],
  )}${legend.marks}
    ${row(below, "Direct bound, on histories", data.direct, [[toNumber(data.direct), "history"]])}
    ${row(below + 1, "Trivial bound, the range of all values", data.trivial, [[toNumber(data.trivial), "muted"]])}`;
  return { marks, bottom: top + (below + 1) * BAR_ROW + 26 };
}

export function square(data: PipelineData, route: Route, theorem: Theorem, width: number): unknown {
  const narrow = width < 520;
  const margin = Math.max(0, (width - WIDEST) / 2);
  const wide = narrow ? 112 : 160;
  const [left, farthest] = [margin + wide / 2 + 1, width - margin - wide / 2 - 1];
  // Theorem 10 leaves the model whole, so its square is shorter.
  const shorter = theorem === "10" && !narrow;
  const right = shorter ? farthest - wide - 14 : farthest;
  const [middle, centre] = [(left + right) / 2, (TOP + BOTTOM) / 2];
  const thickness = (size: Quantity): number =>
    THINNEST + (THICKEST - THINNEST) * Math.min(1, toNumber(size) / fullScale(data));
  const [first, second, third] = route.steps;
  const size = route.guarantee.size ?? 0;
  const cut = {
    "7": count(size, "ball"),
    "9": `all cut to ${count(size, "step")}`,
    "10": `policy cut to ${count(size, "step")}`,
  };
  const heading = (x: number, tone: Tone, name: string, detail: string): unknown =>
    svg`<g class=${tone} text-anchor="middle"><text class="label" x=${x} y="16">${name}</text>
      <text class="note" x=${x} y="33">${detail}</text></g>`;
  const [inset, tall] = [wide / 2 + 5, NODE_HEIGHT / 2 + 5];
  const sums = bars(data, route, [margin, width - margin], BOTTOM + 52);
  // Where the square is short, the labels of its two sides go at different heights.
  const staggered = narrow || shorter;
  const sources = staggered ? [] : THEOREMS[theorem];

  return html`<div class="chart"><svg width=${width} height=${sums.bottom} viewBox="0 0 ${width} ${sums.bottom}" role="img"
      aria-label="A square. From the true value, the proof goes across to the abstract value, down to the abstract estimate, and back to the real estimate. Each leg is as thick as its bound.">
    ${heading(left, "history", "Real system", "every history apart")}
    ${heading(right, "abstract", "Abstract system", cut[theorem])}
    ${
      shorter
        ? svg`<g class="muted" text-anchor="middle"><rect class="rule" x=${farthest - wide / 2} y=${TOP - NODE_HEIGHT / 2} width=${wide}
            height=${BOTTOM - TOP + NODE_HEIGHT} rx="8" /><text class="note" x=${farthest} y=${centre - 4}>Theorem 9 goes on</text>
          <text class="note" x=${farthest} y=${centre + 12}>to cut the model too</text></g>`
        : nothing
    }
    ${node(left, TOP, wide, "history", "True value")} ${node(right, TOP, wide, "abstract", "Abstract value")}
    ${node(left, BOTTOM, wide, "history", "Your estimate")} ${node(right, BOTTOM, wide, "abstract", "Abstract estimate")}
    ${arrow([left + inset, TOP], [right - inset, TOP], thickness(first), "bound")}
    ${arrow([right, TOP + tall], [right, BOTTOM - tall], thickness(second), "bound")}
    ${arrow([right - inset, BOTTOM], [left + inset, BOTTOM], thickness(third), "bound")}
    <g opacity="0.55">${arrow([left, TOP + tall], [left, BOTTOM - tall], thickness(data.direct), "history")}</g>
    ${legLabel([middle, TOP - 37], "middle", "bound", "1. Abstract", first, sources[0])}
    ${legLabel([right - 24, centre + (staggered ? 8 : -4)], "end", "bound", "2. Estimate there", second, sources[0] && "needs coverage")}
    ${legLabel([middle, BOTTOM - 37], "middle", "bound", "3. Return", third, sources[1])}
    ${legLabel([left + 24, centre - (staggered ? 34 : 4)], "start", "history", "The error, bounded directly", data.direct)}
    ${sums.marks}
  </svg></div>`;
}
