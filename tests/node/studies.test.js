// The study behind a file: it is worked out, or one question is asked. A clean file is never asked anything.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import init, { compare, evaluate, readLog, writeLog } from "beliefcover";
import { describe, expect, test } from "vitest";
import { csv, repeat } from "../../benches/lib/calibration/logs.mjs";
import { MEASURED } from "../../benches/lib/calibration/measured.mjs";
import { ONE_STEP } from "../../benches/lib/calibration/one-step.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";
import { SEQUENTIAL } from "../../benches/lib/calibration/sequential.mjs";
import { answered, STUDIES } from "../../benches/lib/calibration/studies.mjs";
import { at } from "../../scripts/lib/project.mjs";

await init();

const DATA = process.env.BELIEFCOVER_DATA;
const EVEN = { columns: { behaviorProbability: 0.5 } };

/** The error of a reading that asks a question. Any other is thrown. */
function asking(file, options) {
  try {
    readLog(file, options).free();
  } catch (error) {
    if (!error.question) throw error;
    return error;
  }
}

test.each(STUDIES)("$name", (family) => {
  const drawn = family.draw(seeded(1), family.sizes.at(-1));
  const [file, options] = [csv(drawn.rows), answered(family, drawn)];
  const { question } = asking(file, { columns: drawn.columns }) ?? {};
  expect(question?.code).toBe(family.asks);
  if (question)
    expect(question.choices.map((choice) => choice.options)).toContainEqual({
      ...options,
      dropInvalid: false,
    });
  for (const choice of question?.choices ?? []) expect(asking(file, choice.options)).toBeUndefined();

  const log = readLog(file, options);
  const [{ interval }] = compare(log, { targets: { b: drawn.target }, discount: 1 }).targets;
  // One draw of each of twenty kinds, so within about three standard errors. The calibration study counts misses.
  expect(Math.abs((interval[0] + interval[1]) / 2 - drawn.truth)).toBeLessThan(
    0.8 * (interval[1] - interval[0]),
  );
  expect(interval[1] - interval[0]).toBeLessThan(Math.max(drawn.truth, 1));
  const written = writeLog(log);
  expect(writeLog(readLog(written.text, written.options)).text.split("\n").sort()).toEqual(
    written.text.split("\n").sort(),
  );
});

describe("a file that is too large to be held whole", () => {
  test.each(STUDIES.filter(({ name }) => /confounder|Duplicate|usual name|code/.test(name)))(
    "$name",
    (family) => {
      const { rows, columns } = family.draw(seeded(2), 3 * family.sizes.at(-1));
      const file = csv(rows.map((row) => ({ ...row, note: "a long remark that is the same on every row" })));
      expect(file.length).toBeGreaterThan(2 ** 19);
      expect(asking(file, { columns })?.question.code).toBe(family.asks);
      if (!family.asks) expect(readLog(file, { columns }).warnings.join()).toContain("Exact copies");
    },
  );
});

describe("nothing is asked of", () => {
  test.each([...ONE_STEP, ...SEQUENTIAL, ...MEASURED])("$name", (family) => {
    for (const seed of [1, 2, 3]) {
      const drawn = family.draw(seeded(seed), family.sizes[0]);
      if (drawn) expect(asking(csv(drawn.rows), { columns: drawn.columns })).toBeUndefined();
    }
  });

  test("an A/B export with the usual further columns", () => {
    for (const seed of repeat(20, (index) => index)) {
      const random = seeded(seed);
      const row = (user_id) => {
        const [treated, age] = [random.flip(0.5), 20 + random.below(50)];
        const converted = random.flip(age / 200 + 0.1 * treated);
        return {
          ...{
            user_id,
            date: `2025-03-1${random.below(7)}`,
            group: treated ? "test" : "control",
            page: treated ? "new" : "old",
          },
          ...{
            age,
            weight: 75 + 12 * random.normal(),
            n_orders: random.below(5),
            member: random.flip(0.3),
            site: random.below(9),
          },
          ...{ converted, revenue: converted * 99 },
        };
      };
      const file = csv(repeat(1000, row));
      for (const options of [EVEN, {}, { columns: { reward: "revenue" } }])
        expect(asking(file, options)).toBeUndefined();
    }
  });

  test.each([["variant"], ["converted"], ["country", "variant"], ["country", "converted"]])(
    "a file that is sorted by %s %s",
    (...names) => {
      const random = seeded(1);
      const rows = repeat(3000, () => random.flip(0.5)).map((variant) => ({
        country: `c${random.below(6)}`,
        variant,
        converted: random.flip(0.2 + 0.4 * variant),
      }));
      const key = (row) => names.map((name) => row[name]).join();
      const file = csv(rows.toSorted((a, b) => key(a).localeCompare(key(b))));
      for (const options of [EVEN, {}]) expect(asking(file, options)).toBeUndefined();
    },
  );

  test.skipIf(!DATA)("the public logs", () => {
    const rewards = { "bmi_wide.csv": "month12BMI", "heartsteps_mimic.csv": "logstep_30min" };
    for (const name of readdirSync(join(DATA, "logs")).filter((name) => name.endsWith(".csv")))
      expect(
        asking(readFileSync(join(DATA, "logs", name)), { columns: { reward: rewards[name] } }),
        name,
      ).toBeUndefined();
  });
});

