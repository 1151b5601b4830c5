// The target as rules on the log's columns, or as other odds for the logger: what is wrong with it, and the policy that it makes.
import type { ColumnRule, Policy, RuleColumn } from "#wasm";
import { Incomplete } from "./incomplete.ts";
import { parseMeasurement, parseNumber } from "./numbers.ts";
import { SUM_TOLERANCE } from "./table.ts";
import type { Choice, Condition, Rules, Test } from "./work.ts";

export type RulesPolicy = Policy & { kind: "rules" };
type When = ColumnRule["when"];

export const TESTS: Record<Test, string> = {
  atLeast: "is at least",
  above: "is above",
  atMost: "is at most",
  below: "is below",
  is: "is",
  oneOf: "is one of",
  missing: "is missing",
};

export const FIRST_RULES: Rules = { rows: [], otherwise: {} };

export const testsFor = (column?: RuleColumn): Test[] =>
  column?.categories ? ["is", "oneOf", "missing"] : ["atLeast", "above", "atMost", "below", "is", "missing"];

/** A condition on another column, which keeps its test if that still applies. A threshold would not mean the same. */
export function withColumn({ test }: Partial<Condition>, column: RuleColumn): Condition {
  const tests = testsFor(column);
  return { column: column.name, test: test && tests.includes(test) ? test : tests[0], value: "", values: [] };
}

/** What a condition compares its column with. */
function operandOf({ column: name, test, value, values }: Condition, columns: RuleColumn[]): unknown {
  const column = columns.find((other) => other.name === name);
  if (!column)
    throw new Error(`the log has no covariate “${name}”. Give that column the role, or choose another.`);
  if (!testsFor(column).includes(test))
    throw new Error(`“${name}” holds ${column.categories ? "categories" : "numbers"}. Choose another test.`);
  if (test === "missing") return true;
  if (test === "oneOf" ? values.length === 0 : !value.trim())
    throw new Incomplete(`say what “${name}” ${TESTS[test]}.`);
  if (column.categories) return test === "oneOf" ? values : value;
  return parseMeasurement(value);
}

function whenOf(conditions: Condition[], columns: RuleColumn[]): When {
  const when = new Map<string, object>();
  for (const condition of conditions) {
    const { column, test } = condition;
    const tests = when.get(column) ?? {};
    if (test in tests) throw new Error(`“${column} ${TESTS[test]}” comes twice. Remove one of them.`);
    when.set(column, { ...tests, [test]: operandOf(condition, columns) });
  }
  return Object.fromEntries(when);
}

function probabilitiesOf({ action, isMixed, cells }: Choice, actions: string[]): Record<string, number> {
  if (!isMixed && action === undefined) throw new Incomplete("choose the action to take.");
  const typed = isMixed ? [...(cells ?? [])].filter(([, text]) => text.trim()) : [[action as string, "1"]];
  if (typed.length === 0) throw new Incomplete("type the probability of each action.");
  const pairs = typed.map(([name, text]): [string, number] => {
    const probability = parseNumber(text);
    if (!(probability >= 0 && probability <= 1))
      throw new Error(`“${text}” is not a probability. Type a number from 0 to 1.`);
    if (probability > 0 && !actions.includes(name))
      throw new Error(`the log has no action “${name}”. Choose another.`);
    return [name, probability];
  });
  const sum = pairs.reduce((total, [, probability]) => total + probability, 0);
  if (Math.abs(sum - 1) > SUM_TOLERANCE)
    throw new Error(`the probabilities sum to ${Number(sum.toPrecision(6))}. Make them sum to 1.`);
  return Object.fromEntries(pairs.filter(([, probability]) => probability > 0));
}

/** Puts the place before the sentence of any error. */
export function within<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Error) error.message = `${place} ${error.message}`;
    throw error;
  }
}

/** Throws a sentence for the user if the rules are unfinished or amiss. */
export function rulesPolicy(
  { rows, otherwise }: Rules,
  actions: string[],
  columns: RuleColumn[],
): RulesPolicy {
  const rules = rows.map(({ conditions, choice }, i) =>
    within(`In rule ${i + 1},`, () => ({
      when: whenOf(conditions, columns),
      probabilities: probabilitiesOf(choice, actions),
    })),
  );
  const place = rows.length > 0 ? "For the rows that no rule matches," : "To state the target, add a rule or";
  return { kind: "rules", rules, otherwise: within(place, () => probabilitiesOf(otherwise, actions)) };
}

/** The rules before the first whose conditions are unfinished, with any action: counting rows needs no more. */
export function countablePolicy({ rows }: Rules, actions: string[], columns: RuleColumn[]): RulesPolicy {
  const probabilities = { [actions[0]]: 1 };
  const rules: ColumnRule[] = [];
  try {
    for (const { conditions } of rows) rules.push({ when: whenOf(conditions, columns), probabilities });
  } catch {
    // `rulesPolicy` reports it.
  }
  return { kind: "rules", rules, otherwise: probabilities };
}

/** A policy as the editor holds it. */
export function rulesOf({ rules = [], otherwise }: RulesPolicy): Rules {
  const choice = (probabilities: unknown): Choice => {
    const cells = Object.entries(probabilities ?? {}).map(([name, p]): [string, string] => [name, String(p)]);
    return cells.length > 1 ? { isMixed: true, cells: new Map(cells) } : { action: cells[0]?.[0] };
  };
  const conditions = (when: When): Condition[] =>
    Object.entries(when).flatMap(([column, tests]) =>
      Object.entries(tests).map(([test, operand]) => ({
        column,
        test: test as Test,
        value: Array.isArray(operand) || test === "missing" ? "" : String(operand),
        values: Array.isArray(operand) ? operand.map(String) : [],
      })),
    );
  return {
    rows: rules.map(({ when, probabilities }) => ({
      conditions: conditions(when),
      choice: choice(probabilities),
    })),
    otherwise: choice(otherwise),
  };
}

/** A blank field leaves an action's odds as they were. */
export function tiltedPolicy(typed: Map<string, string> | undefined, actions: string[]): Policy {
  const odds = [...(typed ?? [])]
    .filter(([, text]) => text.trim())
    .map(([action, text]) => {
      const factor = within(`For the odds of “${action}”,`, () => parseMeasurement(text));
      if (factor < 0)
        throw new Error(`The odds of “${action}” can’t be multiplied by ${text}. Type 0 or more.`);
      if (!actions.includes(action)) throw new Error(`The log has no action “${action}”. Clear its field.`);
      return [action, factor];
    });
  if (odds.length === 0) throw new Incomplete("Type a number by which to multiply the odds of an action.");
  return { kind: "tilted", odds: Object.fromEntries(odds) };
}
