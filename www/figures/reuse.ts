// Keeps the last result of a costly call, so that dragging a setting which it ignores doesn't repeat it.
import type { Job } from "../element/figure.ts";

const lastResults = new Map<string, { source: unknown[]; data: unknown }>();

/** Calls the core's function of this name, unless only the `ignored` settings have changed since the last call. */
export async function reuse<Data>(job: Job<object>, name: string, ignored: string[]): Promise<Data> {
  const { settings, inputs } = job;
  const text = JSON.stringify(settings, (key, value) =>
    [...ignored, "rough"].includes(key) ? undefined : value,
  );
  const source = [text, inputs.model, inputs.target, inputs.behavior];
  const last = lastResults.get(name);
  if (last?.source.every((each, i) => each === source[i])) return last.data as Data;
  const data = await job.call<Data>(settings, name);
  if (!("rough" in settings)) lastResults.set(name, { source, data });
  return data;
}
