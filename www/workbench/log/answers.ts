// What the page asks of the log's worker, and the results with the requests that they answer.
import type {
  CompareRequest,
  Comparison,
  EvaluateRequest,
  EvaluationPlan,
  FitRequest,
  Policy,
  Quantity,
} from "#wasm";
import type { ModelFile } from "../../engine/model-file.ts";
import type { Pool, RunOptions } from "../../engine/pool.ts";
import type { ResultOf } from "../../engine/protocol.ts";
import { compareRequestOf, requestOf, type Subject } from "./requests.ts";
import { trueValue } from "./samples.ts";

export type Fit = ResultOf<"fitLog"> & { request: FitRequest; file: ModelFile };

export type Answer = ResultOf<"evaluateLog"> & {
  request: EvaluateRequest;
  fit?: Fit;
  /** Whether the slower estimators were left out, because the log is large. */
  isQuick?: boolean;
  /** The target's value on the simulator behind a sample, and on the fitted model. */
  truth?: Quantity;
  onModel?: Quantity;
};

export type ComparedAnswer = {
  request: CompareRequest;
  fit?: Fit;
  comparison: Comparison;
  /** By the target's name. */
  truths: Map<string, Quantity | undefined>;
};

const valueRequest = ({ log }: Subject, request: EvaluateRequest | CompareRequest, policy: Policy) => ({
  policy,
  discount: request.discount,
  horizon: Math.min(log.horizon, request.horizon ?? Infinity),
});

export const planFor = (worker: Pool, subject: Subject, run: RunOptions): Promise<EvaluationPlan> =>
  worker.run("planLog", requestOf(subject), run);

/** Evaluates the target on view. Without `estimators`, the core chooses them. */
export async function evaluateTarget(
  worker: Pool,
  subject: Subject,
  { estimators, fit }: Pick<EvaluateRequest, "estimators"> & { fit?: Fit },
  run: RunOptions,
): Promise<Answer> {
  const request = { ...requestOf(subject), estimators };
  const result = await worker.run("evaluateLog", { ...request, model: fit?.file }, run);
  const asked = valueRequest(subject, request, request.target);
  const truth = await trueValue(worker, subject, asked, run);
  // Exact on the fitted model, but that model is itself an estimate.
  const onModel = fit && (await worker.run("modelValue", { ...asked, model: fit.file }, run));
  return { ...result, request, fit, truth, onModel: onModel && { ...onModel, basis: "estimate" } };
}

export async function compareTargets(
  worker: Pool,
  subject: Subject,
  fit: Fit | undefined,
  run: RunOptions,
): Promise<ComparedAnswer> {
  const request = compareRequestOf(subject);
  const comparison = await worker.run("compareLog", { ...request, model: fit?.file }, run);
  const truths: ComparedAnswer["truths"] = new Map();
  for (const [name, policy] of Object.entries(request.targets ?? {}))
    truths.set(name, await trueValue(worker, subject, valueRequest(subject, request, policy), run));
  return { request, fit, comparison, truths };
}
