import { figure, type Policy, type Progress } from "#wasm";
import { loadModel } from "../model-cache.ts";
import type { ModelFile } from "../model-file.ts";

export { freshSeed } from "#wasm";

/** What a user gives a figure in place of its built-in model and policies. */
export type FigureInputs = { model?: ModelFile; target?: Policy; behavior?: Policy };

export async function computeFigure(
  { name, model, ...request }: FigureInputs & { name: string; settings: object },
  progress: Progress,
): Promise<unknown> {
  return figure(name, { ...request, model: model && (await loadModel(model)) }, progress);
}

/** Reads a model, to learn whether it can be read. */
export async function checkModel(file: ModelFile): Promise<{ warnings: string[] }> {
  return { warnings: (await loadModel(file)).warnings };
}
