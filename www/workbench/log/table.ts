// The target as a table that is typed into: where it starts, what is wrong with it, and the policy that it makes.

import type { Rule } from "#wasm";
import { count } from "../../charts/format.ts";
import type { LogSummary, TablePolicy } from "../../engine/operations/log.ts";
import { parseNumber } from "./numbers.ts";
import type { LogWork, Row, Target } from "./work.ts";

/** All that a table is made from. */
type Subject = { piece: LogWork; target: Target; log: LogSummary };

/** How far from 1 a row may sum, as the core allows. */
export const SUM_TOLERANCE = 1e-5;

/** The rows in use, and how they fit the log. */
export type TableState = {
  rows: Row[];
  /** The log's actions, those that the user added, and then `strays`. */
  actions: string[];
  /** Actions that the table gives some probability, and that the log no longer has. */
  strays: string[];
  /** The one action that left the log when one other came, as when a misspelling is corrected. */
  renamed?: [from: string, to: string];
  /** What is wrong with each row, if anything. */
  faults: (string | undefined)[];
  /** The listed observations that no row is for, and how many there are in all. */
  uncovered: { names: string[]; total: number };
};

export const nameOfRow = ({ window }: Row): string => window.join(", ") || "anything else";

/** A blank cell is 0. */
export const probabilitiesOf = ({ cells }: Row, actions: string[]): number[] =>
  actions.map((action) => parseNumber(cells.get(action)?.trim() || "0"));

export const sumOf = (row: Row, actions: string[]): number =>
  probabilitiesOf(row, actions).reduce((a, b) => a + b, 0);

const cellText = (probability: number): string => String(Number(probability.toPrecision(15)));

export const rescaled = (row: Row, actions: string[]): Row => {
  const sum = sumOf(row, actions);
  const shares = probabilitiesOf(row, actions).map((probability) =>
    Number((probability / sum).toPrecision(7)),
  );
  return { ...row, cells: new Map(actions.map((action, i) => [action, String(shares[i])])) };
};

/** Gives one action's probability to another, in every row, and in the windows too. */
export const withActionMoved = (rows: Row[], from: string, to: string): Row[] =>
  rows.map((row) => {
    const cells = new Map(row.cells);
    const [moved, there] = probabilitiesOf(row, [from, to]);
    if (moved !== 0)
      cells.set(
        to,
        there === 0 || Number.isNaN(moved) ? (cells.get(from) as string) : cellText(moved + there),
      );
    else if (cells.has(from) && !cells.has(to)) cells.set(to, cells.get(from) as string);
    cells.delete(from);
    return { window: row.window.map((name, i) => (i % 2 && name === from ? to : name)), cells };
  });

/** A sample's own target, or the target's column as a table, or else what the logger did. */
function firstRows({ piece, log }: Subject): Row[] {
  const row = ({ window, probabilities }: Rule): Row => {
    const pairs = Array.isArray(probabilities)
      ? probabilities.map((probability, i): [string, number] => [log.actions[i], probability])
      : Object.entries(probabilities);
    return { window, cells: new Map(pairs.map(([action, probability]) => [action, cellText(probability)])) };
  };
  return (piece.source.sampleTarget ?? log.tabulated ?? log.logged)?.rules.map(row) ?? [];
}

function faultsOf(rows: Row[], actions: string[], { log }: Subject): (string | undefined)[] {
  const observations = log.observations.length === log.observationCount && new Set(log.observations);
  const windows = new Set<string>();
  return rows.map((row) => {
    const isRepeat = windows.has(JSON.stringify(row.window));
    windows.add(JSON.stringify(row.window));
    const unknown = row.window.findIndex((name, i) =>
      i % 2 ? !actions.includes(name) : observations && !observations.has(name),
    );
    if (unknown >= 0)
      return `the log has no ${unknown % 2 ? "action" : "observation"} “${row.window[unknown]}”. Correct it, or remove the row.`;
    const unreadable = probabilitiesOf(row, actions).findIndex(
      (probability) => !(probability >= 0 && probability <= 1),
    );
    if (unreadable >= 0)
      return `“${row.cells.get(actions[unreadable])}” is not a probability. Type a number from 0 to 1.`;
    const sum = sumOf(row, actions);
    if (Math.abs(sum - 1) > SUM_TOLERANCE)
      return `the probabilities sum to ${Number(sum.toPrecision(6))}. Make them sum to 1.`;
    return isRepeat ? "an earlier row is for the same case. Remove one of them." : undefined;
  });
}

/** An observation that only longer rows end in is left to the core, which counts the log's rows that match none. */
function uncoveredBy(rows: Row[], { log }: Subject): TableState["uncovered"] {
  if (rows.some(({ window }) => window.length === 0)) return { names: [], total: 0 };
  const covered = new Set(rows.map(({ window }) => window.at(-1)));
  const names = log.observations.filter((name) => !covered.has(name));
  return { names, total: Math.max(names.length, log.observationCount - covered.size) };
}

export function tableOf(subject: Subject): TableState {
  const { log, target } = subject;
  const known = [...new Set([...log.actions, ...target.moreActions])];
  const { table = { actions: log.actions, rows: firstRows(subject) } } = target;
  const gone = table.actions.filter((action) => !known.includes(action));
  const come = log.actions.filter(
    (action) => !table.actions.includes(action) && !target.moreActions.includes(action),
  );
  const renamed: TableState["renamed"] =
    gone.length === 1 && come.length === 1 ? [gone[0], come[0]] : undefined;
  const rows = renamed ? withActionMoved(table.rows, ...renamed) : table.rows;

  const others = new Set(
    rows.flatMap(({ cells }) => [...cells.keys()].filter((action) => !known.includes(action))),
  );
  const strays = [...others].filter((action) => rows.some((row) => sumOf(row, [action]) !== 0));
  const actions = [...known, ...strays];
  return {
    rows,
    actions,
    strays,
    renamed,
    faults: faultsOf(rows, actions, subject),
    uncovered: uncoveredBy(rows, subject),
  };
}

/** Holds the rows on view and nothing else: it has a default only if the user has added that row. */
export function tablePolicy({ rows, actions, strays, faults, uncovered }: TableState): TablePolicy {
  if (strays.length > 0)
    throw new Error(
      `The target’s table takes the action “${strays[0]}”, which the log doesn’t have. Say beside the table what it should be.`,
    );
  const faulty = faults.findIndex(Boolean);
  if (faulty >= 0) throw new Error(`In the target’s row for “${nameOfRow(rows[faulty])}”, ${faults[faulty]}`);
  if (uncovered.total > 0)
    throw new Error(
      `The target’s table has no row for ${count(uncovered.total, "observation")} of the log. Add those rows, or one row for anything else.`,
    );
  const named = (row: Row): Record<string, number> =>
    Object.fromEntries(probabilitiesOf(row, actions).map((probability, i) => [actions[i], probability]));
  const rest = rows.find(({ window }) => window.length === 0);
  const rules = rows
    .filter((row) => row !== rest)
    .map((row) => ({ window: row.window, probabilities: named(row) }));
  return { kind: "table", rules, ...(rest && { otherwise: named(rest) }) };
}
