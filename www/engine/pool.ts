// Queues jobs for a few workers, and cancels, replaces and retires them.
import {
  EngineError,
  LOST,
  type Operation,
  type Progress,
  type RequestOf,
  type ResultOf,
} from "./protocol.ts";
import { Thread } from "./thread.ts";

/** A cancelled job gets this long to finish, since that is often quicker than starting a worker. */
const GRACE_MS = 150;
/** A worker whose memory has grown past this is ended once it has been idle for RETIRE_MS. */
const LARGE_BYTES = 128 * 2 ** 20;
const RETIRE_MS = 5000;

export type RunOptions = { signal?: AbortSignal; onProgress?: Progress };

type Job = RunOptions & {
  operation: Operation;
  request: unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
  retried?: boolean;
};

export class Pool {
  readonly size: number;
  #queue: Job[] = [];
  readonly #idle: { thread: Thread; retirement?: ReturnType<typeof setTimeout> }[] = [];
  readonly #busy = new Set<Thread>();

  constructor(size: number) {
    this.size = size;
  }

  /** Runs an operation of www/engine/operations. Aborting `signal` rejects at once, and frees the worker. */
  run<K extends Operation>(
    operation: K,
    request: RequestOf<K>,
    options: RunOptions = {},
  ): Promise<ResultOf<K>> {
    const { signal } = options;
    let cancel: () => void;
    return new Promise<unknown>((resolve, reject) => {
      const job = { ...options, operation, request, resolve, reject };
      cancel = () => {
        this.#queue = this.#queue.filter((other) => other !== job);
        reject(signal?.reason);
      };
      signal?.throwIfAborted();
      signal?.addEventListener("abort", cancel);
      this.#queue.push(job);
      this.#dispatch();
    }).finally(() => signal?.removeEventListener("abort", cancel)) as Promise<ResultOf<K>>;
  }

  /** Ends every worker, and cancels every job. The pool can still be used. */
  close(): void {
    const reason = new DOMException("The workers were closed.", "AbortError");
    for (const job of this.#queue.splice(0)) job.reject(reason);
    for (const { thread } of this.#idle.splice(0)) thread.end();
    for (const thread of this.#busy) thread.end(reason);
  }

  /** Readies a worker for a job. */
  protected async prepare(_thread: Thread, _onProgress?: Progress): Promise<void> {}

  /** Whether an idle worker is worth ending for its memory. */
  protected isLarge(thread: Thread): boolean {
    return thread.memoryBytes > LARGE_BYTES;
  }

  #dispatch(): void {
    while (this.#busy.size < this.size) {
      const job = this.#queue.shift();
      if (!job) return;
      // The worker used last is likeliest to have the model already.
      const { thread, retirement } = this.#idle.pop() ?? { thread: new Thread() };
      clearTimeout(retirement);
      this.#busy.add(thread);
      void this.#work(thread, job);
    }
  }

  async #work(thread: Thread, job: Job): Promise<void> {
    let grace: ReturnType<typeof setTimeout> | undefined;
    const interrupt = (): void => {
      grace = setTimeout(() => thread.end(job.signal?.reason), GRACE_MS);
    };
    const onProgress: Progress = (fraction) => job.signal?.aborted || job.onProgress?.(fraction);
    job.signal?.addEventListener("abort", interrupt);
    try {
      await this.prepare(thread, onProgress);
      job.resolve(await thread.call(job.operation, job.request, onProgress));
    } catch (error) {
      const lost = error instanceof EngineError && error.code === LOST;
      if (lost && !job.retried && !job.signal?.aborted) {
        job.retried = true;
        this.#queue.unshift(job);
        // Whatever ended this worker may have ended the others.
        for (const { thread: other } of this.#idle.splice(0)) other.end();
      } else job.reject(error);
    }
    clearTimeout(grace);
    job.signal?.removeEventListener("abort", interrupt);
    this.#busy.delete(thread);
    if (thread.alive) this.#makeIdle(thread);
    this.#dispatch();
  }

  #makeIdle(thread: Thread): void {
    const retire = (): void => {
      const index = this.#idle.findIndex((entry) => entry.thread === thread);
      if (index >= 0) this.#idle.splice(index, 1);
      thread.end();
    };
    this.#idle.push({ thread, retirement: this.isLarge(thread) ? setTimeout(retire, RETIRE_MS) : undefined });
  }
}

/** The workers that every figure on the page shares. */
export const pool = new Pool(Math.min(navigator.hardwareConcurrency ?? 2, 6));
