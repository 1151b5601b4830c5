// Thousands of points as one path, which a browser draws far faster than as many circles.
export type Place = [number, number];

export const dots = (places: Place[]): string =>
  places.map(([x, y]) => `M${x.toFixed(1)},${y.toFixed(1)}h0`).join("");

/** The index of the place nearest to the pointer. */
export function nearest(places: Place[], to: DOMPoint): number {
  const gap = (i: number): number => Math.hypot(places[i][0] - to.x, places[i][1] - to.y);
  return places.reduce((best, _, i) => (gap(i) < gap(best) ? i : best), 0);
}
