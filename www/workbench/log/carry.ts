// What a corrected or extended file keeps of the work done on the file before it.
import type { LogPreview } from "#wasm";
import { freeName } from "../work/names.ts";
import { hasPropensityColumn } from "./requests.ts";
import { carriedRoles } from "./roles.ts";
import { FIRST_TARGET, type LogWork, targetOf } from "./work.ts";

/** Whether two files share at least half of the first one's columns. */
export const isAlike = (before: LogPreview, after: LogPreview): boolean =>
  2 * before.names.filter((name) => after.names.includes(name)).length >= before.names.length;

/**
 * `before` and `after` are the two files' previews, with every role guessed. `isCertain` says that the user called the
 * file a new version, where otherwise its name only suggests it.
 */
export function carried(
  work: LogWork,
  before: LogPreview,
  after: LogPreview,
  isCertain: boolean,
): Omit<LogWork, "source"> {
  const { options, discount, horizon, seed, hiddenStates, states, split, isHeldOut } = work;
  const columns = options.columns ? carriedRoles(options.columns, before.columns, after.names) : undefined;
  const gains = (has: (preview: LogPreview) => unknown): boolean => Boolean(has(after) && !has(before));
  const constant = gains((preview) => hasPropensityColumn(preview.columns)) ? "" : work.constant;

  // A target that comes with the new file is the one that its author means. The typed one stays beside it.
  const [targets, column] = [new Map(work.targets), after.columns.targetProbability];
  const { form, table } = targetOf(work);
  const isOverruled = gains((preview) => preview.columns.targetProbability)
    ? form
    : column && !isCertain && form === "table" && table;
  const target = isOverruled ? freeName(`The column ${column}`, targets.keys()) : work.target;
  if (isOverruled) targets.set(target, FIRST_TARGET);

  return {
    ...{ discount, horizon, seed, hiddenStates, states, split, isHeldOut, fit: undefined },
    ...{ options: { ...options, ...(columns && { columns }) }, constant, targets, target },
    isComparing: work.isComparing,
    estimator: work.estimator,
  };
}
