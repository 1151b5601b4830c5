// In a pinned worker: one log, and what is asked of it.
import {
  type CompareRequest,
  type Comparison,
  columnsWorthReading,
  compare,
  countRules,
  type EvaluateRequest,
  type Evaluation,
  type EvaluationPlan,
  evaluate,
  type FitReport,
  type FitRequest,
  fitAndReport,
  type Log,
  type LogOptions,
  type LogPreview,
  logFromColumns,
  type PlacedBeliefs,
  type Policy,
  type Progress,
  placeBeliefs,
  planEvaluation,
  preset,
  previewColumns,
  previewLog,
  type Quantity,
  type ReportRequest,
  type RuleMatches,
  readLogBlob,
  report,
  simulate,
  splitLog,
  type TrialTarget,
  tabulateLog,
  trialCsv,
  trialTargets,
  type ValueRequest,
  value,
  writeLog,
  writeModel,
} from "#wasm";
import { isParquet, parquetColumns, parquetLog } from "../../../js/parquet.ts";
import { bytesOf } from "../blobs.ts";
import { loadModel } from "../model-cache.ts";
import type { ModelFile } from "../model-file.ts";
import type { Export } from "./model.ts";

const HEAD_BYTES = 2 ** 20;
const HEAD_ROWS = 5000;
/** More names than this are of no use in a form. */
const NAMES_LISTED = 2000;
const SAMPLE = { name: "wear" } as const;

export type TablePolicy = Policy & { kind: "table" };
type LogFile = { blob: Blob; options: LogOptions };
type Split = { seed: number; share: number };
type WithModel<Request> = Omit<Request, "model"> & { model?: ModelFile };

export type LogSummary = Pick<
  Log,
  | "episodes"
  | "rows"
  | "horizon"
  | "actions"
  | "columns"
  | "covariates"
  | "ruleColumns"
  | "roles"
  | "study"
  | "warnings"
> & {
  observationCount: number;
  /** All of them, unless there are very many. */
  observations: string[];
  /** What the logger did after each observation, or after the commonest if there are very many. */
  logged: TablePolicy | null;
  /** The target's column as a table, if it is one. */
  tabulated: TablePolicy | null;
};

let log: Log;

