// Keeps only the newest of a stream of requests, such as a slider's.

/** A running task this young is left to finish, so that a dragged slider redraws as it goes. */
const PATIENCE_MS = 100;

type Task = (signal: AbortSignal) => Promise<void>;

/** Runs one task at a time, in order. A task must handle its own errors, and show nothing once aborted. */
export class Latest {
  #running?: { controller: AbortController; started: number };
  #waiting?: Task;
  #timer?: ReturnType<typeof setTimeout>;

  /** Whether a newer task is waiting for the running one. */
  get superseded(): boolean {
    return this.#waiting !== undefined;
  }

  run(task: Task): void {
    this.#waiting = task;
    clearTimeout(this.#timer);
    const patience = this.#running ? this.#running.started + PATIENCE_MS - performance.now() : 0;
    if (patience > 0) this.#timer = setTimeout(() => this.#advance(), patience);
    else this.#advance();
  }

  /** The running task has drawn something, so a newer one need not wait for it. */
  giveWay(): void {
    if (this.#running) this.#running.started = -Infinity;
    if (this.#waiting) this.#advance();
  }

  cancel(): void {
    this.#waiting = undefined;
    this.#advance();
  }

  #advance(): void {
    clearTimeout(this.#timer);
    this.#running?.controller.abort();
    this.#running = undefined;
    const task = this.#waiting;
    this.#waiting = undefined;
    if (!task) return;
    const running = { controller: new AbortController(), started: performance.now() };
    this.#running = running;
    void task(running.controller.signal).finally(() => this.#running === running && this.#advance());
  }
}
