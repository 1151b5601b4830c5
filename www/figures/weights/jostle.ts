// Moves discs apart, so that a heavy episode's dot pushes its neighbours aside in place of hiding them.
import type { Position } from "../marks.ts";

export type Disc = { at: Position; radius: number };
type Bounds = { left: number; top: number; width: number; height: number };

const ROUNDS = 40;
const CLEARANCE = 1.5;

/** The discs' centres, within the bounds. The larger of two discs that touch moves less. */
export function jostle(discs: Disc[], { left, top, width, height }: Bounds): Position[] {
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(discs, ({ at }) => at[axis]));
  const radii = Float64Array.from(discs, ({ radius }) => radius);
  const inside = (at: number, from: number, size: number, radius: number): number =>
    2 * radius > size ? from + size / 2 : Math.min(from + size - radius, Math.max(from + radius, at));
  // Only a disc that has just moved can touch another anew.
  let moved = new Set(discs.keys());
  for (let round = 0; round < ROUNDS && moved.size > 0; round++) {
    const movers = moved;
    moved = new Set();
    for (const i of movers) {
      for (let j = 0; j < radii.length; j++) {
        const across = xs[j] - xs[i];
        const down = ys[j] - ys[i];
        const reach = radii[i] + radii[j] + CLEARANCE;
        if (i === j || across * across + down * down >= (reach - 0.5) ** 2) continue;
        // The slight turn lets a row of discs slip past each other.
        const angle = Math.atan2(down, across) + 0.1;
        const overlap = reach - Math.hypot(across, down);
        const share = radii[i] / (radii[i] + radii[j]);
        xs[j] += overlap * share * Math.cos(angle);
        ys[j] += overlap * share * Math.sin(angle);
        xs[i] -= overlap * (1 - share) * Math.cos(angle);
        ys[i] -= overlap * (1 - share) * Math.sin(angle);
        moved.add(i).add(j);
      }
    }
    for (let i = 0; i < radii.length; i++) {
      const [x, y] = [inside(xs[i], left, width, radii[i]), inside(ys[i], top, height, radii[i])];
      if (x !== xs[i] || y !== ys[i]) moved.add(i);
      [xs[i], ys[i]] = [x, y];
    }
  }
  return discs.map((_, i) => [xs[i], ys[i]]);
}
