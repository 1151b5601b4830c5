// The simulated logs that the page offers, and the true values that are known for them.
import type { Policy, Quantity } from "#wasm";
import type { Pool, RunOptions } from "../../engine/pool.ts";
import { pool } from "../../engine/pool.ts";
import type { Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import { newId } from "../work/names.ts";
import { newPiece } from "../work/piece.ts";
import type { Subject } from "./requests.ts";
import { rulesOf } from "./rules.ts";
import { FIRST_TARGET, type Target } from "./work.ts";

const TRIAL = "nurse-visits.csv";
const TRIAL_COVARIATES = ["age", "site", "pain", "sleep"];
/** With any other roles but these and covariates, the file is no longer a log of its simulator. */
const TRIAL_ROLES: Record<string, string> = {
  episode: "patient",
  step: "step",
  action: "action",
  reward: "outcome",
};
const FREE_ROLES = ["covariates", "categorical", "observation", "behaviorProbability", "cluster"];

export function openSample(tab: Tab<"log">, episodes: number, horizon: number): void {
  const name = `sample-${horizon}-steps.csv`;
  tab.enqueue(async (run) => {
    const known = library.recent("log").find(({ source }) => source.sampleTarget && source.name === name);
    if (known) return tab.show(known);
    const { text, target } = await pool.run("sampleLog", { episodes, horizon }, run);
    const source = { name, blob: new Blob([text]), stamp: newId(), sampleTarget: target };
    tab.add(newPiece("log", name, { source }));
  });
}

export function openTrial(tab: Tab<"log">): void {
  tab.enqueue(async (run) => {
    const known = library.recent("log").find(({ source }) => source.isTrial);
    if (known) return tab.show(known);
    const { text, targets } = await pool.run("sampleTrial", undefined, run);
    const named = targets.map(({ name, policy }): [string, Target] => [
      name,
      { ...FIRST_TARGET, form: "rules", rules: rulesOf(policy) },
    ]);
    tab.add(
      newPiece("log", TRIAL, {
        source: { name: TRIAL, blob: new Blob([text]), stamp: newId(), isTrial: true },
        options: { columns: { covariates: TRIAL_COVARIATES } },
        targets: new Map(named),
        target: named[0][0],
        isComparing: true,
      }),
    );
  });
}

/** A policy's true value, if the log is a sample and its simulator can tell. */
export async function trueValue(
  worker: Pool,
  { piece, log }: Subject,
  request: { policy: Policy; discount: number; horizon: number },
  run: RunOptions,
): Promise<Quantity | undefined> {
  const { policy, discount, horizon } = request;
  // With other roles, the sample is no longer a log of its model.
  if (piece.source.sampleTarget && Object.keys(piece.options).length === 0)
    return worker.run("modelValue", request, run);
  const isAsSimulated = Object.entries(log.roles).every(
    ([role, column]) => FREE_ROLES.includes(role) || (column ?? undefined) === TRIAL_ROLES[role],
  );
  if (!piece.source.isTrial || !isAsSimulated || policy.kind !== "rules") return undefined;
  const known = await worker.run("trialValues", { discount, horizon }, run);
  const rules = JSON.stringify(rulesOf(policy));
  return known.find((target) => JSON.stringify(rulesOf(target.policy)) === rules)?.value;
}
