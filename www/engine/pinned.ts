// One worker that keeps something large, such as a log, between jobs.
import { Pool, type RunOptions } from "./pool.ts";
import type { Operation, Progress, RequestOf, ResultOf } from "./protocol.ts";
import type { Thread } from "./thread.ts";

/**
 * Runs jobs in order, in a worker that has first run an opening operation. If the worker traps, or is ended to
 * cancel a job, the next job opens again in a new one, so the opening request should hold a Blob, not its bytes.
 */
export class PinnedWorker extends Pool {
  #opening?: { operation: Operation; request: unknown };
  #opened?: Thread;
  #current?: Thread;

  private constructor() {
    super(1);
  }

  /** Opens in a new worker, so that a failure leaves any earlier PinnedWorker as it was. Close that one yourself. */
  static async open<K extends Operation>(
    operation: K,
    request: RequestOf<K>,
    options?: RunOptions,
  ): Promise<{ worker: PinnedWorker; result: ResultOf<K> }> {
    const worker = new PinnedWorker();
    try {
      const result = await worker.run(operation, request, options);
      worker.#opening = { operation, request };
      worker.#opened = worker.#current;
      return { worker, result };
    } catch (error) {
      worker.close();
      throw error;
    }
  }

  protected override async prepare(thread: Thread, onProgress?: Progress): Promise<void> {
    this.#current = thread;
    if (!this.#opening || this.#opened === thread) return;
    await thread.call(this.#opening.operation, this.#opening.request, onProgress);
    this.#opened = thread;
  }

  protected override isLarge(): boolean {
    return false;
  }
}
