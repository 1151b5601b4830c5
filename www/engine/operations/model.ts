// The model workbench's work.
import * as core from "#wasm";
import { bytesOf } from "../blobs.ts";
import { loadModel } from "../model-cache.ts";
import type { ModelFile } from "../model-file.ts";

type On<T> = T & { model: ModelFile };

/** A file to hand over, and what its format could not hold. */
export type Export = { blob: Blob; warnings: string[] };

const exported = ({ text, warnings }: core.Written): Export => ({ blob: new Blob([text]), warnings });

export const inspectFile = async (blob: Blob): Promise<core.FileInspection> =>
  core.inspectFile(await bytesOf(blob));

/** A built-in model as a .pomdp file, or as JSON if that would lose something; and its target. */
export function presetFiles(request: core.PresetRequest): { extension: string; model: Blob; target: Blob } {
  const { model, target } = core.preset(request);
  const plain = core.writeModel(model, { format: "pomdp" });
  const isWhole = plain.warnings.length === 0;
  const files = {
    extension: isWhole ? "pomdp" : "json",
    model: exported(isWhole ? plain : core.writeModel(model)).blob,
    target: exported(core.writePolicy(model, target)).blob,
  };
  model.free();
  return files;
}

export async function modelView(
  { name, model, ...request }: On<{ name: string; settings: object; target?: core.Policy }>,
  progress: core.Progress,
): Promise<unknown> {
  return core.modelView(name, { ...request, model: await loadModel(model) }, progress);
}

export async function readPolicy({ model, blobs }: On<{ blobs: Blob[] }>): Promise<core.Policy> {
  const sources = await Promise.all(blobs.map(bytesOf));
  return core.readPolicy(await loadModel(model), sources);
}

export type Bounds = Omit<core.Solution, "policy">;

export async function solve(
  { model: file, ...request }: On<core.SolveRequest>,
  progress: core.Progress,
): Promise<{ bounds: Bounds; policy: Blob }> {
  const model = await loadModel(file);
  const { policy, ...bounds } = core.solve(model, request, progress);
  return { bounds, policy: exported(core.writePolicy(model, policy)).blob };
}

export const policyValue = async ({ model, ...request }: On<core.ValueRequest>, progress: core.Progress) =>
  core.value(await loadModel(model), request, progress);

export const exportModel = async ({ model, ...request }: On<core.WriteModelRequest>) =>
  exported(core.writeModel(await loadModel(model), request));

export const exportPolicy = async ({
  model,
  policy,
  ...request
}: On<core.WritePolicyRequest & { policy: core.Policy }>) =>
  exported(core.writePolicy(await loadModel(model), policy, request));

export const exportLog = async (
  { model, target, ...settings }: On<core.SimulateRequest & { target: core.Policy }>,
  progress: core.Progress,
) => exported((await modelView({ name: "log", model, target, settings }, progress)) as core.Written);
