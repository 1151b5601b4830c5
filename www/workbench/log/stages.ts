// The stages of a wide table, which has a row for each person and columns for each stage.
import type { LogColumns } from "#wasm";

export type Stage = NonNullable<LogColumns["stages"]>[number];
export type Change = Exclude<Stage["reward"], string | null | undefined>;

/** A wide table has none of these: its stages give the actions and their order. */
export const LONG_ROLES = ["action", "step", "time", "terminated", "truncated", "done", "first", "closing"];

export const changeOf = ({ reward }: Stage): Change | undefined =>
  reward && typeof reward === "object" ? reward : undefined;

/** Whether a stage's reward is a change whose two columns are not both chosen yet. */
export const isUnfinished = (stage: Stage): boolean => {
  const change = changeOf(stage);
  return change !== undefined && !(change.from && change.to);
};

/** Whether some stage's reward is a change from or to this column. */
export const isInChange = (name: string, { stages }: LogColumns): boolean =>
  stages?.map(changeOf).some((change) => change?.from === name || change?.to === name) ?? false;

/** What a column is to the stages, such as "stage 2: action". The two columns of a change may have other roles too. */
export function stageRoleOf(name: string, { stages }: LogColumns): string | undefined {
  for (const [i, stage] of (stages ?? []).entries()) {
    if (stage.action === name) return `stage ${i + 1}: action`;
    if (stage.reward === name) return `stage ${i + 1}: reward`;
    if (stage.covariates?.includes(name)) return `stage ${i + 1}: covariate`;
    if ([stage.behaviorProbability, stage.treatmentProbability].includes(name))
      return `stage ${i + 1}: probability`;
  }
}

export const columnsOfStage = (stage: Stage): string[] =>
  [
    ...[stage.action, stage.reward, stage.behaviorProbability, stage.treatmentProbability],
    ...[changeOf(stage)?.from, changeOf(stage)?.to, ...(stage.covariates ?? [])],
  ].filter((name): name is string => typeof name === "string" && name !== "");

/** Gives the table these stages, and takes their columns from any other role. With none, it is long again. */
export function withStages(stages: Stage[], columns: LogColumns): LogColumns {
  const entries = Object.entries(columns).filter(([role]) => !LONG_ROLES.includes(role));
  if (stages.length === 0) return { ...Object.fromEntries(entries), stages: null };
  const isFree = (value: unknown): boolean => typeof value !== "string" || !stageRoleOf(value, { stages });
  const hasReward = stages.some(({ reward }) => reward);
  const kept = entries.map(([role, value]) => {
    if (Array.isArray(value)) return [role, value.some(isFree) ? value.filter(isFree) : null];
    return [role, isFree(value) && !(hasReward && ["reward", "cost"].includes(role)) ? value : null];
  });
  return { ...Object.fromEntries([...kept, ...LONG_ROLES.map((role) => [role, null])]), stages };
}
