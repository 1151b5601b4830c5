// Evaluating and comparing policies on logs with covariates, against sums made by hand and systems of known value.
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { always, episodes, repeat, sum } from "../../benches/lib/calibration/logs.mjs";
import { clinic, trial } from "../../benches/lib/calibration/measured.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";
import init, { compare, evaluate, logFromColumns, readLog } from "../../dist/package/node.js";

beforeAll(() => init());

const LONG = { timeout: 120_000 };
const mean = (numbers) => sum(numbers.length, (i) => numbers[i]) / numbers.length;
const only = (log, target, estimator, more) =>
  evaluate(log, { target, discount: 1, estimators: [estimator], ...more }).estimates[0];
const quoted = ({ estimates, headline }) => estimates[headline.index];
const treatIf = (when) => ({
  kind: "rules",
  rules: [{ when, probabilities: { 1: 1 } }],
  otherwise: { 0: 1 },
});

function expectToHold({ interval }, truth) {
  expect(interval[0]).toBeLessThanOrEqual(truth);
  expect(interval[1]).toBeGreaterThanOrEqual(truth);
}

/** One step, in which treatment helps the old and harms the young. Every tenth age is missing. */
function ward(count = 600, seed = 1) {
  const random = seeded(seed);
  return repeat(count, (index) => {
    const [age, site] = [20 + random.below(60), ["north", "south", "east"][random.below(3)]];
    const p = age > 50 ? 0.7 : 0.4;
    const action = random.flip(p);
    const reward = (action * (age - 50)) / 15 + random.normal();
    return { age: index % 10 ? age : null, site, action, propensity: action ? p : 1 - p, reward };
  });
}
const rows = ward();
const wardLog = (table = rows, more = {}) =>
  logFromColumns(table, { columns: { covariates: ["age", "site"], ...more } });

describe("policies", () => {
  const known = (test) => (row) => row.age !== null && test(row);

  test.each([
    [{ age: { above: 50 } }, known(({ age }) => age > 50)],
    [{ age: { atLeast: 50, below: 60 } }, known(({ age }) => age >= 50 && age < 60)],
    [{ age: { atMost: 30 }, site: { is: "NORTH" } }, known(({ age, site }) => age <= 30 && site === "north")],
    [{ site: { oneOf: ["south", "east"] } }, ({ site }) => site !== "north"],
    [{ age: { missing: true } }, ({ age }) => age === null],
  ])("the rule %j matches the rows that it should", (when, holds) => {
    const found = evaluate(wardLog(), { target: treatIf(when), discount: 1, estimators: [{ kind: "is" }] });
    const matched = rows.filter(holds).length;
    expect(found.rules).toEqual({ rows: [matched], otherwise: rows.length - matched });
    const terms = rows.map((row) => (Number(holds(row)) === row.action ? row.reward / row.propensity : 0));
    expect(found.estimates[0].value.value).toBeCloseTo(mean(terms), 10);
  });

  test("the first rule that holds wins, and one that decides nothing is reported", () => {
    const rules = [40, 60].map((above) => ({ when: { age: { above } }, probabilities: { 1: 1 } }));
    const found = evaluate(wardLog(), { target: { kind: "rules", rules, otherwise: { 0: 1 } }, discount: 1 });
    expect(found.rules.rows).toEqual([rows.filter(({ age }) => age > 40).length, 0]);
    expect(found.warnings.join()).toMatch(/missing in 60 rows.*rule 2/);
  });

  test.each([
    [{ weight: { above: 1 } }, /rules\[0\].*weight/],
    [{ site: { above: 1 } }, /no order/],
    [{ age: { is: "old" } }, /Give a number/],
    [{ age: {} }, /is empty/],
  ])("the rule %j is refused", (when, message) => {
    expect(() => evaluate(wardLog(), { target: treatIf(when), discount: 1 })).toThrow(message);
  });

  test("a rule on an empty column finds it missing, whatever it looks for", () => {
    const blank = rows.map((row) => ({ ...row, site: "" }));
    const log = logFromColumns(blank, { columns: { covariates: ["site"] } });
    const found = evaluate(log, { target: treatIf({ site: { is: "north" } }), discount: 1 });
    expect(found.rules.rows).toEqual([0]);
    expect(found.warnings.join()).toMatch(/missing in 600 rows/);
  });

  test("a tilted logger has its odds multiplied", () => {
    const terms = rows.map(({ action, propensity, reward }) => {
      const p = action ? propensity : 1 - propensity;
      return (reward * (action ? 3 : 1)) / (3 * p + 1 - p);
    });
    const found = only(wardLog(), { kind: "tilted", odds: { 1: 3 } }, { kind: "is" });
    expect(found.value.value).toBeCloseTo(mean(terms), 10);
    const same = evaluate(wardLog(), { target: { kind: "tilted", odds: { 1: 1 } }, discount: 1 });
    expect(same.headline.difference.direction).toBe("same");
  });
});

