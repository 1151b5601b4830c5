// Reads a model and its policies together, so that no view ever pairs a policy with the wrong model.
import type { ModelSummary, Policy } from "#wasm";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { EngineError } from "../../engine/protocol.ts";
import type { ModelSource, ModelWork, PolicyEntry, PolicyFile } from "./work.ts";

export type LoadedModel = { source: ModelSource; file: ModelFile; summary: ModelSummary };
export type LoadedPolicy = { name: string; entry: PolicyEntry; policy?: Policy; fault?: EngineError };

export type Loaded = {
  model?: LoadedModel;
  /** Why the source itself could not be read. */
  fault?: EngineError;
  policies: LoadedPolicy[];
};

function refusal(error: unknown): { fault: EngineError } {
  if (error instanceof EngineError) return { fault: error };
  throw error;
}

export const readPolicy = (
  model: ModelFile,
  files: PolicyFile[],
  run: RunOptions,
): Promise<Pick<LoadedPolicy, "policy" | "fault">> =>
  pool
    .run("readPolicy", { model, blobs: files.map(({ blob }) => blob) }, run)
    .then((policy) => ({ policy }), refusal);

/** Reuses whatever has not changed since `before`. */
export async function load(work: ModelWork, before: Loaded, run: RunOptions): Promise<Loaded> {
  const read = async (source?: ModelSource): Promise<Pick<Loaded, "model" | "fault">> => {
    if (!source || source.stamp === before.model?.source.stamp) return { model: source && before.model };
    const file = modelFile(source.content, source.name);
    const summary = await pool.run("modelView", { name: "summary", model: file, settings: {} }, run);
    return { model: { source, file, summary: summary as ModelSummary } };
  };
  const attempt = (source?: ModelSource): ReturnType<typeof read> => read(source).catch(refusal);
  const { model: fresh, fault } = await attempt(work.source);
  const model = fresh ?? (await attempt(work.good)).model;

  const policies: LoadedPolicy[] = [];
  for (const [name, entry] of [...work.policies].sort(([a], [b]) => a.localeCompare(b))) {
    const known =
      model === before.model && before.policies.find((other) => other.entry.files === entry.files);
    policies.push({ ...(known || (model && (await readPolicy(model.file, entry.files, run)))), name, entry });
  }
  return { model, fault, policies };
}
