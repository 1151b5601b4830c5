// Keeps a figure's data in step with its settings.
import type { AnyValues } from "../controls/settings.ts";
import { Latest } from "../engine/latest.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import { pool } from "../engine/pool.ts";
import type { Progress } from "../engine/protocol.ts";
import type { Figure, Job } from "./figure.ts";

/** The least time between two drawings of the progress bar, each of which costs a frame. */
const PROGRESS_MS = 150;

type Request = { settings: AnyValues; inputs: FigureInputs };

/** Data, with the request that it answers, so that the two are never drawn apart. */
export type Result = Request & { data: unknown; partial: boolean };

export class Computation {
  status: "busy" | "ready" | "stopped" | "failed" = "busy";
  /** The fraction done, if the job reports it. */
  progress?: number;
  /** The last result. It outlives a failure. */
  result?: Result;
  error?: unknown;
  readonly #latest = new Latest();
  readonly #name: string;
  readonly #figure: Figure;
  readonly #onChange: () => void;

  constructor(name: string, figure: Figure, onChange: () => void) {
    this.#name = name;
    this.#figure = figure;
    this.#onChange = onChange;
  }

  start(request: Request): void {
    this.status = "busy";
    this.#onChange();
    this.#latest.run(async (signal) => {
      this.progress = undefined;
      try {
        const data = await this.#figure.compute(this.#job(request, signal));
        if (signal.aborted) return;
        this.result = { ...request, data, partial: false };
        if (!this.#latest.superseded) this.status = "ready";
        this.#onChange();
      } catch (error) {
        if (!signal.aborted && !this.#latest.superseded) this.fail(error);
      }
    });
  }

  fail(error: unknown): void {
    // This also ends the other calls of a stream.
    this.#latest.cancel();
    this.status = "failed";
    this.error = error;
    this.#onChange();
  }

  stop(): void {
    if (this.status !== "busy") return;
    this.#latest.cancel();
    this.status = "stopped";
    this.#onChange();
  }

  #job(request: Request, signal: AbortSignal): Job<AnyValues> {
    let due = 0;
    const report: Progress = (fraction) => {
      if (signal.aborted) return;
      this.progress = fraction;
      if (performance.now() < due) return;
      due = performance.now() + PROGRESS_MS;
      this.#onChange();
    };
    const run = <T>(settings: object, name: string, onProgress?: Progress): Promise<T> =>
      pool.run("computeFigure", { name, settings, ...request.inputs }, { signal, onProgress }) as Promise<T>;
    let streaming = false;

    return {
      ...request,
      signal,
      call: (settings = request.settings, name = this.#name) =>
        run(settings, name, streaming ? undefined : report),
      show: (data) => {
        if (signal.aborted) return;
        this.result = { ...request, data, partial: true };
        this.#onChange();
      },
      stream: async <Part>(
        requests: object[],
        onResult?: (parts: (Part | undefined)[]) => unknown,
        name = this.#name,
      ) => {
        const parts: (Part | undefined)[] = requests.map(() => undefined);
        let [next, done] = [0, 0];
        // One request for each worker at a time, so that other figures get their turn in the queue.
        const lane = async (): Promise<void> => {
          while (next < requests.length) {
            const place = next++;
            parts[place] = await run<Part>(requests[place], name);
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
}
