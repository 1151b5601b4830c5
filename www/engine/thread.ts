// The page's end of one worker.
import { type Core, compiledCore, coreFor, UNAVAILABLE } from "./compile.ts";
import type { FigureInputs } from "./operations/figure.ts";
import { CRASHED, EngineError, type FromWorker, LOST, type Operation, type Progress } from "./protocol.ts";
import workerUrl from "./worker.ts?worker&url";

/** How often a running job's worker is checked in case the browser has ended it. */
const WATCH_INTERVAL_MS = 1000;
const LOST_MESSAGE = "The browser ended a worker. Your input is kept: try again.";

let loader: string | undefined;

function startWorker(name: string): Worker {
  const url = new URL(workerUrl, import.meta.url);
  if (url.origin === location.origin) return new Worker(url, { type: "module", name });
  // A worker can't start from another origin, but it can import from one.
  loader ??= URL.createObjectURL(
    new Blob([`import ${JSON.stringify(url.href)};`], { type: "text/javascript" }),
  );
  return new Worker(loader, { type: "module", name });
}

type Call = { resolve(result: unknown): void; reject(error: unknown): void; onProgress?: Progress };

export class Thread {
  /** False once the worker has ended; it is never used again. */
  alive = true;
  /** The size of its WebAssembly memory, which never shrinks. */
  memoryBytes = 0;
  #worker?: Worker;
  #core?: Core;
  #call?: Call;
  readonly #name = `beliefcover-${Math.random().toString(36).slice(2)}`;
  #holdsLock = false;

  /** Runs one operation. The caller waits for it before asking for another. */
  call(operation: Operation, request: unknown, onProgress?: Progress): Promise<unknown> {
    if (!this.alive) return Promise.reject(new EngineError({ code: LOST, message: LOST_MESSAGE }));
    const watch = setInterval(() => this.#checkAlive(), WATCH_INTERVAL_MS);
    return new Promise((resolve, reject) => {
      this.#call = { resolve, reject, onProgress };
      this.#send(operation, request).catch((error) => this.end(error));
    }).finally(() => clearInterval(watch));
  }

  /** Ends the worker, the only way to interrupt WebAssembly, and fails its job with `reason`. */
  end(reason?: unknown): void {
    this.alive = false;
    this.#worker?.terminate();
    this.#call?.reject(reason);
    this.#call = undefined;
  }

  async #send(operation: Operation, request: unknown): Promise<void> {
    const builtIn = operation === "computeFigure" && !(request as FigureInputs).model;
    const wanted = builtIn || operation === "freshSeed" ? "figures" : "whole";
    if (!this.#worker || (wanted === "whole" && this.#core !== wanted)) {
      this.#worker?.terminate();
      this.#holdsLock = false;
      this.#core = coreFor(wanted);
      const compiling = compiledCore(this.#core);
      compiling.catch(() => {});
      this.#worker = startWorker(this.#name);
      this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#receive(data);
      this.#worker.onerror = (event) => {
        event.preventDefault();
        const [code, message] = event.message
          ? [CRASHED, `A worker failed (${event.message}). Your input is kept: try again.`]
          : [
              UNAVAILABLE,
              "A worker could not be started. Check the connection, and that the page's policy allows workers.",
            ];
        this.end(new EngineError({ code, message }));
      };
      this.#worker.postMessage({ module: await compiling });
    }
    this.#worker.postMessage({ operation, request });
  }

  #receive(message: FromWorker): void {
    const call = this.#call;
    if (message.kind === "alive") this.#holdsLock = true;
    else if (message.kind === "progress") call?.onProgress?.(message.fraction);
    else {
      this.#call = undefined;
      this.memoryBytes = message.memoryBytes;
      if (message.kind === "result") call?.resolve(message.result);
      else {
        if (message.fault.code === CRASHED) this.end();
        call?.reject(new EngineError(message.fault));
      }
    }
  }

  /** A killed worker sends no event, but the browser releases the lock that it holds while it lives. */
  async #checkAlive(): Promise<void> {
    if (!this.#holdsLock) return;
    const { held = [] } = await navigator.locks.query();
    if (held.some(({ name }) => name === this.#name)) return;
    this.end(new EngineError({ code: LOST, message: LOST_MESSAGE }));
  }
}
