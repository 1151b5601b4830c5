// Logs on which a headline can be confidently wrong, each with its true value or its cause.
import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { always, choose, csv, episodes, leaning, repeat } from "../../benches/lib/calibration/logs.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";
import init, { evaluate, fitModel, readLog, readModel } from "../../dist/package/node.js";
import { at, readJson } from "../../scripts/lib/project.mjs";

beforeAll(() => init());

const CASES = readJson("tests/cases/verdicts/expected.json");
const file = (name) => readFileSync(at(`tests/cases/verdicts/${name}`), "utf8");
const WPDIS = { estimators: [{ kind: "wpdis" }] };

/** An evaluation, with its headline's estimate as `quoted` and the codes of the checks that it failed. */
function judged(log, request) {
  const found = evaluate(Array.isArray(log) ? readLog(csv(log)) : log, { discount: 1, ...request });
  const failed = found.checks.filter(({ level }) => level !== "supported").map(({ code }) => code);
  return { ...found, quoted: found.estimates[found.headline?.index], failed };
}

function ofCase(name, changes = {}) {
  const { request, model } = CASES[name];
  return judged(readLog(file(name)), { ...request, model: model && readModel(file(model)), ...changes });
}

function expectToHold({ interval }, truth) {
  expect(interval[0]).toBeLessThanOrEqual(truth);
  expect(interval[1]).toBeGreaterThanOrEqual(truth);
}

const codes = (estimate) => estimate.checks.map(({ code }) => code);

describe("the estimate", () => {
  test.each([
    ["alternating.csv", "supported"],
    ["float-labels.csv", "supported"],
    ["one-based.csv", "supported"],
    ["censored.csv", "weak"],
    ["rare-purchase.csv", "weak"],
    ["heavy-revenue.csv", "weak"],
    ["repeat-users.csv", "weak"],
    ["numeric-confounder.csv", "weak"],
    ["roll-out.csv", "weak"],
    ["adaptive-logger.csv", "weak"],
  ])("%s has an interval that holds the truth, and is %s", (name, level) => {
    const { quoted } = ofCase(name);
    expectToHold(quoted, CASES[name].truth);
    expect(quoted.verdict.level).toBe(level);
  });

  test.each([
    ["misspelt-rule.csv", "unmatchedRows"],
    ["deterministic-logger.csv", "unloggedActions"],
  ])("%s has no interval, because of %s", (name, code) => {
    const { estimates, failed } = ofCase(name);
    expect(estimates.filter(({ interval }) => interval)).toEqual([]);
    expect(failed).toContain(code);
  });

  test("a roll-out that shows only in the rows' order is asked about, and if denied is weak", () => {
    const undated = file("roll-out.csv").replace(/^[^,]*,/gm, "");
    expect(() => readLog(undated)).toThrow("Are the rows in order of time?");
    const log = readLog(undated, { chronological: false });
    const { verdict } = judged(log, CASES["roll-out.csv"].request);
    expect([verdict.level, verdict.reasons.join()]).toEqual(["weak", expect.stringContaining("at random")]);
  });

  test("folds follow the seed, and arms in turn don't line up with them", () => {
    const estimators = [{ kind: "doublyRobust" }];
    const values = [1, 2, 1].map(
      (seed) => ofCase("alternating.csv", { estimators, seed }).quoted.value.value,
    );
    expect([values[0] === values[1], values[0] === values[2]]).toEqual([false, true]);
    for (const value of values) expect(value).toBeCloseTo(0.9, 1);
  });

  test("every estimator allows for censoring exactly, beside episodes that terminate", () => {
    // A quarter terminate after one step. A third of the rest are cut off, so the value is 1 + ¾.
    const row = (episode, step, terminated, truncated) => ({
      episode,
      step,
      action: "a",
      reward: 1,
      action_prob: 1,
      terminated,
      truncated,
    });
    const rows = repeat(400, (i) =>
      i % 4 < 2 ? row(i, 0, 1 - (i % 4), i % 4) : [row(i, 0, 0, 0), row(i, 1, 0, 1)],
    );
    const kinds = ["wpdis", "pdis", "marginalizedIs"].map((kind) => ({ kind }));
    const estimators = [
      ...kinds,
      { kind: "windowedIs", window: 1 },
      { kind: "fqe", pooled: false },
      { kind: "fdvf", pooled: false },
    ];
    const found = judged(rows, { target: always("a"), estimators });
    const values = [found.behaviorValue, ...found.estimates.map(({ value }) => value)].map(
      ({ value }) => value,
    );
    for (const value of values) expect(value).toBeCloseTo(1.75, 9);
    expect(found.assumptions.join()).toContain("Independent censoring");
  });

  test("cuts that follow the rewards so far are allowed for, in the logger's value too", () => {
    const random = seeded(1);
    const rows = episodes(2000, 8, () => {
      const level = random.normal();
      let last = 0;
      return (step) => {
        last = level + random.normal();
        const truncated = random.flip(step === 7 ? 1 : last < 0 ? 0.2 : 0.02);
        return { ...choose(random), reward: last, truncated };
      };
    });
    // Those who stay earn about 2.
    const found = judged(rows, { target: leaning(0.6) });
    expectToHold(found, 0);
    expect([Math.abs(found.behaviorValue.value) < 0.7, found.difference.direction]).toEqual([
      true,
      "unclear",
    ]);
  });

  test("an outcome on the last row bounds the return, and no headline lies past it", () => {
    // Each step's normalised weights fall on the episodes that end there, so the steps' means add up to more than 1.
    const random = seeded(1);
    const rows = episodes(300, 30, () => () => {
      const choice = choose(random, 0.1);
      const terminated = Number(choice.action === "b");
      return { ...choice, reward: terminated, terminated };
    });
    const estimators = [{ kind: "windowedIs", window: 1 }, { kind: "wis" }];
    const { estimates, quoted } = judged(rows, { target: always("b"), estimators });
    expect(estimates[0].value.value).toBeGreaterThan(1.5);
    expect([estimates[0].verdict.level, quoted.value.value]).toEqual(["unsupported", 1]);
    expect(codes(estimates[0])).toContain("possibleReturns");
  });
});

