// What the user has said about a log, and the requests that follow from it.
import type { EvaluateRequest, FitRequest, LogOptions, LogPreview, Policy, Rule } from "#wasm";
import type { LogSummary, TablePolicy } from "../../engine/operations/log.ts";

/** Of `Source` and `Inputs`, which are kept across a reload. Raise it when either changes shape. */
export const VERSION = 1;

/** `sampleTarget` marks one of our samples. */
export type Source = { name: string; blob: Blob; sampleTarget?: TablePolicy };

/** A line of the target's table, as typed. An empty window stands for everything else. */
export type Row = { window: string[]; cells: Map<string, string> };

export type Form = "column" | "columns" | "table";

/** Fields hold text as it was typed, so that a half-typed number survives a reload. What is left out is guessed. */
export type Inputs = {
  options: LogOptions;
  form?: Form;
  column?: string;
  /** The column of each action. */
  columns?: Map<string, string>;
  /** `actions` are the logged ones that it was typed for. It waits, unused, while the log has others. */
  table?: { actions: string[]; rows: Row[] };
  /** Actions that the target takes and the log doesn't. */
  moreActions: string[];
  discount: string;
  horizon: string;
  /** The behaviour probability of every row. */
  constant: string;
  estimateBehavior: boolean;
  seed: number;
  states: string;
  /** The fit that was last asked for. */
  fit?: FitRequest;
};

export const FIRST_INPUTS: Inputs = {
  options: {},
  moreActions: [],
  discount: "1",
  horizon: "",
  constant: "",
  estimateBehavior: false,
  seed: 1,
  states: "",
};

/** All that a request is made from. */
export type Subject = { source: Source; preview: LogPreview; log: LogSummary; inputs: Inputs };

/** Reads 0.25, 0,25, 25% and 1/4. NaN for anything else. */
export function parseNumber(text: string): number {
  const [, number, percent, divisor = "1"] =
    text.replace(",", ".").match(/^\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*(?:(%)|\/\s*(\d+))?\s*$/i) ?? [];
  return Number(number) / Number(divisor) / (percent ? 100 : 1);
}

export const actionsOf = ({ log, inputs }: Subject): string[] => [
  ...new Set([...log.actions, ...inputs.moreActions]),
];

export const hasProbabilities = ({ columns }: LogPreview): boolean =>
  Boolean(columns.behaviorProbability ?? columns.behaviorLogProbability);

export function formOf(subject: Subject): Form {
  const { source, preview, log, inputs } = subject;
  if (inputs.form && (inputs.form === "table" || log.columns.length > 0)) return inputs.form;
  if (source.sampleTarget || log.tabulated) return "table";
  if (guessedColumns(subject).size === log.actions.length) return "columns";
  return preview.columns.targetProbability ? "column" : "table";
}

export function columnOf({ preview, log, inputs }: Subject): string {
  return (
    [inputs.column, preview.columns.targetProbability].find((name) => name && log.columns.includes(name)) ??
    ""
  );
}

/** Columns whose names end in an action's, such as target_wait or pi(wait). */
function guessedColumns({ log }: Subject): Map<string, string> {
  const named = (action: string): string[] =>
    log.columns.filter((name) => {
      const stem = name.toLowerCase().replace(/[)\]]$/, "");
      return (
        stem.endsWith(action.toLowerCase()) &&
        /^(target|pi|eval|new)(.*[^a-z\d])?$/.test(stem.slice(0, -action.length))
      );
    });
  return new Map(
    log.actions.flatMap((action) =>
      named(action)
        .slice(0, 1)
        .map((name) => [action, name]),
    ),
  );
}

export const columnsOf = (subject: Subject): Map<string, string> =>
  new Map(
    [...(subject.inputs.columns ?? guessedColumns(subject))].filter(
      ([action, name]) => subject.log.columns.includes(name) && actionsOf(subject).includes(action),
    ),
  );

/** Whether the table that was typed is meant for this log. */
export const isTyped = ({ log, inputs }: Subject): boolean =>
  JSON.stringify(inputs.table?.actions) === JSON.stringify(log.actions);

export const isStillTheLogger = (subject: Subject): boolean =>
  formOf(subject) === "table" &&
  !isTyped(subject) &&
  !subject.source.sampleTarget &&
  !subject.log.tabulated &&
  !!subject.log.logged;

