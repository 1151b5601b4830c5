// What the user has made for one log. All of it is stored, and saved in its file.
import type { FitRequest, LogOptions } from "#wasm";
import type { TablePolicy } from "../../engine/operations/log.ts";
import type { ResultOf } from "../../engine/protocol.ts";
import { blob, flag, listOf, mapOf, number, object, oneOf, optional, text } from "../work/shapes.ts";

/** A log's file. `stamp` differs between any two. `sampleTarget` or `isTrial` marks one of our samples. */
export type LogSource = {
  name: string;
  blob: Blob;
  stamp: string;
  sampleTarget?: TablePolicy;
  isTrial?: boolean;
};

/** A row of the target's table, as typed. An empty window stands for everything else. */
export type Row = { window: string[]; cells: Map<string, string> };
/** `actions` are the log's when the table was last typed in. */
export type Table = { actions: string[]; rows: Row[] };

const TEST_NAMES = ["is", "oneOf", "above", "atLeast", "below", "atMost", "missing"] as const;
export type Test = (typeof TEST_NAMES)[number];
/** `values` are for "oneOf", and `value` for the other tests. */
export type Condition = { column: string; test: Test; value: string; values: string[] };
/** One action, or if `isMixed` a probability for each, as typed. */
export type Choice = { action?: string; isMixed?: boolean; cells?: Map<string, string> };
export type RuleRow = { conditions: Condition[]; choice: Choice };
export type Rules = { rows: RuleRow[]; otherwise: Choice };

const FORMS = ["rules", "table", "tilted", "column", "columns"] as const;
export type Form = (typeof FORMS)[number];

/** A policy to evaluate. What is left out is guessed from the log, and every form keeps what it was last given. */
export type Target = {
  form?: Form;
  column?: string;
  /** The column of each action. */
  columns?: Map<string, string>;
  table?: Table;
  rules?: Rules;
  /** What the logger's odds of each action are multiplied by. */
  odds?: Map<string, string>;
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
  /** By name. */
  targets: Map<string, Target>;
  /** The name of the target on view. */
  target: string;
  /** Whether the answer compares all the targets, if there are several. */
  isComparing: boolean;
  /** The comparison's estimator. If it is blank, the core chooses. */
  estimator: string;
  /** Its seed is not the resamples', so that a new one of those can't move training episodes into the held-out part. */
  split: { seed: number; share: number };
  isHeldOut: boolean;
  discount: string;
  horizon: string;
  seed: number;
  /** The number of hidden states that summarise long episodes, and that of the fitted POMDP. */
  hiddenStates: string;
  states: string;
  fit?: StoredFit;
};

export const TARGET = "Target";
export const FIRST_TARGET: Target = { moreActions: [] };

export const FIRST_LOG_WORK: Omit<LogWork, "source"> = {
  options: {},
  constant: "",
  targets: new Map([[TARGET, FIRST_TARGET]]),
  target: TARGET,
  isComparing: false,
  estimator: "",
  split: { seed: 1, share: 0.5 },
  isHeldOut: false,
  discount: "1",
  horizon: "",
  seed: 1,
  hiddenStates: "",
  states: "",
};

export const targetOf = ({ targets, target }: LogWork): Target => targets.get(target) ?? FIRST_TARGET;

/** In alphabetical order, since storage keeps no other. */
export const targetNames = ({ targets }: Pick<LogWork, "targets">): string[] =>
  [...targets.keys()].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

export const isCompared = ({ isComparing, targets }: LogWork): boolean => isComparing && targets.size > 1;

export const isSample = ({ source }: LogWork): boolean => Boolean(source.sampleTarget || source.isTrial);

const isCondition = object({ column: text, test: oneOf(...TEST_NAMES), value: text, values: listOf(text) });
const isChoice = object({ action: optional(text), isMixed: optional(flag), cells: optional(mapOf(text)) });
const isRuleRow = object({ conditions: listOf(isCondition), choice: isChoice });
const isRow = object({ window: listOf(text), cells: mapOf(text) });
const isTarget = object({
  form: oneOf(undefined, ...FORMS),
  column: optional(text),
  columns: optional(mapOf(text)),
  table: optional(object({ actions: listOf(text), rows: listOf(isRow) })),
  rules: optional(object({ rows: listOf(isRuleRow), otherwise: isChoice })),
  odds: optional(mapOf(text)),
  moreActions: listOf(text),
});
const isSampleTarget = object({ rules: listOf(object({ window: listOf(text), probabilities: object() })) });
const isFitted = object({ text, states: number, heldOut: Array.isArray, warnings: listOf(text) });

/** The core checks the options and the requests itself. */
export const isLogWork = object({
  source: object({ name: text, blob, stamp: text, sampleTarget: optional(isSampleTarget) }),
  options: object(),
  constant: text,
  targets: mapOf(isTarget),
  target: text,
  isComparing: flag,
  estimator: text,
  split: object({ seed: number, share: number }),
  isHeldOut: flag,
  discount: text,
  horizon: text,
  seed: number,
  hiddenStates: text,
  states: text,
  fit: optional(object({ request: object(), result: optional(isFitted) })),
});