describe("false alarms", () => {
  const coinFlips = (count, horizon, change = {}) => {
    const random = seeded(2);
    return episodes(count, horizon, () => () => {
      const choice = choose(random);
      return { ...choice, reward: random.flip(choice.action === "b" ? 0.7 : 0.3), ...change };
    });
  };

  test("a deterministic target keeps its value and its interval", () => {
    for (const target of [always("b"), leaning(0.999)]) {
      const { quoted, failed } = judged(coinFlips(300, 20), { target, estimators: [{ kind: "fqe" }] });
      expectToHold(quoted, 14);
      expect(Math.abs(quoted.value.value - 14)).toBeLessThan(1);
      expect(failed).not.toContain("rareRewards");
    }
  });

  test("a heavy tail is not blamed on the columns, nor a wrong constant on heavy episodes", () => {
    const tail = judged(coinFlips(5000, 30), { target: leaning(0.9), ...WPDIS });
    expect(JSON.stringify([tail.verdict, tail.advice])).not.toMatch(/column|probabilities/);
    const constant = judged(coinFlips(200, 10, { action_prob: 0.3 }), { target: leaning(0.5), ...WPDIS });
    expect(constant.failed).toContain("actionFrequencies");
    expect(JSON.stringify(constant.verdict)).not.toContain("count for too much");
  });

  test("the logger's own policy is the same as itself, though many of its actions are never logged", () => {
    const random = seeded(3);
    const otherwise = Object.fromEntries(repeat(25, (action) => [[action, action === 0 ? 0.88 : 0.005]]));
    const rows = episodes(500, 10, () => () => {
      const action = random.flip(0.88) ? 0 : 1 + random.below(24);
      return {
        state: `s${random.below(30)}`,
        action,
        reward: random.normal(),
        action_prob: otherwise[action],
      };
    });
    const { verdict, headline } = judged(rows, { target: { kind: "table", rules: [], otherwise }, ...WPDIS });
    expect([verdict.level, headline.difference.direction, headline.difference.interval]).toEqual([
      "supported",
      "same",
      [0, 0],
    ]);
  });

  test("estimated propensities on a steady logger keep their interval, and are not called unbiased", () => {
    const rows = coinFlips(1000, 1).map(({ action, reward }) => ({ action, reward }));
    for (const kind of ["is", "doublyRobust"]) {
      const found = judged(rows, { target: always("b"), estimateBehavior: true, estimators: [{ kind }] });
      expectToHold(found.quoted, 0.7);
      expect(found.headline.why).not.toContain("unbiased");
    }
  });

  test("a fit finds one state in noise whose observations are unique", () => {
    const rows = coinFlips(200, 10).map((row, i) => ({ ...row, obs: `o${i}` }));
    expect(fitModel(readLog(csv(rows))).states).toEqual(["fitted-1"]);
  });
});