describe("estimators", () => {
  test("doubly robust takes the user's own fitted values", () => {
    const table = rows.map((row) => ({ ...row, q0: 0.1, q1: ((row.age ?? 50) - 50) / 15 }));
    const found = only(wardLog(table, { fittedValues: { 0: "q0", 1: "q1" } }), always("1"), {
      kind: "doublyRobust",
    });
    const terms = table.map(
      ({ action, reward, propensity, q1 }) => q1 + (action * (reward - q1)) / propensity,
    );
    expect(found.value.value).toBeCloseTo(mean(terms), 10);
  });

  /** x ← 0.5 x + a + noise, and r = x − 0.2 a + noise. From x = 0, always treating earns 2 − 2^(1 − h) − 0.2 at step h. */
  function linear(count, noise) {
    const random = seeded(2);
    return episodes(count, 8, () => {
      let x = 0;
      return () => {
        const action = random.flip(0.5);
        const row = { x, action, propensity: 0.5, reward: x - 0.2 * action + noise * random.normal() };
        x = 0.5 * x + action + noise * random.normal();
        return row;
      };
    });
  }
  const linearFqe = (table) =>
    only(logFromColumns(table, { columns: { covariates: ["x"] } }), always("1"), {
      kind: "linearFqe",
      memory: "row",
    });

  test("linear FQE finds a linear system's value", () => {
    const truth = sum(8, (step) => 2 - 2 ** (1 - step) - 0.2);
    expect(linearFqe(linear(500, 0)).value.value).toBeCloseTo(truth, 1);
  });

  test("its standard error is the jackknife's", LONG, () => {
    const table = linear(80, 1);
    const values = repeat(
      80,
      (left) => linearFqe(table.filter(({ episode }) => episode !== left)).value.value,
    );
    const center = mean(values);
    const jackknife = Math.sqrt(79 * mean(values.map((value) => (value - center) ** 2)));
    expect(Math.abs(linearFqe(table).value.standardError / jackknife - 1)).toBeLessThan(0.12);
  });

  test("a target that goes where the logger never does has no interval", () => {
    const table = rows.map(({ age, site, reward }) => ({ age, site, reward, action: Number(age > 50) }));
    const { estimates, checks } = evaluate(wardLog(table), { target: always("1"), discount: 1 });
    expect(estimates.filter(({ interval }) => interval)).toEqual([]);
    expect(checks.map(({ code }) => code)).toContain("positivity");
  });

  test.each([6, 1])(
    "constant, copied, empty and once-seen columns do no harm, over %i steps",
    LONG,
    (horizon) => {
      const { rows, target, truth } = clinic({ horizon })(seeded(3), 300);
      const table = rows.map((row, i) => ({
        ...row,
        same: 7,
        copy: row.x0,
        empty: null,
        odd: i ? "usual" : "rare",
      }));
      const log = logFromColumns(table, {
        columns: { covariates: ["x0", "x1", "same", "copy", "empty", "odd"] },
      });
      for (const name of ["same", "copy", "empty", "odd"]) expect(log.warnings.join()).toContain(`"${name}"`);
      const found = evaluate(log, { target, discount: 1 });
      const leaves = (value) =>
        value && typeof value === "object" ? Object.values(value).flatMap(leaves) : [value];
      expect(leaves(found).filter(Number.isNaN)).toEqual([]);
      expectToHold(quoted(found), truth);
    },
  );
});

