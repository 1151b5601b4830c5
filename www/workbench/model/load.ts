// Reads a model and its policies together, so that no view ever pairs a policy with the wrong model.
import type { ModelSummary, Policy } from "#wasm";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { EngineError } from "../../engine/protocol.ts";
import type { ModelSource, ModelWork, PolicyEntry, PolicyFile, Solved } from "./work.ts";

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

/** An edit of the model makes a graph's vectors wrong, but it is still the same graph. */
async function readEntry(
  model: ModelFile,
  { files, start }: PolicyEntry,
  run: RunOptions,
): ReturnType<typeof readPolicy> {
  const read = await readPolicy(model, files, run);
  if (start === undefined || read.policy?.kind !== "alphaVectors") return read;
  const { policy } = await readPolicy(
    model,
    files.filter(({ kind }) => kind === "graph"),
    run,
  );
  return policy?.kind === "graph" ? { policy: { ...policy, start, warnings: [] } } : read;
}

/** Whether the solver's bounds are for this model, however its text is laid out. */
export const holdFor = (solved: Solved | undefined, { source, summary }: LoadedModel): boolean =>
  solved?.stamp === source.stamp || solved?.digest === summary.digest;

/** The entries, with what this reading has shown of them and a reading of an edited text could not. */
export function withFindings(
  entries: ModelWork["policies"],
  { model, policies }: Loaded,
): ModelWork["policies"] {
  const found = policies.flatMap(({ name, entry, policy }): [string, PolicyEntry][] => {
    if (!model || entries.get(name) !== entry) return [];
    const [{ files, solved, start }, { digest }] = [entry, model.summary];
    if (solved?.stamp === model.source.stamp && !solved.digest)
      return [[name, { ...entry, solved: { ...solved, digest } }]];
    const isNewGraph = policy?.kind === "graph" && files.length === 2 && start === undefined;
    return isNewGraph ? [[name, { ...entry, start: policy.start }]] : [];
  });
  return found.length > 0 ? new Map([...entries, ...found]) : entries;
}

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
    policies.push({ ...(known || (model && (await readEntry(model.file, entry, run)))), name, entry });
  }
  return { model, fault, policies };
}
