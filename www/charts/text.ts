// Text inside SVG.
import { svg } from "lit";
import { splitScripts } from "./format.ts";

/** The colours of marks and of the words that name them. Each is a class that sets `color`. */
export type Tone = "history" | "abstract" | "ink" | "muted" | "teal" | "purple" | "rose" | "gold";

/** About how wide a chart's label is, in pixels. */
export const textWidth = (text: string): number => text.length * 6.3;

const DROPS = { super: -5, sub: 3, none: 0 };

/** The content of a <text>, with its superscripts raised and its subscripts lowered. */
export function svgText(source: string): unknown[] {
  let drop = 0;
  return splitScripts(source).flatMap(({ text, script }) => {
    if (!text) return [];
    const dy = DROPS[script ?? "none"] - drop;
    drop += dy;
    return dy ? svg`<tspan class=${script ? "exponent" : ""} dy=${dy}>${text}</tspan>` : text;
  });
}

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
