// Reads the model and its policies together, so that no view ever pairs a policy with the wrong model.
import type { ModelSummary, Policy } from "#wasm";
import { type ModelFile, modelFile } from "../../engine/model-file.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { EngineError } from "../../engine/protocol.ts";
import { stemOf } from "../files.ts";
import type { PolicyEntry, PolicyFile, Source, State } from "./state.ts";

export type LoadedModel = { source: Source; file: ModelFile; summary: ModelSummary };
export type LoadedPolicy = PolicyEntry & { policy?: Policy; fault?: EngineError };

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

/** Reuses whatever has not changed since `before`. */
export async function load(state: State, before: Loaded, options: RunOptions): Promise<Loaded> {
  const read = async (source?: Source): Promise<Pick<Loaded, "model" | "fault">> => {
    if (!source || source === before.model?.source) return { model: source && before.model };
    const file = modelFile(source.content, source.name);
    const summary = await pool.run("modelView", { name: "summary", model: file, settings: {} }, options);
    return { model: { source, file, summary: summary as ModelSummary } };
  };
  const attempt = (source?: Source): ReturnType<typeof read> => read(source).catch(refusal);
  const { model: fresh, fault } = await attempt(state.source);
  const model = fresh ?? (await attempt(state.good)).model;

  const policies: LoadedPolicy[] = [];
  for (const entry of state.policies.filter(({ owner }) => !owner || owner === model?.source.name)) {
    const known = model === before.model && before.policies.find(({ files }) => files === entry.files);
    const blobs = entry.files.map(({ blob }) => blob);
    const reading = async () =>
      model && { policy: await pool.run("readPolicy", { model: model.file, blobs }, options) };
    policies.push(known || { ...entry, ...(await reading().catch(refusal)) });
  }
  return { model, fault, policies };
}

/** Adds files to the list. An .alpha and a .pg make one policy if they come alone together, or share a name. */
export function withFiles(entries: PolicyEntry[], added: PolicyFile[], owner?: string): PolicyEntry[] {
  const isHere = (entry: PolicyEntry): boolean => !entry.owner || entry.owner === owner;
  const pairs = (one: PolicyFile, other: PolicyFile): boolean =>
    [one.kind, other.kind].sort().join() === "alpha,graph" &&
    (stemOf(one.name) === stemOf(other.name) || (added.length === 2 && added.includes(other)));
  return added.reduce((list, file) => {
    const touched = list.filter(
      (entry) => isHere(entry) && entry.files.some((other) => other.name === file.name || pairs(file, other)),
    );
    const partner = touched.flatMap(({ files }) => files).find((other) => pairs(file, other));
    const files = [file, ...(partner ? [partner] : [])].sort((a, b) => a.kind.localeCompare(b.kind));
    return [
      ...list.filter((entry) => !touched.includes(entry)),
      { name: files.map(({ name }) => name).join(" + "), files },
    ];
  }, entries);
}
