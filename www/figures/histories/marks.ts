// Thousands of marks as a few dozen paths, which a browser draws faster than one element for each, or one for all.
import { svg } from "lit";

export type Place = [number, number];

const BATCH = 48;

/** Paths that take their style from the group around them. */
export const batched = (shapes: string[]): unknown =>
  Array.from(
    { length: Math.ceil(shapes.length / BATCH) },
    (_, i) => svg`<path d=${shapes.slice(i * BATCH, (i + 1) * BATCH).join("")} />`,
  );

export const dots = (places: Place[]): unknown =>
  batched(places.map(([x, y]) => `M${x.toFixed(1)},${y.toFixed(1)}h0`));

/** The index of the place nearest to the pointer. */
export function nearest(places: Place[], to: DOMPoint): number {
  const gap = (i: number): number => Math.hypot(places[i][0] - to.x, places[i][1] - to.y);
  return places.reduce((best, _, i) => (gap(i) < gap(best) ? i : best), 0);
}