export function rowsOf(subject: Subject): Row[] {
  const { source, log, inputs } = subject;
  if (inputs.table && isTyped(subject)) return inputs.table.rows;
  const start = source.sampleTarget ?? log.tabulated ?? log.logged;
  if (!start) return [];
  const row = ({ window, probabilities }: Rule): Row => {
    const pairs = Array.isArray(probabilities)
      ? probabilities.map((chance, i): [string, number] => [log.actions[i], chance])
      : Object.entries(probabilities);
    return {
      window,
      cells: new Map(pairs.map(([action, chance]) => [action, String(Number(chance.toPrecision(15)))])),
    };
  };
  const needsRest = start.otherwise && start.rules.length < log.observationCount;
  return [
    ...start.rules,
    ...(needsRest && start.otherwise ? [{ window: [], probabilities: start.otherwise }] : []),
  ].map(row);
}

/** A blank cell is 0. */
export const chancesOf = ({ cells }: Row, actions: string[]): number[] =>
  actions.map((action) => parseNumber(cells.get(action)?.trim() || "0"));

export const nameOfRow = ({ window }: Row): string => window.join(", ") || "anything else";

/** What is wrong with a row of the table, if anything. */
export function faultOf(row: Row, rows: Row[], subject: Subject): string | undefined {
  const [{ log }, actions] = [subject, actionsOf(subject)];
  const chances = chancesOf(row, actions);
  const knowsAll = log.observations.length === log.observationCount;
  const stray = row.window.findIndex((name, i) =>
    i % 2 ? !actions.includes(name) : knowsAll && !log.observations.includes(name),
  );
  if (stray >= 0)
    return `the log has no ${stray % 2 ? "action" : "observation"} “${row.window[stray]}”. Correct it, or remove the row.`;
  const unreadable = chances.findIndex((chance) => !(chance >= 0 && chance <= 1));
  if (unreadable >= 0)
    return `“${row.cells.get(actions[unreadable])}” is not a probability. Type a number from 0 to 1.`;
  const sum = chances.reduce((a, b) => a + b);
  if (Math.abs(sum - 1) > 1e-5)
    return `the probabilities sum to ${Number(sum.toPrecision(6))}. Make them sum to 1.`;
  const first = rows.find((other) => JSON.stringify(other.window) === JSON.stringify(row.window));
  return first === row ? undefined : "an earlier row is for the same case. Remove one of them.";
}

function targetOf(subject: Subject): Policy {
  const form = formOf(subject);
  if (form === "column") {
    if (!columnOf(subject))
      throw new Error("Choose the column that holds the target’s probability of the logged action.");
    return { kind: "column", name: columnOf(subject) };
  }
  if (form === "columns") {
    if (columnsOf(subject).size === 0)
      throw new Error("Choose the column of each action that the target takes.");
    return { kind: "columns", names: Object.fromEntries(columnsOf(subject)) };
  }
  const [rows, actions] = [rowsOf(subject), actionsOf(subject)];
  for (const row of rows) {
    const fault = faultOf(row, rows, subject);
    if (fault) throw new Error(`In the target’s row for “${nameOfRow(row)}”, ${fault}`);
  }
  const named = (row: Row): Record<string, number> =>
    Object.fromEntries(chancesOf(row, actions).map((chance, i) => [actions[i], chance]));
  const rest = rows.find(({ window }) => window.length === 0);
  const rules = rows
    .filter((row) => row !== rest)
    .map((row) => ({ window: row.window, probabilities: named(row) }));
  return { kind: "table", rules, otherwise: rest && named(rest) };
}

/** A whole number, or nothing for a blank field. */
function parseCount(text: string, what: string): number | undefined {
  if (!text.trim()) return undefined;
  if (!/^\s*0*[1-9]\d{0,8}\s*$/.test(text))
    throw new Error(`${what} is “${text}”. Type a whole number from 1, or leave it blank.`);
  return Number(text);
}

/** Throws a sentence for the user if something typed is amiss. */
export function requestOf(subject: Subject): EvaluateRequest {
  const { inputs, preview } = subject;
  const discount = parseNumber(inputs.discount);
  if (!(discount >= 0 && discount <= 1))
    throw new Error(`The discount is “${inputs.discount}”. Type a number from 0 to 1.`);
  return {
    target: targetOf(subject),
    discount,
    horizon: parseCount(inputs.horizon, "The horizon"),
    estimateBehavior: inputs.estimateBehavior && !hasProbabilities(preview),
    seed: inputs.seed,
  };
}

/** Throws as `requestOf` does. The discount only labels the model, so one that can't be read is left out. */
export function fitRequestOf({ states, discount: text, seed }: Inputs): FitRequest {
  const discount = parseNumber(text);
  return {
    states: parseCount(states, "The number of hidden states"),
    discount: discount >= 0 && discount <= 1 ? discount : undefined,
    seed,
  };
}
