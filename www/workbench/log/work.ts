// What the user has made for one log. All of it is stored, and saved in its file.
import type { FitRequest, LogOptions } from "#wasm";
import type { TablePolicy } from "../../engine/operations/log.ts";
import type { ResultOf } from "../../engine/protocol.ts";
import { blob, flag, listOf, mapOf, number, object, oneOf, optional, text } from "../work/shapes.ts";

/** A log's file. `stamp` differs between any two, and `sampleTarget` marks one of our samples. */
export type LogSource = { name: string; blob: Blob; stamp: string; sampleTarget?: TablePolicy };

/** A row of the target's table, as typed. An empty window stands for everything else. */
export type Row = { window: string[]; cells: Map<string, string> };
/** `actions` are the log's when the table was last typed in. */
export type Table = { actions: string[]; rows: Row[] };

export type Form = "column" | "columns" | "table";

/** A policy to evaluate. What is left out is guessed from the log, and every form keeps what it was last given. */
export type Target = {
  form?: Form;
  column?: string;
  /** The column of each action. */
  columns?: Map<string, string>;
  table?: Table;
  /** Actions that the target takes and the log doesn't. */
  moreActions: string[];
};

/** A fit that was asked for. Its `result` holds only for the file and the options that `reading` names. */
export type StoredFit = { request: FitRequest; reading?: string; result?: ResultOf<"fitLog"> };

/** Fields hold text as it was typed, so that a half-typed number survives a reload. */
export type LogWork = {
  source: LogSource;
  options: LogOptions;
  /** The behaviour probability of every row, where no column holds it. */
  constant: string;
  estimateBehavior: boolean;
  /** By name. */
  targets: Map<string, Target>;
  /** The name of the target on view. */
  target: string;
  discount: string;
  horizon: string;
  seed: number;
  states: string;
  fit?: StoredFit;
};

export const TARGET = "Target";
export const FIRST_TARGET: Target = { moreActions: [] };

export const FIRST_LOG_WORK: Omit<LogWork, "source"> = {
  options: {},
  constant: "",
  estimateBehavior: false,
  targets: new Map([[TARGET, FIRST_TARGET]]),
  target: TARGET,
  discount: "1",
  horizon: "",
  seed: 1,
  states: "",
};

export const targetOf = ({ targets, target }: LogWork): Target => targets.get(target) ?? FIRST_TARGET;

const isRow = object({ window: listOf(text), cells: mapOf(text) });
const isTarget = object({
  form: oneOf(undefined, "column", "columns", "table"),
  column: optional(text),
  columns: optional(mapOf(text)),
  table: optional(object({ actions: listOf(text), rows: listOf(isRow) })),
  moreActions: listOf(text),
});
const isSampleTarget = object({ rules: listOf(object({ window: listOf(text), probabilities: object() })) });
const isFitted = object({ text, states: number, heldOut: Array.isArray, warnings: listOf(text) });

/** The core checks the options and the requests itself. */
export const isLogWork = object({
  source: object({ name: text, blob, stamp: text, sampleTarget: optional(isSampleTarget) }),
  options: object(),
  constant: text,
  estimateBehavior: flag,
  targets: mapOf(isTarget),
  target: text,
  discount: text,
  horizon: text,
  seed: number,
  states: text,
  fit: optional(object({ request: object(), result: optional(isFitted) })),
});
