// Labels, dates and headers as people type them give the answer that a clean file does.
import init, { evaluate, logFromColumns, readLog, readModel, writeLog } from "beliefcover";
import { expect, test } from "vitest";

await init();

const file = (header, rows) => [header, ...rows].join("\n");
/** The rows that a test of the covariate x matches. */
function matched(values, wanted, options = {}) {
  const rows = values.map((value, i) => `${i % 2},1,${value}`);
  const log = readLog(file("action,reward,x", rows), {
    columns: { covariates: ["x"], behaviorProbability: 0.5 },
    ...options,
  });
  const target = {
    kind: "rules",
    rules: [{ when: { x: wanted }, probabilities: { 1: 1 } }],
    otherwise: { 0: 1 },
  };
  return evaluate(log, { target, discount: 1, estimators: [{ kind: "is" }] }).rules.rows[0];
}

test.each([
  [["F", "f", "M", "F"], { is: "F" }, 3],
  [["North", "NORTH", "north", "Süd", "SÜD"], { oneOf: ["süd"] }, 2],
  [["AA", "Aa", "aa", "aa"], { is: "aa" }, 2],
  [["EU", "NA", "APAC", "", "NA"], { is: "NA" }, 2],
  [["Europe", "NA", "Asia", "NA"], { is: "NA" }, 2],
  [["EU", "NA", "APAC", "NA"], { missing: true }, 2],
  [["1.5", ".", ".a", ".Z", "#NULL!", "#DIV/0!", "-", "2"], { missing: true }, 6],
  [["3/14/51", "3/14/68", "3/14/71", "3/14/99", "3/14/04"], { below: 0 }, 2],
  [["14-Mar-22", "14-Mar-31", "14-Mar-45"], { below: 0 }, 3],
  [["14.03.98", "14.03.24", "14.03.31"], { below: 0 }, 0],
])("among %j, %j matches %i", (values, wanted, rows) => expect(matched(values, wanted)).toBe(rows));

test("years of two digits that span a century are refused", () => {
  const dates = Array.from({ length: 100 }, (_, year) => `3/14/${String(year).padStart(2, "0")}`);
  expect(() => matched(dates, { below: 0 })).toThrow("years of four digits");
});

test("a region called NA is one cluster", () => {
  const log = readLog(file("region,action,reward", ["NA,a,1", "EU,b,0", "NA,b,1"]), {
    columns: { cluster: "region" },
  });
  expect(log.warnings.join()).toContain("3 episodes in 2 clusters");
});

const CASES = file("obs,action,reward,action_prob", [
  "x,go,1,0.5",
  "X,Go,3,0.5",
  "x,go,1,0.5",
  "x,stay,0,0.5",
]);
const modelWith = (actions) =>
  readModel(
    `discount: 1\nvalues: reward\nstates: 1\nactions: ${actions}\nobservations: x\nT: * identity\nO: * uniform\n`,
  );

test("actions that differ only in case are one, unless a model has both", () => {
  const log = readLog(CASES);
  const worth = (otherwise, model) =>
    evaluate(log, { target: { kind: "rules", otherwise }, model, discount: 1, estimators: [{ kind: "is" }] })
      .estimates[0].value.value;
  expect([log.actions, log.observations]).toEqual([["go", "stay"], ["x"]]);
  expect([worth({ go: 1 }), worth({ GO: 1 }), worth({ go: 0.5, Go: 0.5 })]).toEqual([2.5, 2.5, 2.5]);
  expect(worth({ GO: 1 }, modelWith("GO STAY"))).toBe(2.5);
  const both = modelWith("go Go stay");
  expect([worth({ go: 1 }, both), worth({ Go: 1 }, both)]).toEqual([1, 1.5]);
});

test("a name finds its header in another case, unless two headers differ only so", () => {
  const columns = { action: "called", reward: "profit", covariates: ["age"], behaviorProbability: "p" };
  const log = readLog(file("AGE,CALLED,PROFIT,P,MINE", ["30,0,1,0.5,1", "60,1,4,0.5,0.5"]), { columns });
  const rules = [{ when: { age: { above: 50 } }, probabilities: { 1: 1 } }];
  for (const [target, value] of [
    [{ kind: "rules", rules, otherwise: { 0: 1 } }, 5],
    [{ kind: "column", name: "mine" }, 3],
  ])
    expect(
      evaluate(log, { target, discount: 1, estimators: [{ kind: "is" }] }).estimates[0].value.value,
    ).toBe(value);
  const stages = [{ action: "a1" }, { action: "a2", reward: { from: "pre", to: "post", change: "rise" } }];
  expect(readLog("A1,A2,PRE,POST\n0,1,2,5", { columns: { stages } }).rows).toBe(2);
  expect(() => readLog("action,Profit,PROFIT\n0,1,2", { columns: { reward: "profit" } })).toThrow(
    'no column "profit"',
  );
});

test("rules that leave rows undecided are refused", () => {
  const log = readLog(file("x,action,reward", ["1,0,1", "5,1,0"]), {
    columns: { covariates: ["x"], behaviorProbability: 0.5 },
  });
  const above = (bound) => ({
    kind: "rules",
    rules: [{ when: { x: { above: bound } }, probabilities: { 1: 1 } }],
  });
  expect(() => evaluate(log, { target: above(2), discount: 1 })).toThrow(/1 row.*otherwise/);
  expect(evaluate(log, { target: above(0), discount: 1 }).rules.otherwise).toBe(0);
});

test("stray quotation marks lose no row, and a real cell may still have several lines", () => {
  const rewards = (text) => writeLog(readLog(text)).text;
  for (const [header, row] of [
    ["action,reward,note", (i, note) => `${i % 2},${i},${note}`],
    ["note;action;reward", (i, note) => `${note};${i % 2};${i}`],
  ]) {
    const noted = (notes) =>
      file(
        header,
        Array.from({ length: 9 }, (_, i) => row(i, notes[i] ?? "ok")),
      );
    for (const notes of [
      { 2: '"no answer', 7: '5" pad' },
      { 3: '"', 4: '"' },
      { 4: '"called, twice\nthen, at last, came"' },
    ])
      expect(rewards(noted(notes))).toBe(rewards(noted({})));
  }
  const mixed = file("action,reward,note", ['0,1,"lost', "1,2,ok", "0,3,ok", '1,4,"a, b"']);
  expect(() => readLog(mixed)).toThrow(/Line 2: A quotation mark .* line 5/);
});

test("a column that is marked as categorical holds categories", () => {
  const site = Object.assign([3, 1, 2], { categorical: true });
  const log = logFromColumns(
    { site, action: [0, 1, 0], reward: [1, 2, 3] },
    { columns: { covariates: ["site"] } },
  );
  expect([log.roles.categorical, log.ruleColumns[0].categories]).toEqual([["site"], ["1", "2", "3"]]);
});
