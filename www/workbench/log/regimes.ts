// The targets that most trials ask about first: each arm, or each sequence of arms.
import { cross, range } from "d3-array";
import type { LogSummary } from "../../engine/operations/log.ts";
import { isUnstated, type Subject } from "./requests.ts";
import { FIRST_TARGET, type LogWork, TARGET, type Target } from "./work.ts";

/** With more, the simultaneous intervals grow wide and the picture crowded. */
const MOST_REGIMES = 12;
const MOST_STAGES = 3;

export type Regimes = { isStaged: boolean; targets: [name: string, Target][] };

/** The column that counts the steps, and its first value. */
function stepCounter({ roles, ruleColumns, horizon }: LogSummary): [string, number] | undefined {
  const names = roles.stages ? ["stage", "step"] : [roles.step ?? "step"];
  const { name = "", range: ends } = ruleColumns.findLast((column) => names.includes(column.name)) ?? {};
  return ends && ends[1] - ends[0] + 1 === horizon ? [name, ends[0]] : undefined;
}

/** The stages of a wide table may each have their own actions. Its observation is the stage. */
function actionsAt({ roles, logged, actions }: LogSummary, step: number): string[] {
  const seen = roles.stages && logged?.rules.find(({ window }) => window[0] === String(step))?.probabilities;
  if (!seen) return actions;
  return actions.filter((action, i) => (Array.isArray(seen) ? seen[i] : seen[action]) > 0);
}

/** Takes the last action wherever no earlier one applies. */
function regime(sequence: string[], [column, first] = ["", 0]): Target {
  const rows = sequence.slice(0, -1).map((action, i) => ({
    conditions: [{ column, test: "is" as const, value: String(first + i), values: [] }],
    choice: { action },
  }));
  return { ...FIRST_TARGET, form: "rules", rules: { rows, otherwise: { action: sequence.at(-1) } } };
}

const gistOf = ({ form, rules }: Target): string =>
  JSON.stringify([
    form,
    rules?.rows.map(({ conditions, choice }) => [conditions, choice.action]),
    rules?.otherwise.action,
  ]);

export const isSameRegime = (target: Target, regime: Target): boolean => gistOf(target) === gistOf(regime);

/** Nothing if there would be too many. */
export function fixedRegimes(log: LogSummary): Regimes | undefined {
  const { actions, horizon } = log;
  if (actions.length < 2 || actions.length > MOST_REGIMES) return undefined;
  const counter = horizon > 1 && horizon <= MOST_STAGES ? stepCounter(log) : undefined;
  const stages = counter ? range(horizon).map((step) => actionsAt(log, counter[1] + step)) : [];
  const sequences = stages.reduce<string[][]>(
    (starts, next) => cross(starts, next, (start, action) => [...start, action]),
    [[]],
  );
  if (sequences.length < 2 || sequences.length > MOST_REGIMES)
    return { isStaged: false, targets: actions.map((action) => [`Always ${action}`, regime([action])]) };
  return { isStaged: true, targets: sequences.map((each) => [each.join(" then "), regime(each, counter)]) };
}

/**
 * The change that opens a test on the comparison of its arms, unless the user or the file has stated a target.
 * Arms that were put there before give way to the present ones, as when another column is taken for the action.
 */
export function armsToCompare(
  subject: Subject,
): Pick<LogWork, "targets" | "target" | "isComparing"> | undefined {
  const { piece, preview, log } = subject;
  const arms = log.horizon === 1 ? fixedRegimes(log)?.targets : undefined;
  const isBlank =
    piece.targets.size === 1 && piece.target === TARGET && !subject.target.form && isUnstated(subject);
  const isStaleArm = ([name, target]: [string, Target]): boolean => {
    const action = target.rules?.otherwise.action ?? "";
    return (
      name === `Always ${action}` && isSameRegime(target, regime([action])) && !log.actions.includes(action)
    );
  };
  // Where an "action" follows what was seen, the question is more often what to do when.
  const hasContext =
    log.observationCount > 1 || log.covariates.length + preview.suggestedCovariates.length > 0;
  const isBandit = hasContext && /^actions?$/i.test(log.roles.action ?? "");
  if (!arms || !((isBlank && !isBandit) || [...piece.targets].every(isStaleArm))) return undefined;
  return { targets: new Map(arms), target: arms[0][0], isComparing: true };
}
