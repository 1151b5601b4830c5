// The messages between the page and a worker.
import type { Question } from "#wasm";
import type * as operations from "./operations/index.ts";

export type { Progress } from "#wasm";

type Operations = typeof operations;
export type Operation = keyof Operations;
export type RequestOf<K extends Operation> = Parameters<Operations[K]>[0];
export type ResultOf<K extends Operation> = Awaited<ReturnType<Operations[K]>>;

export type ToWorker = { module: WebAssembly.Module } | { operation: Operation; request: unknown };

/** An error's fields, which cloning an Error would lose. */
export type Fault = { message: string; code: string; line?: number; question?: Question };

export type FromWorker =
  | { kind: "alive" }
  | { kind: "progress"; fraction: number }
  | { kind: "result"; result: unknown; memoryBytes: number }
  | { kind: "fault"; fault: Fault; memoryBytes: number };

/** The code of a fault after which the worker cannot be trusted. */
export const CRASHED = "crashed";
/** The code of a job whose worker was ended from outside. Such a job is run once more. */
export const LOST = "lost";
/** The code of the error that says that this browser, or this page's policy, cannot run the core. */
export const UNAVAILABLE = "unavailable";

/** A job's failure: the core's own error, with its `code` and `line`, or the loss of a worker. */
export class EngineError extends Error {
  readonly code: string;
  readonly line?: number;
  readonly question?: Question;

  constructor({ message, code, line, question }: Fault) {
    super(message);
    this.code = code;
    this.line = line;
    this.question = question;
  }
}

/** Whether the core asks which of several readings of a file is meant. */
export const isQuestion = (error: unknown): error is EngineError & { question: Question } =>
  error instanceof EngineError && error.question !== undefined;

/** Whether running the job again may help. The core's own refusals depend only on the input, and would recur. */
export const isTransient = (error: unknown): boolean =>
  error instanceof EngineError && [CRASHED, LOST, UNAVAILABLE].includes(error.code);

/** An error as a sentence for the reader. The core's own messages start with their line. */
export const explain = (error: unknown): string => (error instanceof Error ? error.message : String(error));
