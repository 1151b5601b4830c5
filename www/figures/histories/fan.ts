// The tree of histories, fanning out from the start: one ring for each step.
import type { HistoryTree } from "#wasm";
import { type Position, xy } from "../marks.ts";

export type FanShape = {
  center: Position;
  /** Across, and up and down. */
  radii: Position;
  /** The angles of its two edges, clockwise from straight down, in turns. */
  turns: [number, number];
};

export type Fan = {
  /** The pixel of each history. */
  positions: Position[];
  /** The path to a history from its parent. */
  branch(history: number): string;
  /** The path through all of a step's histories. */
  ring(step: number): string;
};

/** A branch that crosses less than this share of the fan is drawn straight. */
const STRAIGHT = 0.005;
const RING_SIDES = 90;

export function fan(tree: HistoryTree, { center, radii, turns }: FanShape): Fan {
  const last = tree.step[tree.step.length - 1];
  // Outer rings are only a sample, so the inner ones, which show the branching, get more of the room.
  const at = (step: number, across: number): Position => {
    const [reach, angle] = [(step / last) ** 0.8, 2 * Math.PI * (turns[0] + (turns[1] - turns[0]) * across)];
    return [center[0] - radii[0] * reach * Math.sin(angle), center[1] + radii[1] * reach * Math.cos(angle)];
  };
  const positions = tree.step.map((step, i) => at(step, tree.across[i]));
  const branch = (i: number): string => {
    const parent = tree.parent[i];
    if (parent < 0) return `M${xy(center)}L${xy(positions[i])}`;
    // Outer branches hardly turn, and straight lines are far quicker to paint.
    if (Math.abs(tree.across[i] - tree.across[parent]) < STRAIGHT)
      return `M${xy(positions[parent])}L${xy(positions[i])}`;
    const bend = (across: number): string => xy(at(tree.step[i] - 0.5, across));
    return `M${xy(positions[parent])}C${bend(tree.across[parent])} ${bend(tree.across[i])} ${xy(positions[i])}`;
  };
  const ring = (step: number): string =>
    `M${Array.from({ length: RING_SIDES + 1 }, (_, i) => xy(at(step, i / RING_SIDES))).join("L")}`;
  return { positions, branch, ring };
}
