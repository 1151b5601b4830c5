// The stages of a solver's run. Each starts afresh with more work, and its policy is stored as soon as it is found.
import type { Bounds } from "../../engine/operations/model.ts";
import type { ModelWork } from "./work.ts";

export const BUDGETS: Record<ModelWork["effort"], number> = {
  quick: 1.6e8,
  longer: 1.28e9,
  longest: 1.024e10,
};
/** Each stage has this many times the work of the one before, so the earlier ones add a third to the cost. */
const GROWTH = 4;
const LEAST_BUDGET = 1e5;

/** The budgets of the stages that would improve on those that are `done`. `pairs` is states times actions. */
export function stagesLeft(goal: number, pairs: number, done: Bounds[]): number[] {
  const last = done.at(-1);
  if (last?.converged) return [];
  const budgets = [goal];
  while (budgets[0] / GROWTH >= Math.max(LEAST_BUDGET, 50 * pairs)) budgets.unshift(budgets[0] / GROWTH);
  return budgets.filter((budget) => budget > (last?.work ?? 0));
}

/** Whether a stage's policy should replace the stored one. The lower bound is what a policy is known to be worth. */
export function improves(stage: Bounds, done: Bounds[]): boolean {
  const last = done.at(-1);
  return !last || (stage.work > last.work && stage.lower >= last.lower);
}
