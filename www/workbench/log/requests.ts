// Turns what the user has typed and chosen for a log into the core's requests.
import type {
  CompareRequest,
  Estimator,
  EvaluateRequest,
  FitRequest,
  LogColumns,
  LogOptions,
  LogPreview,
  Policy,
} from "#wasm";
import type { LogSummary } from "../../engine/operations/log.ts";
import { Incomplete } from "./incomplete.ts";
import { parseCount, parseNumber, parseSplit } from "./numbers.ts";
import { nameOf, PROPENSITY_ROLES } from "./roles.ts";
import { FIRST_RULES, rulesPolicy, tiltedPolicy, within } from "./rules.ts";
import { tableOf, tablePolicy } from "./table.ts";
import { type Form, type LogWork, type Target, targetNames } from "./work.ts";

/** All that a request is made from. */
export type Subject = { piece: LogWork; target: Target; preview: LogPreview; log: LogSummary };

/** Those that a comparison can be told to use. */
export const ESTIMATORS = new Map<string, [label: string, Estimator]>([
  ["wis", ["Weighted IS", { kind: "wis" }]],
  ["wpdis", ["Weighted per-decision IS", { kind: "wpdis" }]],
  ["doublyRobust", ["Weighted doubly robust", { kind: "doublyRobust", weighted: true }]],
  ["fqe", ["FQE", { kind: "fqe" }]],
  ["linearFqe", ["Linear FQE", { kind: "linearFqe" }]],
]);

export const hasPropensityColumn = (columns: LogColumns = {}): boolean =>
  Boolean(columns.strata) || PROPENSITY_ROLES.some((role) => nameOf(columns[role]) !== undefined);

/** Whether every stage of a wide table has a probability of its own. */
export const hasStagedPropensities = ({ stages }: LogColumns): boolean =>
  stages?.every((stage) => (stage.behaviorProbability ?? stage.treatmentProbability) != null) ?? false;

export const hasPropensities = ({ columns }: LogPreview): boolean =>
  Boolean(columns.strata) ||
  PROPENSITY_ROLES.some((role) => columns[role] != null) ||
  hasStagedPropensities(columns);

/** The probability that was typed, for every row or for each action: nothing if the field is blank, and NaN if it holds neither. */
export function constantOf({
  constant,
}: Pick<LogWork, "constant">): number | Record<string, number> | undefined {
  if (!constant.trim()) return undefined;
  const probability = parseNumber(constant);
  return probability > 0 && probability <= 1 ? probability : (parseSplit(constant) ?? Number.NaN);
}

/** How to read the file. The constant is stored only as its text, so the field can never show one number while another is used. */
export function optionsOf(piece: Pick<LogWork, "constant" | "options">): LogOptions {
  const [{ options }, constant] = [piece, constantOf(piece)];
  if (!constant || hasPropensityColumn(options.columns ?? {})) return options;
  return { ...options, columns: { ...options.columns, behaviorProbability: constant } };
}

export const actionsOf = ({ log, target }: Subject): string[] => [
  ...new Set([...log.actions, ...target.moreActions]),
];

/** Columns whose names end in an action's, such as target_wait or pi(wait). */
function guessedColumns({ log }: Subject): Map<string, string> {
  const isFor = (action: string) => (name: string) => {
    const stem = name.toLowerCase().replace(/[)\]]$/, "");
    return (
      stem.endsWith(action.toLowerCase()) &&
      /^(target|pi|eval|new)(.*[^a-z\d])?$/.test(stem.slice(0, -action.length))
    );
  };
  const pairs = log.actions.map((action) => [action, log.columns.find(isFor(action))] as [string, string]);
  return new Map(pairs.filter(([, name]) => name));
}

export function formOf(subject: Subject): Form {
  const { piece, target, preview, log } = subject;
  if (target.form) return target.form;
  if (piece.source.sampleTarget || log.tabulated) return "table";
  if (guessedColumns(subject).size === log.actions.length) return "columns";
  if (preview.columns.targetProbability) return "column";
  // A table sees only the observation.
  const { covariates, available, stages } = preview.columns;
  return covariates?.length || available || stages ? "rules" : "table";
}

