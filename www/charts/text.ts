// Text inside SVG.
import { svg } from "lit";
import { splitScripts } from "./format.ts";

/** The colours of marks and of the words that name them. Each is a class that sets `color`. */
export type Tone = Meaning | Hue;

/**
 * In the article each colour has one meaning: histories, an abstraction, the target, the logging policy and its data, a theorem's
 * bound, a measured error, the truth or a belief, and context. States, actions and observations differ by name or shape.
 */
type Meaning = "history" | "abstract" | "target" | "behavior" | "bound" | "gap" | "ink" | "muted";

/** For a chart of a user's own things, which need only be told apart. */
type Hue = "teal" | "purple" | "rose" | "gold";

/** A text with its left end and baseline. */
export type Label = { text: string; tone: Tone; x: number; y: number };

/** About how wide a chart's label is, in pixels. */
export const textWidth = (text: string): number => text.length * 6.3;

/** A text, cut short if it would be wider than this. */
export const shorten = (text: string, width: number): string =>
  textWidth(text) <= width ? text : `${text.slice(0, Math.floor(width / textWidth("x")) - 1)}…`;

/** A sentence between two edges, broken into lines about the height `middle`. */
export function centredNote(text: string, [left, right]: number[], middle: number): unknown {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && textWidth(`${last} ${word}`) < right - left)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines.map(
    (
      line,
      i,
    ) => svg`<text class="note muted empty-note" x=${(left + right) / 2} y=${middle + 17 * (i + 0.8 - lines.length / 2)}
      text-anchor="middle">${svgText(line)}</text>`,
  );
}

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