describe("long episodes", () => {
  test("on the clinic, the last row gives the wrong sign, and the default finds the value", LONG, () => {
    const { rows, columns, target, truth } = clinic()(seeded(1), 500);
    const found = evaluate(logFromColumns(rows, { columns }), { target, discount: 1 });
    expect([found.logVerdict.level, found.verdict.level]).toEqual(["unsupported", "weak"]);
    expectToHold(found, truth);
    const lastRow = only(logFromColumns(rows, { columns }), target, { kind: "linearFqe", memory: "row" });
    expect([lastRow, found].map(({ difference }) => Math.sign(difference.value.value))).toEqual([-1, 1]);
    expect(found.ladder.filter(({ chosen }) => chosen)).toMatchObject([{ value: found.value }]);
    const sizes = found.ladder.slice(0, -1).map((rung) => rung.effectiveSampleSize);
    expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
    expect(found.advice.map(({ text }) => text).join()).not.toMatch(/won't be enough/);

    const { states, episode, cover } = found.hiddenStates;
    expect(states).toHaveLength(3);
    expect(episode.beliefs).toHaveLength(30);
    const distance = (a, b) => sum(3, (i) => Math.abs(a[i] - b[i]));
    for (const belief of cover.beliefs)
      expect(Math.min(...cover.balls.map(({ center }) => distance(belief, center)))).toBeLessThanOrEqual(
        cover.epsilon,
      );
  });

  test("in a trial with fatigue, the immediate effect is a gain and the policy a loss", LONG, () => {
    const { rows, columns, target, truth, logger } = trial({ fatigue: 1 })(seeded(1), 37);
    const found = evaluate(logFromColumns(rows, { columns }), { target, discount: 1 });
    expect(found.immediateEffect).toMatchObject({
      action: "1",
      versus: "0",
      rows: sum(rows.length, (i) => rows[i].available),
    });
    expectToHold(found.immediateEffect, 0.15);
    expect(found.difference.direction).toBe("worse");
    expectToHold(found.difference, truth - logger);
    expect(truth).toBeLessThan(logger);
    expect(found.perStep.value.value * 210).toBeCloseTo(quoted(found).value.value, 8);
  });
});

describe("compare", () => {
  const targets = {
    old: treatIf({ age: { above: 50 } }),
    all: always("1"),
    none: always("0"),
    7: treatIf({ age: { above: 52 } }),
  };

  test("it gives evaluate's estimates, a contrast for each pair, and those that may be best", () => {
    const found = compare(wardLog(ward(3000)), { targets, discount: 1 });
    expect(found.targets.map(({ name }) => name)).toEqual(Object.keys(targets));
    const values = {};
    for (const { name, value, interval } of found.targets) {
      expect(only(wardLog(ward(3000)), targets[name], found.estimator)).toMatchObject({ value, interval });
      values[name] = value.value;
    }
    expect(found.contrasts).toHaveLength(6);
    for (const { first, second, value } of found.contrasts)
      expect(value.value).toBeCloseTo(values[first] - values[second], 10);
    expect(found.best).toEqual(["7", "old"]);
  });

  test("the robustness value is Cinelli and Hazlett's, where the logger is a coin", () => {
    const random = seeded(4);
    const table = repeat(4000, () => {
      const [x, action] = [random.normal(), random.flip(0.5)];
      return { x, action, reward: x + action + random.normal() };
    });
    const found = compare(logFromColumns(table, { columns: { covariates: ["x"] } }), { discount: 1 });
    // Their f is the effect, times the action's standard deviation, over the noise's.
    const square = (found.contrasts[0].value.value / 2) ** 2;
    expect(found.sensitivity.value).toBeCloseTo((Math.sqrt(square ** 2 + 4 * square) - square) / 2, 1);
    expect(found.confounding.ofInterval.value).toBeLessThan(found.sensitivity.value);
    expect(compare(wardLog(), { discount: 1 }).sensitivity).toBeNull();
  });

  test("a target that the log can't judge is not ruled out", () => {
    const found = compare(wardLog(), { targets: { old: targets.old, other: always("2") }, discount: 1 });
    expect(found.best).toEqual(["old", "other"]);
    expect(found.contrasts[0].interval).toBeNull();
    expect(found.conclusion).toMatch(/no estimate for "other", which may earn more/);
  });

  test("among five equal arms, it seldom rules any out @slow", LONG, () => {
    const arms = Object.fromEntries([..."abcde"].map((arm) => [arm, always(arm)]));
    const erred = repeat(200, (seed) => {
      const random = seeded(seed + 1);
      const table = repeat(500, () => ({
        action: "abcde"[random.below(5)],
        propensity: 0.2,
        reward: random.normal(),
      }));
      return Number(compare(logFromColumns(table), { targets: arms, discount: 1, seed }).best.length < 5);
    });
    expect(mean(erred)).toBeLessThanOrEqual(0.05);
  });
});

test("unique contexts with 1,000 actions are within the limit on the target's probabilities", LONG, () => {
  const column = (make) => Array.from({ length: 70_000 }, (_, row) => make(row));
  const table = {
    observation: column((row) => `u${row}`),
    action: column((row) => row % 1000),
    reward: column((row) => row % 2),
  };
  const log = logFromColumns(table, { columns: { behaviorProbability: 0.001 } });
  const target = { kind: "table", rules: [{ window: ["u0"], probabilities: { 1: 1 } }] };
  expect(only(log, target, { kind: "is" }).value.value).toBeCloseTo(0.5, 10);
});

describe.skipIf(!process.env.BELIEFCOVER_DATA)("public trials", () => {
  const read = (name, columns) =>
    readLog(readFileSync(`${process.env.BELIEFCOVER_DATA}/logs/${name}`), { columns });

  function regimes(log, arms, first) {
    const regime = (one, two) => ({
      kind: "rules",
      rules: [{ when: first, probabilities: { [one]: 1 } }],
      otherwise: { [two]: 1 },
    });
    const targets = Object.fromEntries(
      arms.flatMap((one) => arms.map((two) => [`${one}, ${two}`, regime(one, two)])),
    );
    const found = compare(log, { targets, discount: 1, estimator: { kind: "wis" } });
    expect(found.contrasts.filter(({ interval }) => interval)).toHaveLength(6);
    return found.targets.map(({ value }) => Number(value.value.toFixed(4)));
  }

  test("ctn30.csv's four regimes have their weighted means", () => {
    const log = read("ctn30.csv", { covariates: ["age", "prev"], behaviorProbability: 0.5 });
    expect(regimes(log, ["EMM", "SMM"], { step: { is: 0 } })).toEqual([9.4458, 8.4969, 10.0748, 10.5872]);
  });

  test("so have bmi_wide.csv's, as it stands", () => {
    const reward = { from: "baselineBMI", to: "month12BMI", change: "percentFall" };
    const stages = [{ action: "A1" }, { action: "A2", covariates: ["month4BMI"], reward }];
    const log = read("bmi_wide.csv", { stages, covariates: ["baselineBMI"], behaviorProbability: 0.5 });
    expect(regimes(log, ["CD", "MR"], { stage: { is: 1 } })).toEqual([7.9175, 8.0631, 3.5236, 6.2016]);
  });

  test("heartsteps_mimic.csv's immediate effect is the published one", LONG, () => {
    const log = read("heartsteps_mimic.csv", {
      episode: "userid",
      step: "decision_point",
      reward: "logstep_30min",
      covariates: ["logstep_pre30min"],
      available: "avail",
      treatmentProbability: "rand_prob",
    });
    const { immediateEffect } = evaluate(log, { target: { kind: "tilted", odds: { 1: 2 } }, discount: 1 });
    expect(Math.abs(immediateEffect.value.value - 0.157)).toBeLessThan(0.02);
  });
});