test("the sentence says what was taken to be the study", () => {
  const sentence = (name) => {
    const family = STUDIES.find((study) => study.name.includes(name));
    const drawn = family.draw(seeded(1), family.sizes[0]);
    return readLog(csv(drawn.rows), answered(family, drawn)).study;
  };
  expect(sentence("Assigned once")).toBe(
    '1,000 users, each assigned once to one of 2 arms; the outcome is their total "converted".',
  );
  expect(sentence("school")).toContain('1,200 episodes in 60 clusters by "school"');
  expect(sentence("final score")).toBe(
    '1,000 patients, each followed for 3 steps, with 2 actions; the outcome is their final "outcome".',
  );
  expect(sentence("A code")).toMatch(/which was not recorded for [456]\.\d%\.$/);
  expect(readLog("action,reward\na,1\nb,x\nb,0\na,1", { dropInvalid: true }).study).toContain(
    "25% of the study was left out",
  );
});

describe("no spelling of the dates changes the answer", () => {
  const iso = (days) => new Date(Date.UTC(2025, 0, 20) + Math.round(days * 864e5)).toISOString();
  const SPELLINGS = [
    (days) => iso(days).slice(0, 19),
    (days) => 45_677 + days,
    (days) => iso(days).replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, "$3.$2.$1 $4"),
    (days) => iso(days).replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, "$2/$3/$1 $4"),
  ];
  test.each([
    ["date", 1, {}],
    ["timestamp", 96, {}],
    ["timestamp", 96, EVEN],
    ["enrolled", 1, EVEN],
  ])("in %s, with %i a day and %j", (name, inADay, options) => {
    const random = seeded(1);
    const drawn = repeat(1500, () => random.below(20 * inADay) / inADay).map((days) => {
      const variant = random.flip(days < 8 ? 0.15 : 0.8);
      return { days, variant, converted: random.flip(0.1 + days / 40) };
    });
    const [first, ...others] = SPELLINGS.map((spell) => {
      const file = csv(drawn.map(({ days, ...row }) => ({ [name]: spell(days), ...row })));
      const log = readLog(file, asking(file, options)?.question.choices[0].options ?? options);
      return compare(log, { discount: 1 }).contrasts[0].interval;
    });
    // The arms are alike, though the second came later and seems the better.
    expect(first[0] * first[1]).toBeLessThan(0);
    for (const other of others) expect(other).toEqual(first);
  });
});

test("short episodes are asked about if the targets turn on them, though the arms don't", () => {
  const random = seeded(1);
  const rowsOf = (patient) => {
    const rows = [];
    const leaves = ({ state, arm }) => random.flip(state === arm ? 0.5 : 0.05);
    do
      rows.push({
        patient,
        step: rows.length,
        state: random.flip(0.5),
        arm: random.flip(0.5),
        outcome: 5 + random.normal(),
      });
    while (rows.length < 3 && !leaves(rows.at(-1)));
    return rows;
  };
  const file = csv(repeat(2000, rowsOf));
  const rule = (is) => ({
    kind: "rules",
    rules: [{ when: { state: { is } }, probabilities: { 1: 1 } }],
    otherwise: { 0: 1 },
  });
  const request = { targets: { same: rule(1), other: rule(0) }, discount: 1 };
  const log = readLog(file, EVEN);
  expect(compare(log, { discount: 1 }).best).toHaveLength(2);
  expect(() => evaluate(log, { target: rule(0), discount: 1 })).toThrow(
    "the target earns more than the logging",
  );
  expect.assertions(4);
  try {
    compare(log, request);
  } catch ({ message, question }) {
    expect(message).toContain('"other" earns more than "same"');
    const bests = question.choices.map(({ options }) => compare(readLog(file, options), request).best);
    expect(bests).toEqual([["other"], ["same", "other"]]);
  }
});

