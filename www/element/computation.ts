// A figure's task: it gives the figure's `compute` its calls to the core, and pairs the data with its request.
import type { AnyValues } from "../controls/settings.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import { pool } from "../engine/pool.ts";
import type { Progress } from "../engine/protocol.ts";
import { type Run, Task } from "../engine/task.ts";
import type { Figure, Job, Names } from "./figure.ts";

/** After a rough result, a slider gets this long to move again before the full work starts. */
const SETTLE_MS = 120;

export type Request = {
  settings: AnyValues;
  inputs: FigureInputs;
  /** The names of the user's model and policies. */
  names: Names;
  shows(panel: string): boolean;
  /** The panels that the job asked about while they were out of view, and so may have no data for. */
  omitted: Set<string>;
  /** Whether to draw a rough result first. */
  rough: boolean;
};

/** Data, with the request that it answers, so that the two are never drawn apart. */
export type Result = Request & { data: unknown; partial: boolean };

function jobOf(figureName: string, request: Request, run: Run<Result>): Job<AnyValues> {
  const { signal, onProgress: report } = run;
  const compute = <T>(settings: object, name: string, onProgress?: Progress): Promise<T> =>
    pool.run("computeFigure", { name, settings, ...request.inputs }, { signal, onProgress }) as Promise<T>;
  let streaming = false;

  return {
    ...request,
    signal,
    call: (settings = request.settings, name = figureName) =>
      compute(settings, name, streaming ? undefined : report),
    show: (data) => run.show({ ...request, data, partial: true }),
    stream: async <Part>(
      requests: object[],
      onResult?: (parts: (Part | undefined)[]) => unknown,
      name = figureName,
    ) => {
      const parts: (Part | undefined)[] = requests.map(() => undefined);
      let [next, done] = [0, 0];
      // One request for each worker at a time, so that other figures get their turn in the queue.
      const lane = async (): Promise<void> => {
        while (next < requests.length) {
          const index = next++;
          parts[index] = await compute<Part>(requests[index], name);
          report(++done / requests.length);
          await onResult?.([...parts]);
        }
      };
      streaming = true;
      await Promise.all(Array.from({ length: pool.size }, lane));
      streaming = false;
      return parts as Part[];
    },
  };
}

export class Computation extends Task<Result> {
  #inputs: FigureInputs = {};
  readonly #name: string;
  readonly #figure: Figure;

  constructor(name: string, figure: Figure, onChange: () => void) {
    super(onChange);
    this.status = "busy";
    this.#name = name;
    this.#figure = figure;
  }

  start(request: Request): void {
    this.#inputs = request.inputs;
    this.run(async (run) => {
      const compute = (settings: AnyValues) =>
        this.#figure.compute(jobOf(this.#name, { ...request, settings }, run));
      if (request.rough) {
        run.show({ ...request, data: await compute({ ...request.settings, rough: true }), partial: true });
        await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      }
      return { ...request, data: await compute(request.settings), partial: false };
    });
  }

  /** A drawing of earlier settings stays. One of another model or policy would be taken for the present one's. */
  protected override outlivesInterruption({ inputs }: Result): boolean {
    return (["model", "target", "behavior"] as const).every((key) => inputs[key] === this.#inputs[key]);
  }
}
