// A worker: one instance of the core, running one operation at a time.
import init from "#wasm";
import * as operations from "./operations/index.ts";
import { CRASHED, type Fault, type FromWorker, type Progress, type ToWorker } from "./protocol.ts";

const PROGRESS_INTERVAL_MS = 50;

let instance: Promise<{ memory: WebAssembly.Memory }>;

const send = (message: FromWorker): void => postMessage(message);

function throttledProgress(): Progress {
  let last = performance.now();
  return (fraction) => {
    if (performance.now() - last < PROGRESS_INTERVAL_MS) return;
    last = performance.now();
    send({ kind: "progress", fraction });
  };
}

function faultOf(error: unknown): Fault {
  const { message = String(error), code, line, question } = Object(error) as Partial<Fault>;
  if (typeof code === "string") return { message, code, line: line ?? undefined, question };
  // The core's refusals have codes. Anything else, such as a trap, may have left its memory damaged.
  return {
    code: CRASHED,
    message: `The computation stopped unexpectedly (${message}), perhaps for lack of memory. Your input is kept: try again, or try smaller settings.`,
  };
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    instance = init({ module_or_path: data.module });
    return;
  }
  let memory: WebAssembly.Memory | undefined;
  try {
    memory = (await instance).memory;
    // biome-ignore lint/performance/noDynamicNamespaceImportAccess: the worker offers every operation
    const operation = operations[data.operation] as (request: unknown, progress: Progress) => unknown;
    const result = await operation(data.request, throttledProgress());
    send({ kind: "result", result, memoryBytes: memory.buffer.byteLength });
  } catch (error) {
    send({ kind: "fault", fault: faultOf(error), memoryBytes: memory?.buffer.byteLength ?? 0 });
  }
};

// The lock is held while the worker lives, so that the page can tell a dead worker from a busy one. Insecure and sandboxed pages have no locks.
navigator.locks
  ?.request(self.name, () => {
    send({ kind: "alive" });
    return new Promise(() => {});
  })
  .catch(() => {});
