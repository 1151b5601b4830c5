// The npm package: the public part of the WebAssembly's exports.
/// <reference lib="esnext.disposable" preserve="true" />
import * as core from "../wasm/beliefcover.js";
import { parquetLog } from "./parquet.js";
import { guarded, load } from "./runtime.js";

// Types nested in these have no public name, so that Rust may rename them.
export type {
  Abstraction,
  BeliefcoverError,
  BeliefUpdate,
  BeliefUpdates,
  CompareRequest,
  Comparison,
  Cover,
  Coverage,
  CoverageRequest,
  CoverRequest,
  Estimate,
  Estimator,
  EvaluateRequest,
  Evaluation,
  FitRequest,
  Guarantees,
  GuaranteesRequest,
  Log,
  LogColumns,
  LoggedBeliefs,
  LoggedBeliefsRequest,
  LogOptions,
  Model,
  Policy,
  Preset,
  PresetRequest,
  Progress,
  Quantity,
  Question,
  ReachableBeliefs,
  ReachableRequest,
  Report,
  ReportRequest,
  SimulateRequest,
  Solution,
  SolveRequest,
  SplitRequest,
  UpdateRequest,
  UpdatesRequest,
  ValueRequest,
  Verdict,
  WriteModelRequest,
  WritePolicyRequest,
  Written,
} from "../wasm/beliefcover.js";

export { readParquet } from "./parquet.js";

export const compare = guarded(core.compare);
export const cover = guarded(core.cover);
export const coverage = guarded(core.coverage);
export const evaluate = guarded(core.evaluate);
export const fitModel = guarded(core.fitModel);
export const guarantees = guarded(core.guarantees);
export const logFromColumns = guarded(core.logFromColumns);
export const loggedBeliefs = guarded(core.loggedBeliefs);
export const preset = guarded(core.preset);
export const reachableBeliefs = guarded(core.reachableBeliefs);
export const readLog = guarded(core.readLog);
export const readModel = guarded(core.readModel);
export const readPolicy = guarded(core.readPolicy);
export const report = guarded(core.report);
export const simulate = guarded(core.simulate);
export const solve = guarded(core.solve);
export const splitLog = guarded(core.splitLog);
export const updateBelief = guarded(core.updateBelief);
export const value = guarded(core.value);
export const writeLog = guarded(core.writeLog);
export const writeModel = guarded(core.writeModel);
export const writePolicy = guarded(core.writePolicy);

/** Reads a log from a Parquet file, as `readLog` does from a CSV. Columns that can't matter are not decoded. */
export function readParquetLog(
  source: Uint8Array | ArrayBuffer,
  options?: core.LogOptions,
  progress?: core.Progress,
): Promise<core.Log> {
  return parquetLog(
    { columnsWorthReading: core.columnsWorthReading, logFromColumns },
    source,
    options,
    progress,
  );
}

/**
 * Loads the WebAssembly. Await it once, before any other call.
 * @param source In place of the package's own file: its address, a Response, its bytes or a WebAssembly.Module.
 */
export default function init(source?: string | object): Promise<void> {
  return load(() => source ?? new URL("../wasm/beliefcover_bg.wasm", import.meta.url));
}