/** The chosen column, even if the file has lost it: another must not take its place unseen. */
export const columnOf = ({ preview, target }: Subject): string =>
  target.column ?? preview.columns.targetProbability ?? "";

export const columnsOf = (subject: Subject): Map<string, string> =>
  new Map([...(subject.target.columns ?? guessedColumns(subject))].filter(([, name]) => name));

/** The file's own columns of target probabilities, if a typed table is used in their place. */
export function overriddenColumns(subject: Subject): string[] {
  const { target, preview, log } = subject;
  if (formOf(subject) !== "table" || !target.table) return [];
  const guessed = guessedColumns(subject);
  if (guessed.size === log.actions.length) return [...guessed.values()];
  return preview.columns.targetProbability ? [preview.columns.targetProbability] : [];
}

/** Whether the target is the table of what the logger did, which the user has yet to edit. */
export const isStillTheLogger = (subject: Subject): boolean =>
  formOf(subject) === "table" &&
  !subject.target.table &&
  !subject.piece.source.sampleTarget &&
  !subject.log.tabulated;

/** Whether neither the user nor the file has said anything of the target. */
export const isUnstated = (subject: Subject): boolean =>
  Object.entries(subject.target).every(([key, value]) => key === "form" || key === "moreActions" || !value) &&
  (isStillTheLogger(subject) || formOf(subject) === "rules");

export function policyOf(subject: Subject): Policy {
  const form = formOf(subject);
  if (form === "table") return tablePolicy(tableOf(subject));
  if (form === "tilted") return tiltedPolicy(subject.target.odds, subject.log.actions);
  if (form === "rules")
    return rulesPolicy(subject.target.rules ?? FIRST_RULES, actionsOf(subject), subject.log.ruleColumns);
  if (form === "column") {
    const name = columnOf(subject);
    if (!name)
      throw new Incomplete("Choose the column that holds the target’s probability of the logged action.");
    return { kind: "column", name };
  }
  const [columns, actions] = [columnsOf(subject), actionsOf(subject)];
  if (columns.size === 0) throw new Incomplete("Choose the column of each action that the target takes.");
  const stray = [...columns].find(([action]) => !actions.includes(action));
  if (stray)
    throw new Error(
      `The column “${stray[1]}” is for the action “${stray[0]}”, which the log doesn’t have. Choose it for another action.`,
    );
  return { kind: "columns", names: Object.fromEntries(columns) };
}

const isDiscount = (discount: number): boolean => discount >= 0 && discount <= 1;

/** What an evaluation and a comparison share. */
function settingsOf({ piece }: Subject): Omit<EvaluateRequest, "target" | "estimators"> {
  const discount = parseNumber(piece.discount);
  if (!isDiscount(discount))
    throw new Error(`The discount is “${piece.discount}”. Type a number from 0 to 1.`);
  return {
    discount,
    horizon: parseCount(piece.horizon, "The horizon"),
    hiddenStates: parseCount(piece.hiddenStates, "The number of hidden states"),
    seed: piece.seed,
  };
}

/** Throws a sentence for the user if something typed is amiss. */
export const requestOf = (subject: Subject): EvaluateRequest => ({
  ...settingsOf(subject),
  target: policyOf(subject),
});

/** Throws as `requestOf` does, and names the target at fault. */
export function compareRequestOf(subject: Subject): CompareRequest {
  const { piece } = subject;
  const targets = targetNames(piece).map((name) => {
    const target = piece.targets.get(name) as Target;
    return [name, within(`“${name}”:`, () => policyOf({ ...subject, target }))];
  });
  const [, estimator] = ESTIMATORS.get(piece.estimator) ?? [];
  return { ...settingsOf(subject), estimator, targets: Object.fromEntries(targets) };
}

/** Throws as `requestOf` does. The discount only labels the model, so one that can't be read is left out. */
export function fitRequestOf({ states, discount: text, seed }: LogWork): FitRequest {
  const discount = parseNumber(text);
  return {
    states: parseCount(states, "The number of hidden states"),
    discount: isDiscount(discount) ? discount : undefined,
    seed,
  };
}
