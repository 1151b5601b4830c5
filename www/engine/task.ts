// The state of a job that the page runs again whenever its inputs change: its progress, and its result or its error.
import { Latest } from "./latest.ts";
import type { Progress } from "./protocol.ts";

/** The least time between two reports of progress, each of which costs the page a frame. */
const PROGRESS_MS = 150;

export type Run<T> = {
  signal: AbortSignal;
  onProgress: Progress;
  /** Gives an unfinished result, to be shown while the work goes on. */
  show(result: T): void;
};
export type Work<T> = (run: Run<T>) => Promise<T>;

export class Task<T> {
  status: "idle" | "busy" | "ready" | "stopped" | "failed" = "idle";
  /** The fraction done, if the work reports it. */
  progress?: number;
  /** The last result. It stays while newer work runs, so that the page doesn't jump. */
  result?: T;
  error?: unknown;
  #repeat?: () => void;
  readonly #latest = new Latest();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Replaces any running work. `onResult` is called only if no newer work has been asked for. */
  run(work: Work<T>, onResult?: (result: T) => void): void {
    this.#repeat = () => this.run(work, onResult);
    this.#become("busy");
    this.#latest.run(async (signal) => {
      this.progress = undefined;
      try {
        const result = await work(this.#runOf(signal));
        if (signal.aborted) return;
        // A superseded result is still newer than the one on view, so a dragged slider redraws as it goes.
        this.result = result;
        if (this.#latest.superseded) return this.#onChange();
        this.#become("ready");
        onResult?.(result);
      } catch (error) {
        if (!signal.aborted && !this.#latest.superseded) this.fail(error);
      }
    });
  }

  /** Repeats the last work. */
  runAgain(): void {
    this.#repeat?.();
  }

  stop(): void {
    if (this.status === "busy") this.#interrupt("stopped");
  }

  fail(error: unknown): void {
    this.#interrupt("failed", error);
  }

  /** Ends any work, and forgets the result. */
  clear(): void {
    this.result = undefined;
    this.#interrupt("idle");
  }

  /** Whether the last result stays on view after newer work has stopped or failed. */
  protected outlivesInterruption(_result: T): boolean {
    return false;
  }

  #interrupt(status: this["status"], error?: unknown): void {
    this.#latest.cancel();
    if (this.result !== undefined && !this.outlivesInterruption(this.result)) this.result = undefined;
    this.#become(status, error);
  }

  #become(status: this["status"], error?: unknown): void {
    Object.assign(this, { status, error });
    this.#onChange();
  }

  #runOf(signal: AbortSignal): Run<T> {
    let due = 0;
    return {
      signal,
      onProgress: (fraction) => {
        if (signal.aborted) return;
        this.progress = fraction;
        if (performance.now() < due) return;
        due = performance.now() + PROGRESS_MS;
        this.#onChange();
      },
      show: (result) => {
        if (signal.aborted) return;
        this.result = result;
        this.#onChange();
        this.#latest.giveWay();
      },
    };
  }
}