describe("the target", () => {
  test("each rule's rows are counted, and one that matches none is named", () => {
    const { rules, warnings } = ofCase("misspelt-rule.csv");
    expect(rules).toEqual({ rows: [200, 0], otherwise: 200 });
    expect(warnings.join()).toMatch(/"Low" is read as the log's "low".*no row of the log: \["hihg"\]/);
  });

  test("rows that fall to a default are supported only if it was given", () => {
    const rules = [{ window: ["low"], probabilities: { b: 1 } }];
    const level = (otherwise) =>
      ofCase("misspelt-rule.csv", { target: { kind: "table", rules, otherwise } }).verdict.level;
    expect([level({ b: 1 }), level(undefined)]).toEqual(["supported", "unsupported"]);
  });

  test("probabilities by position say which order was used", () => {
    expect(ofCase("positional.csv").warnings.join()).toContain('in this order: "treat", "wait"');
  });

  test("with a model, an unknown name is refused, in a rule and in the log", () => {
    const target = { kind: "table", rules: [{ window: ["quite"], probabilities: { a: 1 } }] };
    expect(() => ofCase("one-based.csv", { target })).toThrow(/no observation "quite"/);
    const model = readModel(file("two-sounds.pomdp"));
    const rows = (first, later) =>
      episodes(4, 2, () => (step) => ({ obs: (step ? later : first).shift(), action: "a", reward: 1 }));
    const attempt = (first, later) => () =>
      judged(rows([...first], [...later]), { model, target: always("a") });
    expect(attempt("xxxx", "01x1")).toThrow(/observation "x"/);
    expect(attempt("xyxy", "0101")).toThrow(/observation "y"/);
    expect(attempt("xxxx", "0122")).toThrow(/observation "2"/);
    expect(attempt("xxxx", "1111")().failed).toContain("ambiguousLabels");
    expect(attempt("xxxx", "1212")().warnings.join()).toContain("counted from 1");
  });
});

test("a check's level follows from its statistic and its thresholds", () => {
  const checks = Object.keys(CASES).flatMap((name) => ofCase(name).estimates.flatMap(({ checks }) => checks));
  const measured = checks.filter(({ statistic }) => statistic !== null);
  expect(new Set(measured.map(({ code }) => code)).size).toBeGreaterThanOrEqual(8);
  for (const { statistic, thresholds, level, withholdsInterval } of measured) {
    const crossed = thresholds.filter(
      ({ below, above }) => statistic < (below ?? -Infinity) || statistic > (above ?? Infinity),
    );
    expect([
      crossed.at(-1)?.level ?? "supported",
      crossed.some((one) => one.level === "unsupported"),
    ]).toEqual([level, withholdsInterval]);
  }
});

describe.skipIf(!process.env.BELIEFCOVER_DATA)("public logs", () => {
  const path = (name) => `${process.env.BELIEFCOVER_DATA}/logs/${name}`;

  test("icu.csv's logger has an interval, and a target that was learned on it has no value", {
    timeout: 60_000,
  }, () => {
    const log = readLog(readFileSync(path("icu.csv")));
    const of = (name, more) => judged(log, { target: { kind: "column", name }, ...more }).quoted;
    expectToHold(of("action_prob", WPDIS), 0.7818);
    const { value, verdict } = judged(log, { target: { kind: "column", name: "learned_prob" } });
    expect([value, verdict.reasons.join()]).toEqual([null, expect.stringContaining("learned on this log")]);
  });

  test("on sepsis.csv, whose logger saw more than the state, every interval holds the truth", {
    timeout: 120_000,
  }, () => {
    const target = JSON.parse(readFileSync(path("sepsis_target.json"), "utf8"));
    const estimators = ["pooled", "fqe", "fdvf", "windowedIs"].map((kind) => ({ kind }));
    const { estimates } = judged(readLog(readFileSync(path("sepsis.csv"))), { target, estimators });
    expect(estimates.every(({ verdict }) => verdict.level !== "supported")).toBe(true);
    for (const estimate of estimates.filter(({ interval }) => interval)) expectToHold(estimate, 0.1259);
  });
});
