// In a worker: the models that it has read.
import { type Model, readModel } from "#wasm";
import { bytesOf } from "./blobs.ts";
import type { ModelFile } from "./model-file.ts";

const KEPT = 3;
const models = new Map<string, Model>();

/** The model in a file. The cache owns it: don't free it, or keep it past the operation. */
export async function loadModel({ id, blob }: ModelFile): Promise<Model> {
  const model = models.get(id) ?? readModel(await bytesOf(blob));
  models.delete(id);
  models.set(id, model);
  for (const [oldId, old] of [...models].slice(0, -KEPT)) {
    old.free();
    models.delete(oldId);
  }
  return model;
}
