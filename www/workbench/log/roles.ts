// The part that each of a file's columns plays, as one menu's choice.
import type { LogColumns, ObservationColumn } from "#wasm";

const DEFAULT_BINS = 4;

export const ROLES = {
  "": "not used",
  episode: "episode",
  step: "step",
  time: "time",
  observation: "observation",
  binned: "observation, in bins",
  action: "action",
  reward: "reward",
  behaviorProbability: "behaviour probability",
  behaviorLogProbability: "behaviour log-probability",
  targetProbability: "target probability",
  terminated: "terminated",
  truncated: "truncated",
  done: "done, either way",
  first: "first step",
};
export type Role = keyof typeof ROLES;

/** Of each pair, only one can be given. */
const RIVALS: Partial<Record<Role, keyof LogColumns>> = {
  step: "time",
  time: "step",
  behaviorProbability: "behaviorLogProbability",
  behaviorLogProbability: "behaviorProbability",
};

export const observed = ({ observation }: LogColumns): ObservationColumn[] => [observation ?? []].flat();
export const nameOf = (column: ObservationColumn): string =>
  typeof column === "string" ? column : column.name;

export function roleOf(name: string, columns: LogColumns): Role {
  const seen = observed(columns).find((column) => nameOf(column) === name);
  if (seen !== undefined) return typeof seen === "string" ? "observation" : "binned";
  return (Object.entries(columns).find(([, column]) => column === name)?.[0] ?? "") as Role;
}

/** Takes the column from its old role, and the role from its old column. Observations may have several. */
export function withRole(name: string, role: Role, columns: LogColumns): LogColumns {
  const freed = Object.entries(columns).map(([key, column]) => [
    key,
    column === name || key === RIVALS[role] ? null : column,
  ]);
  const seen = observed(columns).filter((column) => nameOf(column) !== name);
  const isObserved = role === "observation" || role === "binned";
  if (isObserved) seen.push(role === "binned" ? { name, bins: DEFAULT_BINS } : name);
  return {
    ...Object.fromEntries(freed),
    observation: seen.length > 0 ? seen : null,
    ...(role && !isObserved && { [role]: name }),
  };
}
