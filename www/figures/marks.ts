// Thousands of marks as a few dozen paths, which a browser draws faster than one element for each, or one for all.
import { css, svg } from "lit";

export type Position = [number, number];

const BATCH = 48;

export const markStyles = css`
  .points { fill: none; stroke: currentColor; stroke-linecap: round; }
  /* Under 2.5 px a square looks round, and is far quicker to paint. */
  .points.fine { stroke-linecap: square; }
  .balls { fill: currentColor; fill-opacity: 0.06; stroke: currentColor; stroke-opacity: 0.45; stroke-linejoin: round; }
  .balls.lit { fill-opacity: 0.2; stroke-width: 2px; stroke-opacity: 1; }
  text.headline { font-size: 21px; font-weight: 650; }
`;

/** A position as a path writes it. */
export const xy = ([x, y]: Position): string => `${x.toFixed(1)},${y.toFixed(1)}`;

/** The corners of a rectangle, clockwise on the screen. */
export const rectangle = ([left, top]: Position, [right, bottom]: Position): Position[] => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** Paths that take their style from the group around them. */
export const batched = (shapes: string[]): unknown =>
  Array.from(
    { length: Math.ceil(shapes.length / BATCH) },
    (_, i) => svg`<path d=${shapes.slice(i * BATCH, (i + 1) * BATCH).join("")} />`,
  );

/** Put these in a group of class "points", whose stroke-width is their size. A path is quicker to paint if it spans few rows. */
export const dots = (positions: Position[]): unknown =>
  batched(positions.toSorted((a, b) => a[1] - b[1]).map((at) => `M${xy(at)}h0`));

/** The index of the position nearest to the pointer. */
export function nearest(positions: Position[], to: DOMPoint): number {
  const gap = (i: number): number => Math.hypot(positions[i][0] - to.x, positions[i][1] - to.y);
  return positions.reduce((best, _, i) => (gap(i) < gap(best) ? i : best), 0);
}

export const clamp01 = (share: number): number => Math.min(1, Math.max(0, share));

/** A share of the way from one position to another, starting and stopping gently. */
export function between([x0, y0]: Position, [x1, y1]: Position, share: number): Position {
  const eased = (1 - Math.cos(Math.PI * clamp01(share))) / 2;
  return [x0 + eased * (x1 - x0), y0 + eased * (y1 - y0)];
}
