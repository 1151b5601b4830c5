// The role of each of a file's columns, as one menu's choice.
import type { LogColumns, LogPreview, ObservationColumn } from "#wasm";
import { columnsOfStage, type Stage, stageRoleOf } from "./stages.ts";

export const DEFAULT_BINS = 4;

export const ROLES = {
  "": "not used",
  episode: "episode",
  cluster: "cluster (such as a user)",
  count: "count of rows like it",
  weight: "sampling weight",
  step: "step",
  time: "time",
  observation: "observation",
  binned: "observation, in bins",
  covariate: "covariate",
  categorical: "covariate, as categories",
  available: "available for treatment",
  action: "action",
  reward: "reward",
  cost: "cost (minus the reward)",
  behaviorProbability: "behaviour probability",
  behaviorLogProbability: "behaviour log-probability",
  treatmentProbability: "probability of treatment",
  strata: "randomised within it",
  targetProbability: "target probability",
  terminated: "terminated",
  truncated: "truncated",
  done: "done, either way",
  first: "first step",
  closing: "closing row",
};
/** A column is "staged" if it belongs to a stage of a wide table. The stage editor gives that role. */
export type Role = keyof typeof ROLES | "staged";

export const PROPENSITY_ROLES = [
  "behaviorProbability",
  "behaviorLogProbability",
  "treatmentProbability",
] as const;

/** Of each group, only one role can be given. */
const EXCLUSIVE: (readonly string[])[] = [["step", "time"], ["reward", "cost"], PROPENSITY_ROLES];

export const observed = ({ observation }: LogColumns): ObservationColumn[] => [observation ?? []].flat();

/** The column that a role's value names, if it names one. */
export function nameOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  const { name, column } = Object(value) as { name?: string; column?: string | number };
  return name ?? (typeof column === "string" ? column : undefined);
}

export function roleOf(name: string, columns: LogColumns): Role {
  if (stageRoleOf(name, columns)) return "staged";
  if (columns.categorical?.includes(name)) return "categorical";
  if (columns.covariates?.includes(name)) return "covariate";
  const seen = observed(columns).find((column) => nameOf(column) === name);
  if (seen !== undefined) return typeof seen === "string" ? "observation" : "binned";
  return (Object.entries(columns).find(([, value]) => nameOf(value) === name)?.[0] ?? "") as Role;
}

/** Asks for the action and the reward, if either has no column. A file of one column has some other fault. */
export function rolePrompt({ columns, names }: LogPreview): string | undefined {
  const { stages, action, reward, cost } = columns;
  const hasReward = reward || cost || stages?.some((stage) => stage.reward);
  if (stages)
    return hasReward ? undefined : "Give a stage its reward, below: a column, or the change between two.";
  const lacking = [!action && "the action", !hasReward && "the reward or the cost"].filter(Boolean);
  if (lacking.length === 0 || names.length < 2) return undefined;
  return `Use the menus above to say which column holds ${lacking.join(", and which ")}.`;
}

/** The probability that was typed for every row is stored apart from the roles. */
export const withoutConstant = (columns: LogColumns): LogColumns =>
  columns.behaviorProbability && typeof columns.behaviorProbability !== "string"
    ? { ...columns, behaviorProbability: null }
    : columns;

/** The roles whose lack of a column the core takes as an answer, and so asks no more about. */
const ASKED_ABOUT = ["cluster", "count", "weight", "covariates"] as const;

/** Leaves out those of them that merely have no column. `shown` were the roles before this change, and `given` the user's. */
export function withOpenQuestions(
  columns: LogColumns,
  shown: LogColumns = {},
  given: LogColumns = {},
): LogColumns {
  const isOpen = (role: (typeof ASKED_ABOUT)[number]): boolean =>
    columns[role] === null && !shown[role] && given[role] !== null;
  const open: string[] = ASKED_ABOUT.filter(isOpen);
  return Object.fromEntries(Object.entries(columns).filter(([role]) => !open.includes(role)));
}

/** Takes the column from its old role, and the role from its old column. Observations and covariates may have several. */
export function withRole(name: string, role: Role, columns: LogColumns): LogColumns {
  const rivals = EXCLUSIVE.find((roles) => roles.includes(role)) ?? [];
  const freed = Object.entries(withoutConstant(columns)).map(([key, value]) => [
    key,
    nameOf(value) === name || rivals.includes(key) ? null : value,
  ]);
  const seen = observed(columns).filter((column) => nameOf(column) !== name);
  const isObserved = role === "observation" || role === "binned";
  if (isObserved) seen.push(role === "binned" ? { name, bins: DEFAULT_BINS } : name);
  const listed = (names: string[] | null | undefined, isMember: boolean): string[] | null => {
    const list = [...(names ?? []).filter((other) => other !== name), ...(isMember ? [name] : [])];
    return list.length > 0 ? list : null;
  };
  const isCovariate = role === "covariate" || role === "categorical";
  return {
    ...Object.fromEntries(freed),
    observation: seen.length > 0 ? seen : null,
    covariates: listed(columns.covariates, isCovariate),
    categorical: listed(columns.categorical, role === "categorical"),
    ...(role && !isObserved && !isCovariate && { [role]: name }),
  };
}

/**
 * The roles given for one version of a file, for the next, whose columns are `names`. A role is guessed afresh if its
 * column has gone, or if it was empty only because the earlier version had no column for it.
 */
export function carriedRoles(given: LogColumns, guessedBefore: LogColumns, names: string[]): LogColumns {
  const isThere = (value: unknown): boolean => names.includes(nameOf(value) as string);
  const hasRival = (role: string): boolean =>
    Boolean(
      EXCLUSIVE.find((roles) => roles.includes(role))?.some((rival) =>
        isThere(given[rival as keyof LogColumns]),
      ),
    );
  const kept = Object.entries(given).flatMap(([role, value]) => {
    if (value == null)
      return guessedBefore[role as keyof LogColumns] != null || hasRival(role) ? [[role, null]] : [];
    if (role === "stages")
      return (value as Stage[]).flatMap(columnsOfStage).every(isThere) ? [[role, value]] : [];
    const present = Array.isArray(value) ? value.filter(isThere) : isThere(value) ? value : [];
    return Array.isArray(present) && present.length === 0 ? [] : [[role, present]];
  });
  return Object.fromEntries(kept);
}