test("a word that may name a person is an id only if its values are", () => {
  const file = (name, value) =>
    csv(repeat(300, (i) => ({ [name]: value(i), arm: (i * i + (i >> 2)) % 3 ? "a" : "b", reward: i % 7 })));
  const roles = (name, value) => readLog(file(name, value)).roles;
  expect(roles("subject", (i) => ["maths", "art", "music"][i % 3]).episode).toBeNull();
  expect(roles("member", (i) => i % 2).cluster).toBeNull();
  expect(roles("subject", (i) => `s${Math.floor(i / 60)}`).episode).toBe("subject");
});

test("a known split gives each action its probability, and an arm coded 2 may be the treatment", () => {
  const file = csv(repeat(500, (i) => ({ arm: i % 5 ? 1 : 2, reward: i % 5 ? 0 : 3, ps: 0.2 })));
  const request = {
    target: { kind: "rules", otherwise: { 2: 1 } },
    discount: 1,
    estimators: [{ kind: "is" }],
  };
  for (const columns of [{ behaviorProbability: { 1: 0.8, 2: 0.2 } }, { treatmentProbability: "ps" }])
    expect(evaluate(readLog(file, { columns }), request).estimates[0].value.value).toBeCloseTo(3, 12);
  expect(() => readLog(file, { columns: { behaviorProbability: { 1: 0.8 } } })).toThrow('for the action "2"');
  expect(() => readLog(file, { columns: { behaviorProbability: { 1: 80, 2: 20 } } })).toThrow("sum to 1");
});

test("many blanks are asked about even when faulty episodes are to be left out", () => {
  const file = (every) => csv(repeat(1000, (i) => ({ arm: i % 2, reward: i % every ? 1 : "" })));
  expect(asking(file(3), { dropInvalid: true }).question.code).toBe("blankOutcome");
  expect(readLog(file(100), { dropInvalid: true }).episodes).toBe(990);
});

test("a count that is not one, or that is too large, is refused", () => {
  const read = (count) => () => readLog(`arm,reward,n\na,1,3\nb,0,${count}`, { columns: { count: "n" } });
  for (const count of ["", -1, 2.5]) expect(read(count)).toThrow(/Line 3.*whole number/);
  expect(read(1e9)).toThrow(/"n".*limit/);
  expect(read(0)().episodes).toBe(3);
});

describe("small studies, with answers worked out elsewhere", () => {
  const folder = at("tests/cases/studies");
  const find = (name) =>
    [folder, join(DATA ?? folder, "cases/studies")].map((place) => join(place, name)).find(existsSync);

  /** Each way of reading a file that asks no more. */
  const readings = (file, options) =>
    asking(file, options)?.question.choices.flatMap((choice) => readings(file, choice.options)) ?? [options];

  function isRight(log, { targets, right }) {
    const result = compare(log, { targets, discount: 1 });
    const holds = (interval, value) => {
      const slack = interval && (interval[1] - interval[0]) / 10;
      return Boolean(interval) && interval[0] - slack <= value && value <= interval[1] + slack;
    };
    const gap = result.contrasts[0].interval;
    return (
      result.targets.every(({ name, interval }) => !right.values || holds(interval, right.values[name])) &&
      (!right.gap || ((holds(gap, right.gap) || holds(gap, -right.gap)) && gap[0] * gap[1] > 0)) &&
      (!right.best || String(result.best.toSorted()) === String(right.best.toSorted())) &&
      (!right.loggerValue ||
        Math.abs(result.behaviorValue.value - right.loggerValue) < 0.1 * right.loggerValue) &&
      (right.supported !== false || result.targets.every(({ verdict }) => verdict.level !== "supported"))
    );
  }

  for (const study of JSON.parse(readFileSync(join(folder, "expected.json"))).cases)
    test.skipIf(!find(study.file))(study.file, () => {
      const file = readFileSync(find(study.file));
      const error = asking(file, study.options);
      if (error) expect(error.message).toMatch(new RegExp(study.orAsks ?? "^$"));
      expect(readings(file, study.options).some((options) => isRight(readLog(file, options), study))).toBe(
        true,
      );
    });
});

test("a thousand arms that are assigned at random are no ramp-up", () => {
  const random = seeded(1);
  const rows = repeat(50_000, () => ({
    action: random.below(1000),
    reward: random.flip(0.3),
    pscore: 0.001,
  }));
  expect(readLog(csv(rows)).episodes).toBe(50_000);
});