export async function previewLogFile({ blob, options }: LogFile): Promise<LogPreview> {
  const head = await bytesOf(blob.slice(0, HEAD_BYTES));
  if (isParquet(head))
    return previewColumns(await parquetColumns(await bytesOf(blob), { head: HEAD_ROWS }), options);
  try {
    return previewLog(head, options);
  } catch (error) {
    // A JSON file that is one large object can't be read from its head alone.
    if (blob.size <= HEAD_BYTES || !/^\s*[[{]/.test(await blob.slice(0, 100).text())) throw error;
    return previewLog(await bytesOf(blob), options);
  }
}

async function readFile({ blob, options }: LogFile, progress: Progress): Promise<Log> {
  if (!isParquet(await bytesOf(blob.slice(0, 4)))) return readLogBlob(blob, options, progress);
  return parquetLog({ columnsWorthReading, logFromColumns }, await bytesOf(blob), options, progress);
}

/** Frees the whole log, and the other part. */
function partOf(whole: Log, split: Split, part: "training" | "heldOut"): Log {
  try {
    const parts = splitLog(whole, split);
    parts[part === "training" ? "heldOut" : "training"].free();
    return parts[part];
  } finally {
    whole.free();
  }
}

export async function trainingPart(file: LogFile & { split: Split }, progress: Progress): Promise<Export> {
  const training = partOf(await readFile(file, progress), file.split, "training");
  const { text, warnings } = writeLog(training);
  training.free();
  return { blob: new Blob([text], { type: "text/csv" }), warnings };
}

/** With `heldOut`, keeps only that part of the log. */
export async function openLog(file: LogFile & { heldOut?: Split }, progress: Progress): Promise<LogSummary> {
  const whole = await readFile(file, progress);
  const { roles, warnings } = whole;
  log = file.heldOut ? partOf(whole, file.heldOut, "heldOut") : whole;
  const { episodes, rows, horizon, actions, observations, columns, covariates, ruleColumns, study } = log;
  const target = roles.targetProbability;
  return {
    ...{ episodes, rows, horizon, actions, columns, covariates, ruleColumns, roles, study, warnings },
    observationCount: observations.length,
    observations: observations.slice(0, NAMES_LISTED),
    logged: tabulateLog(log),
    tabulated: target ? tabulateLog(log, target) : null,
  };
}

const withModel = async <Request extends { model?: ModelFile }>({ model, ...request }: Request) => ({
  ...request,
  model: model && (await loadModel(model)),
});

/** `placed` has the centres of the hidden states' cover, and then its sample of beliefs. */
export async function evaluateLog(
  request: WithModel<EvaluateRequest>,
  progress: Progress,
): Promise<{ evaluation: Evaluation; placed?: PlacedBeliefs }> {
  const evaluation = evaluate(log, await withModel(request), progress);
  const { states = [], cover } = evaluation.hiddenStates ?? {};
  if (!cover) return { evaluation };
  const beliefs = [...cover.balls.map(({ center }) => center), ...cover.beliefs];
  return { evaluation, placed: placeBeliefs({ states: states.map(({ name }) => name), beliefs }) };
}

export const compareLog = async (
  request: WithModel<CompareRequest>,
  progress: Progress,
): Promise<Comparison> => compare(log, await withModel(request), progress);

export async function reportLog({
  request,
  ...rest
}: Omit<ReportRequest, "request"> & {
  request: WithModel<EvaluateRequest> | WithModel<CompareRequest>;
}): Promise<Export> {
  const { html } = report(log, { ...rest, request: (await withModel(request)) as ReportRequest["request"] });
  return { blob: new Blob([html], { type: "text/html" }), warnings: [] };
}

export const countLogRules = (policy: Policy & { kind: "rules" }) => countRules(log, policy) as RuleMatches;

export const planLog = (request: EvaluateRequest): EvaluationPlan => planEvaluation(log, request);

/** The fitted model comes back as a JSON file's text. */
export function fitLog(
  request: FitRequest,
  progress: Progress,
): FitReport & { text: string; warnings: string[] } {
  const { model, ...report } = fitAndReport(log, request, progress);
  const fitted = { ...report, text: writeModel(model, { format: "json" }).text, warnings: model.warnings };
  model.free();
  return fitted;
}

/** A simulated log, with the policy that its model is meant to be evaluated under. */
export function sampleLog(size: { episodes: number; horizon: number }): {
  text: string;
  target: TablePolicy;
} {
  const { model, behavior, target } = preset(SAMPLE);
  const sample = simulate(model, { ...size, policy: behavior });
  const { text } = writeLog(sample);
  const named = (row: unknown) =>
    Object.fromEntries(model.actions.map((action, i) => [action, (row as number[])[i]]));
  const { rules, otherwise } = target as TablePolicy;
  const table = model.observations.map((seen) => ({
    window: [seen],
    probabilities: named(rules.find(({ window }) => window[0] === seen)?.probabilities ?? otherwise),
  }));
  sample.free();
  model.free();
  return { text, target: { kind: "table", rules: table } };
}

export const trialValues = ({ discount, horizon }: { discount: number; horizon: number }): TrialTarget[] =>
  trialTargets(discount, horizon);

export const sampleTrial = (): { text: string; targets: TrialTarget[] } => ({
  text: trialCsv(),
  targets: trialTargets(1, 1),
});

/** A policy's value on a fitted model, or on the model behind the samples. Nothing if the policy doesn't fit the model. */
export async function modelValue({
  model,
  ...request
}: ValueRequest & { model?: ModelFile }): Promise<Quantity | undefined> {
  const subject = model ? await loadModel(model) : preset(SAMPLE).model;
  try {
    return value(subject, request);
  } catch (error) {
    if ((error as { code?: string }).code) return undefined;
    throw error;
  } finally {
    if (!model) subject.free();
  }
}
