// Point-based solving. It goes on while another model is open, and a stop or a reload keeps the best policy so far.
import { pool } from "../../engine/pool.ts";
import { Task } from "../../engine/task.ts";
import { library } from "../work/library.ts";
import type { ModelPiece } from "../work/piece.ts";
import type { LoadedModel } from "./load.ts";
import { freePolicyName } from "./opening.ts";
import type { ModelSession } from "./session.ts";
import { improves, stagesLeft } from "./stages.ts";
import { asTarget, type PolicyEntry, type Solved } from "./work.ts";

const NAME = "Point-based";

/** By the id of the piece. The result says whether there was any work left to do. */
const solvers = new Map<string, Task<boolean>>();

export function solverOf({ piece, tab }: ModelSession): Task<boolean> {
  if (!solvers.has(piece.id)) solvers.set(piece.id, new Task(() => tab.requestUpdate()));
  return solvers.get(piece.id) as Task<boolean>;
}

export const isSolving = ({ id }: ModelPiece): boolean => solvers.get(id)?.status === "busy";

/** The solver's policy for one text of the model. Those for other texts keep names of their own. */
export function solutionFor(
  piece: ModelPiece,
  stamp: string,
): { name: string; entry?: PolicyEntry; solved?: Solved } {
  const [name, entry] = [...piece.policies].find(([, { solved }]) => solved?.stamp === stamp) ?? [];
  return { name: name ?? freePolicyName(piece, NAME), entry, solved: entry?.solved };
}

/** Carries on from the stored solution, if there is one, until `goal` work has been done. */
export function solve(
  session: ModelSession,
  { file, source: { stamp }, summary }: LoadedModel,
  goal: number,
): void {
  const { id } = session.piece;
  const latest = (): ModelPiece | undefined => library.get("model", id);

  solverOf(session).run(async ({ signal, onProgress }) => {
    const start = latest();
    if (!start) return false;
    const pairs = summary.states * summary.actions.length;
    const budgets = stagesLeft(goal, pairs, solutionFor(start, stamp).solved?.stages ?? []);
    const total = budgets.reduce((sum, budget) => sum + budget, 0);
    let done = 0;
    try {
      for (const budget of budgets) {
        const request = { model: file, budget, discount: summary.planningDiscount };
        const progress = (fraction: number): void => onProgress((done + fraction * budget) / total);
        const { bounds, policy: blob } = await pool.run("solve", request, { signal, onProgress: progress });
        done += budget;
        const piece = latest();
        if (!piece || piece.deleted) break;
        const { name, solved: { stages = [] } = {} } = solutionFor(piece, stamp);
        const entry: PolicyEntry = {
          files: [{ kind: "jsonPolicy", name, blob }],
          solved: { stamp, stages: [...stages, bounds], goal },
        };
        if (improves(bounds, stages))
          library.change(piece, { policies: new Map(piece.policies).set(name, entry) });
        // The bounds have met, or the solver's memory is full.
        if (bounds.work < budget) break;
      }
    } finally {
      const piece = latest();
      if (piece) finish(piece, stamp, JSON.stringify(piece.target) === JSON.stringify(start.target));
    }
    return budgets.length > 0;
  });
}

/** The solution becomes the target only now, so that the figures don't compete with the solver at every stage. */
function finish(piece: ModelPiece, stamp: string, mayBeTarget: boolean): void {
  const { name, entry, solved } = solutionFor(piece, stamp);
  if (!entry || !solved) return;
  library.change(piece, {
    ...(solved.goal && {
      policies: new Map(piece.policies).set(name, { ...entry, solved: { ...solved, goal: undefined } }),
    }),
    ...(mayBeTarget && { target: asTarget(piece, name) }),
  });
}
