// Point-based solving. It goes on while another model is open, and a stop or a reload keeps the best policy so far.
import type { Quantity } from "#wasm";
import { pool } from "../../engine/pool.ts";
import { type Run, Task } from "../../engine/task.ts";
import { library } from "../work/library.ts";
import type { ModelPiece } from "../work/piece.ts";
import { holdFor, type Loaded, type LoadedModel, load } from "./load.ts";
import { freePolicyName } from "./opening.ts";
import { BUDGETS, improves, stagesLeft } from "./stages.ts";
import { asTarget, type PolicyEntry, type Solved } from "./work.ts";

const NAME = "Point-based";

/** By the id of the piece. The result says whether there was any work left to do. */
const solvers = new Map<string, Task<boolean>>();

export function solverOf({ id }: ModelPiece, tab: { requestUpdate(): void }): Task<boolean> {
  if (!solvers.has(id)) solvers.set(id, new Task(() => tab.requestUpdate()));
  return solvers.get(id) as Task<boolean>;
}

export const isSolving = ({ id }: ModelPiece): boolean => solvers.get(id)?.status === "busy";

/** The solver's policy for one version of the model. Those for other versions keep names of their own. */
export function solutionFor(
  piece: ModelPiece,
  model: LoadedModel,
): { name: string; entry?: PolicyEntry; solved?: Solved } {
  const [name, entry] = [...piece.policies].find(([, { solved }]) => holdFor(solved, model)) ?? [];
  return { name: name ?? freePolicyName(piece, NAME), entry, solved: entry?.solved };
}

/**
 * Carries on from the stored solution, if there is one, until `goal` work has been done. The text and the work allowed
 * are taken from the piece as it stands, so that a run which is repeated follows any edit. `known` only saves reading.
 */
export async function solve(id: string, known: Loaded, run: Run<boolean>, goal?: number): Promise<boolean> {
  const latest = (): ModelPiece | undefined => library.get("model", id);
  const start = latest();
  const loaded = start && (await load(start, known, run));
  const model = loaded?.model;
  if (!start || !loaded || !model) return false;
  const { file, source, summary } = model;
  goal ??= BUDGETS[start.effort];
  const pairs = summary.states * summary.actions.length;
  const budgets = stagesLeft(goal, pairs, solutionFor(start, model).solved?.stages ?? []);
  const total = budgets.reduce((sum, budget) => sum + budget, 0);
  // Only a policy of the user's has to be beaten. Uniform and QMDP stand in until there is a solution.
  let [done, isBetter] = [0, !start.policies.has(start.target.policy)];
  try {
    for (const budget of budgets) {
      const request = { model: file, budget, discount: summary.planningDiscount };
      const onProgress = (fraction: number): void => run.onProgress((done + fraction * budget) / total);
      const { bounds, policy: blob } = await pool.run("solve", request, { ...run, onProgress });
      done += budget;
      const piece = latest();
      if (!piece || piece.deleted) break;
      const { name, solved: { stages = [] } = {} } = solutionFor(piece, model);
      const entry: PolicyEntry = {
        files: [{ kind: "jsonPolicy", name, blob }],
        solved: { stamp: source.stamp, digest: summary.digest, stages: [...stages, bounds], goal },
      };
      if (improves(bounds, stages))
        library.change(piece, { policies: new Map(piece.policies).set(name, entry) });
      // The bounds have met, or the solver's memory is full.
      if (bounds.work < budget) break;
    }
    const piece = latest();
    if (piece && done > 0) isBetter ||= await beatsTarget(piece, loaded, run);
  } finally {
    const piece = latest();
    const isSameTarget = JSON.stringify(piece?.target) === JSON.stringify(start.target);
    if (piece) finish(piece, model, budgets.length > 0 && isBetter && isSameTarget);
  }
  return budgets.length > 0;
}

/** Whether the solution is surely worth more than the target's policy, on the model that was solved. */
async function beatsTarget(piece: ModelPiece, loaded: Loaded, { signal }: Run<boolean>): Promise<boolean> {
  const model = loaded.model as LoadedModel;
  const { name } = solutionFor(piece, model);
  if (name === piece.target.policy) return false;
  const { policies } = await load({ ...piece, source: model.source }, loaded, { signal });
  const [solution, target] = [name, piece.target.policy].map(
    (wanted) => policies.find((other) => other.name === wanted)?.policy,
  );
  if (!solution || !target) return Boolean(solution);
  const request = { model: model.file, discount: model.summary.planningDiscount };
  const [ours, theirs] = await Promise.all(
    [solution, target].map((policy) => pool.run("policyValue", { ...request, policy }, { signal })),
  );
  const end = ({ value, standardError }: Quantity, side: number): number =>
    Number(value) + side * (2 * (standardError ?? 0) + 1e-6 * Math.abs(Number(value)));
  return end(ours, -1) > end(theirs, 1);
}

/** The solution becomes the target only now, so that the figures don't compete with the solver at every stage. */
function finish(piece: ModelPiece, model: LoadedModel, mayBeTarget: boolean): void {
  const { name, entry, solved } = solutionFor(piece, model);
  if (!entry || !solved) return;
  library.change(piece, {
    ...(solved.goal && {
      policies: new Map(piece.policies).set(name, { ...entry, solved: { ...solved, goal: undefined } }),
    }),
    ...(mayBeTarget && { target: asTarget(piece, name) }),
  });
}
