// Text inside SVG.
import { svg } from "lit";
import { splitExponents } from "./format.ts";

/** The colours of marks and of the words that name them. Each is a class that sets `color`. */
export type Tone = "history" | "abstract" | "ink" | "muted" | "teal" | "purple" | "rose" | "gold";

/** About how wide a chart's label is, in pixels. */
export const textWidth = (text: string): number => text.length * 6.3;

/** The content of a <text>, with its exponents raised. Few fonts have every superscript digit. */
export const svgText = (text: string): unknown[] =>
  splitExponents(text).map((part, i) =>
    i % 2
      ? svg`<tspan class="exponent" dy="-5">${part}</tspan>`
      : i > 0
        ? svg`<tspan dy="5">${part}</tspan>`
        : part,
  );

/** Moves labels the least that keeps them `gap` apart and between `low` and `high`. */
export function spread(wanted: number[], gap: number, low: number, high: number): number[] {
  const order = wanted.map((_, i) => i).sort((a, b) => wanted[a] - wanted[b]);
  const placed = [...wanted];
  let edge = low - gap;
  for (const i of order) placed[i] = edge = Math.max(placed[i], edge + gap);
  edge = high + gap;
  for (const i of order.reverse()) placed[i] = edge = Math.min(placed[i], edge - gap);
  return placed;
}
