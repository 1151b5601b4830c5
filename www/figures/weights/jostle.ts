// Moves discs apart, so that a heavy episode's dot pushes its neighbours aside in place of hiding them.
import type { Position } from "../marks.ts";

export type Disc = { at: Position; radius: number };

const ROUNDS = 40;
const CLEARANCE = 1.5;

/** The discs' centres, within a convex shape whose corners run clockwise. The larger of two discs that touch moves less. */
export function jostle(discs: Disc[], corners: Position[]): Position[] {
  const [xs, ys] = [0, 1].map((axis) => Float64Array.from(discs, ({ at }) => at[axis]));
  const radii = Float64Array.from(discs, ({ radius }) => radius);
  const sides = corners.map(([x, y], i) => {
    const [nextX, nextY] = corners[(i + 1) % corners.length];
    const length = Math.hypot(nextX - x, nextY - y);
    return { x, y, inward: [(y - nextY) / length, (nextX - x) / length] };
  });
  // In a sharp corner, leaving one side crosses the other, so each has several turns.
  const turns = [sides, sides, sides].flat();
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
      for (const { x, y, inward } of turns) {
        const outside = radii[i] - (xs[i] - x) * inward[0] - (ys[i] - y) * inward[1];
        if (outside < 0.01) continue;
        xs[i] += outside * inward[0];
        ys[i] += outside * inward[1];
        moved.add(i);
      }
    }
  }
  return discs.map((_, i) => [xs[i], ys[i]]);
}
