// In a pinned worker: one log, and what is asked of it.
import {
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
  type Policy,
  planEvaluation,
  preset,
  previewLog,
  type Quantity,
  readLogBlob,
  simulate,
  tabulateLog,
  type ValueRequest,
  value,
  writeLog,
  writeModel,
} from "#wasm";
import { bytesOf } from "../blobs.ts";
import { loadModel } from "../model-cache.ts";
import type { ModelFile } from "../model-file.ts";
import type { Progress } from "../protocol.ts";

const HEAD_BYTES = 2 ** 20;
/** More names than this are of no use in a form. */
const NAMES_LISTED = 2000;
const SAMPLE = { name: "wear" } as const;

export type TablePolicy = Policy & { kind: "table" };
type LogFile = { blob: Blob; options: LogOptions };

export type LogSummary = Pick<
  Log,
  "episodes" | "rows" | "horizon" | "actions" | "columns" | "roles" | "warnings"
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
  try {
    return previewLog(head, options);
  } catch (error) {
    // A JSON file that is one large object can't be read from its head alone.
    if (blob.size <= HEAD_BYTES || !/^\s*[[{]/.test(await blob.slice(0, 100).text())) throw error;
    return previewLog(await bytesOf(blob), options);
  }
}

export function openLog({ blob, options }: LogFile, progress: Progress): LogSummary {
  log = readLogBlob(blob, options, progress);
  const { episodes, rows, horizon, actions, observations, columns, roles, warnings } = log;
  const target = roles.targetProbability;
  return {
    ...{ episodes, rows, horizon, actions, columns, roles, warnings },
    observationCount: observations.length,
    observations: observations.slice(0, NAMES_LISTED),
    logged: tabulateLog(log),
    tabulated: target ? tabulateLog(log, target) : null,
  };
}

export async function evaluateLog(
  { model, ...request }: EvaluateRequest & { model?: ModelFile },
  progress: Progress,
): Promise<Evaluation> {
  return evaluate(log, { ...request, model: model && (await loadModel(model)) }, progress);
}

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
