// The workbench's logic: from what is typed to the core's requests, and from a piece of work to its records and its file.
import { describe, expect, test } from "vitest";
import { carried } from "../../www/workbench/log/carry.ts";
import { Incomplete } from "../../www/workbench/log/incomplete.ts";
import { parseEdges, parseNumber } from "../../www/workbench/log/numbers.ts";
import { fixedRegimes } from "../../www/workbench/log/regimes.ts";
import {
  compareRequestOf,
  fitRequestOf,
  optionsOf,
  overriddenColumns,
  requestOf,
} from "../../www/workbench/log/requests.ts";
import { carriedRoles, roleOf, withRole } from "../../www/workbench/log/roles.ts";
import { countablePolicy, rulesOf } from "../../www/workbench/log/rules.ts";
import { withStages } from "../../www/workbench/log/stages.ts";
import { withActionMoved } from "../../www/workbench/log/table.ts";
import { FIRST_LOG_WORK, targetOf } from "../../www/workbench/log/work.ts";
import { namesake, policiesIn } from "../../www/workbench/model/pairing.ts";
import { resolvePolicy } from "../../www/workbench/model/roles.ts";
import { improves, stagesLeft } from "../../www/workbench/model/stages.ts";
import { FIRST_MODEL_WORK, newSource } from "../../www/workbench/model/work.ts";
import { newPiece } from "../../www/workbench/work/piece.ts";
import { pieceFile, readPieceFile } from "../../www/workbench/work/piece-file.ts";
import { changedRecords, reverted, withRecords } from "../../www/workbench/work/records.ts";

const row = (window, cells) => ({ window, cells: new Map(Object.entries(cells)) });
const typedTable = (rows, actions = ["call", "wait"]) => ({ form: "table", table: { actions, rows } });
const BY_DAY = [row(["day"], { call: "1" }), row(["night"], { call: "25%", wait: "3/4" })];
const rule = (seen, probabilities) => ({ window: [seen], probabilities });

function subject({ piece, target, log, columns } = {}) {
  const logged = { kind: "table", rules: [rule("day", [0.5, 0.5]), rule("night", [0.1, 0.9])] };
  return {
    piece: { ...FIRST_LOG_WORK, source: {}, ...piece },
    target: { moreActions: [], ...target },
    preview: { columns: { behaviorProbability: "pscore", ...columns } },
    log: {
      actions: ["call", "wait"],
      observations: ["day", "night"],
      observationCount: 2,
      columns: [],
      logged,
      ...log,
    },
  };
}
const policy = (changes) => requestOf(subject(changes)).target;

test.each([
  ["0.25", 0.25],
  [" 0,25 ", 0.25],
  ["25 %", 0.25],
  ["1 / 4", 0.25],
  ["2.5e-1", 0.25],
  ...["", "1/", "one", "0.2.5", "1,000,5", "0x1"].map((text) => [text, Number.NaN]),
])("%j is read as %d", (text, number) => expect(parseNumber(text)).toBe(number));

describe("a log's request", () => {
  test("holds what was typed", () => {
    const piece = { discount: "90%", horizon: " 3", seed: 7 };
    expect(requestOf(subject({ piece, target: typedTable(BY_DAY) }))).toEqual({
      target: {
        kind: "table",
        rules: [rule("day", { call: 1, wait: 0 }), rule("night", { call: 0.25, wait: 0.75 })],
      },
      ...{ discount: 0.9, horizon: 3, seed: 7 },
    });
    expect(fitRequestOf({ states: "4", discount: "x", seed: 2 })).toEqual({ states: 4, seed: 2 });
  });

  test.each([
    [{ piece: { discount: "1.1" } }, "The discount is “1.1”"],
    [{ piece: { discount: "" } }, "The discount is “”"],
    [{ piece: { horizon: "2.5" } }, "The horizon is “2.5”"],
    [{ target: typedTable([row(["day"], { call: "1.5" }), BY_DAY[1]]) }, "“1.5” is not a probability"],
    [
      { target: typedTable([row(["day"], { call: "0.6" }), BY_DAY[1]]) },
      "“day”, the probabilities sum to 0.6",
    ],
    [{ target: typedTable([...BY_DAY, BY_DAY[0]]) }, "an earlier row is for the same case"],
    [{ target: typedTable([...BY_DAY, row(["dusk"], { call: "1" })]) }, "no observation “dusk”"],
    [{ target: typedTable([BY_DAY[0]]) }, "no row for 1 observation"],
    [{ log: { observationCount: 5000 } }, "no row for 4,998 observations"],
    [{ log: { logged: null } }, "no row for 2 observations"],
    [{ target: { form: "column" } }, "Choose the column"],
    [{ target: { form: "columns", columns: new Map([["cal", "p"]]) } }, "the action “cal”"],
  ])("is refused with its cause: %#", (changes, message) => expect(() => policy(changes)).toThrow(message));

  test("has a default only if the table shows one", () => {
    expect(policy({})).not.toHaveProperty("otherwise");
    const target = typedTable([BY_DAY[0], row([], { wait: "1" })]);
    expect(policy({ target }).otherwise).toEqual({ call: 0, wait: 1 });
  });

  test("takes the file's own target, until a table is typed in its place", () => {
    const own = { columns: { targetProbability: "pi" }, log: { columns: ["pi"] } };
    expect(policy(own)).toEqual({ kind: "column", name: "pi" });
    expect(overriddenColumns(subject({ ...own, target: typedTable(BY_DAY) }))).toEqual(["pi"]);
    expect(policy({ log: { columns: ["pi(call)", "pi_await", "target_wait"] } }).names).toEqual({
      call: "pi(call)",
      wait: "target_wait",
    });
  });

  test("keeps a table when an action's spelling is corrected", () => {
    const misspelt = [row(["day"], { cal: "1" }), row(["night"], { cal: "25%", wait: "3/4" })];
    const right = policy({ target: typedTable(BY_DAY) });
    expect(policy({ target: typedTable(misspelt, ["cal", "wait"]) })).toEqual(right);
    // Where both spellings were in the log, the wrong one goes quietly only if the table never took it.
    expect(policy({ target: typedTable(BY_DAY, ["cal", "call", "wait"]) })).toEqual(right);
    expect(() => policy({ target: typedTable(misspelt, ["cal", "call", "wait"]) })).toThrow(
      "the action “cal”",
    );
    expect(
      withActionMoved([row(["day", "cal", "day"], { cal: "0.25", call: "1/2" })], "cal", "call"),
    ).toEqual([row(["day", "call", "day"], { call: "0.75" })]);
  });

  test("uses a constant probability exactly when its field holds one and no column does", () => {
    const used = (constant, columns) =>
      optionsOf({ constant, options: { columns } }).columns?.behaviorProbability;
    expect(["1/4", "", "1/", "0", "2"].map((text) => used(text))).toEqual([0.25, ...Array(4)]);
    expect(used("1/4", { behaviorProbability: "p" })).toBe("p");
    expect(used("1/4", { treatmentProbability: { column: "p", action: "call" } })).toBeUndefined();
  });
});

describe("rules", () => {
  const ruleColumns = [
    { name: "age", categories: null },
    { name: "__proto__", categories: ["north", "south"] },
  ];
  const when = (column, test, value = "", values = []) => ({ column, test, value, values });
  const mix = (cells) => ({ isMixed: true, action: "stale", cells: new Map(Object.entries(cells)) });
  const typedRules = (conditions, choice = { action: "call" }) => ({
    form: "rules",
    rules: { rows: [{ conditions, choice }], otherwise: { action: "wait" } },
  });
  const made = (target) => policy({ target, log: { ruleColumns } });
  const adult = when("age", "atLeast", "18");

  test("hold what was chosen and typed, and come back from their policy", () => {
    const conditions = [
      when("age", "above", "−1,5"),
      when("age", "atMost", "65"),
      when("__proto__", "oneOf", "x", ["south"]),
    ];
    const rules = made(typedRules(conditions, mix({ call: "1/4", wait: "75%" })));
    expect(JSON.stringify(rules)).toBe(
      '{"kind":"rules","rules":[{"when":{"age":{"above":-1.5,"atMost":65},"__proto__":{"oneOf":["south"]}},' +
        '"probabilities":{"call":0.25,"wait":0.75}}],"otherwise":{"wait":1}}',
    );
    expect(made({ form: "rules", rules: rulesOf(rules) })).toEqual(rules);
    expect(made({ form: "tilted", odds: new Map(Object.entries({ call: "1/2", wait: " " })) }).odds).toEqual({
      call: 0.5,
    });
  });

  test.each([
    [typedRules([when("age", "above", "1,250")]), "In rule 1, “1,250” could be 1250 or 1.250"],
    [typedRules([when("age", "above", "old")]), "“old” is not a number"],
    [typedRules([when("weight", "missing")]), "no covariate “weight”"],
    [typedRules([when("__proto__", "above", "1")]), "holds categories"],
    [typedRules([adult, adult]), "comes twice"],
    [typedRules([adult], { action: "cal" }), "no action “cal”"],
    [typedRules([adult], mix({ call: "0.5" })), "sum to 0.5"],
    [{ form: "tilted", odds: new Map([["call", "-2"]]) }, "Type 0 or more"],
  ])("are refused with their cause: %#", (target, message) => expect(() => made(target)).toThrow(message));

  test("get no default unasked, and are counted as far as they are finished", () => {
    for (const target of [
      { form: "rules" },
      typedRules([when("age", "above")]),
      typedRules([adult], {}),
      { form: "tilted" },
    ])
      expect(() => made(target)).toThrow(Incomplete);
    const rows = [adult, when("age", "below"), adult].map((condition) => ({
      conditions: [condition],
      choice: {},
    }));
    expect(countablePolicy({ rows }, ["call"], ruleColumns).rules).toHaveLength(1);
  });

  test("are compared by name, and a fault names its target", () => {
    const compared = (targets) =>
      compareRequestOf(subject({ piece: { targets: new Map(targets) }, log: { ruleColumns } }));
    const good = { moreActions: [], ...typedRules([adult]) };
    expect(
      compared([
        ["b", good],
        ["a", good],
      ]).targets,
    ).toEqual({ a: made(good), b: made(good) });
    expect(() =>
      compared([
        ["a", good],
        ["b", { ...good, rules: undefined }],
      ]),
    ).toThrow(/^“b”: To state/);
  });
});

describe("the fixed regimes", () => {
  const trial = {
    actions: ["a", "b"],
    horizon: 2,
    roles: { step: "visit" },
    ruleColumns: [{ name: "visit", range: [1, 2] }],
  };
  const names = (log) => fixedRegimes({ ...trial, ...log })?.targets.map(([name]) => name);

  test("are every sequence of a short trial's actions, on the file's own count of steps", () => {
    const [name, target] = fixedRegimes(trial).targets[1];
    expect([name, names().length]).toEqual(["a then b", 4]);
    expect(policy({ target, log: trial })).toEqual({
      kind: "rules",
      rules: [{ when: { visit: { is: 1 } }, probabilities: { a: 1 } }],
      otherwise: { b: 1 },
    });
  });

  test("take at each stage of a wide table only its own actions", () => {
    const logged = { rules: [rule("1", [0.5, 0.5, 0]), rule("2", [0, 0, 1])] };
    const wide = { roles: { stages: [] }, ruleColumns: [{ name: "stage", range: [1, 2] }], logged };
    expect(names({ ...wide, actions: ["a", "b", "c"] })).toEqual(["a then c", "b then c"]);
  });

  test("are single actions where steps are many or not counted, and none where actions are many", () => {
    for (const log of [{ horizon: 30 }, { horizon: 1 }, { ruleColumns: [{ name: "visit", range: [0, 12] }] }])
      expect(names(log)).toEqual(["Always a", "Always b"]);
    expect(names({ actions: [..."abcdefghijklm"] })).toBeUndefined();
  });
});

test("edges are read as people type them, or refused where they could be read two ways", () => {
  for (const text of ["18.5, 25, 30", "18.5,25,30", "18,5; 25; 30;", " 18.5 25  30"])
    expect(parseEdges(text)).toEqual([18.5, 25, 30]);
  expect(parseEdges("1,2,3")).toEqual([1, 2, 3]);
  for (const text of ["18,5", "1,5 7", "1,5, 7"]) expect(() => parseEdges(text)).toThrow("semicolons");
  expect(() => parseEdges("2 1")).toThrow("above the one before");
});

describe("a column's role", () => {
  test("can be one of several covariates, or a stage's, and is never both", () => {
    const columns = withRole("site", "categorical", {
      covariates: ["age", "bmi"],
      action: "a1",
      reward: "y",
    });
    expect(["age", "site"].map((name) => roleOf(name, columns))).toEqual(["covariate", "categorical"]);
    expect(withRole("site", "", columns)).toMatchObject({ covariates: ["age", "bmi"], categorical: null });

    const stages = [{ action: "a1" }, { action: "a2", covariates: ["bmi"], reward: "y2" }];
    const wide = withStages(stages, columns);
    expect(wide).toMatchObject({ covariates: ["age", "site"], action: null, reward: null, stages });
    expect(withStages([], wide)).not.toHaveProperty("action");
    expect(carriedRoles(wide, {}, ["a1", "a2", "bmi", "y2"]).stages).toEqual(stages);
    expect(carriedRoles(wide, {}, ["a1", "bmi", "y2"])).not.toHaveProperty("stages");
  });

  test("is taken from its old column, and excludes its rivals", () => {
    const columns = { reward: "r", action: "a", behaviorProbability: 0.5, observation: "o" };
    expect(withRole("a", "cost", columns)).toEqual({
      ...{ reward: null, action: null, behaviorProbability: null, observation: ["o"], cost: "a" },
      ...{ covariates: null, categorical: null },
    });
    expect(withRole("r", "binned", columns).observation).toEqual(["o", { name: "r", bins: 4 }]);
  });

  test("carries over to a file with another column, whose own target then comes first", () => {
    const before = { names: ["id", "gain", "old"], columns: { episode: "id" } };
    const after = {
      names: ["id", "gain", "p", "pi"],
      columns: { behaviorProbability: "p", targetProbability: "pi" },
    };
    const columns = { episode: null, reward: "gain", observation: ["old"], behaviorProbability: null };
    const targets = new Map([["Target", typedTable(BY_DAY)]]);
    const work = { ...FIRST_LOG_WORK, options: { columns }, constant: "1/2", targets };

    const next = carried(work, before, after, true);
    expect([next.options.columns, next.constant]).toEqual([{ episode: null, reward: "gain" }, ""]);
    expect([targetOf(next).table, next.targets.get("Target")]).toEqual([undefined, typedTable(BY_DAY)]);
    expect(targetOf(carried(work, after, after, true))).toEqual(typedTable(BY_DAY));
    expect(targetOf(carried(work, after, after, false)).table).toBeUndefined();
  });
});

describe("a model's policies", () => {
  const model = { summary: { actions: ["a", "b"], qmdp: { kind: "softmax", weights: [[1], [2]], beta: 4 } } };
  const role = (policy, softening) => ({ policy, softening, sharpness: 0.5, epsilon: 0.2 });

  test("are softened as asked, where they can be", () => {
    const [vectors, table] = [{ kind: "alphaVectors" }, { kind: "table" }];
    const resolved = (...given) => resolvePolicy("target", role("mine", given[0]), model, given[1]);
    expect(resolved("softmax", vectors).policy).toEqual({ kind: "boltzmann", policy: vectors, beta: 2 });
    expect(resolved("epsilon", table).policy).toEqual({ kind: "epsilonGreedy", policy: table, epsilon: 0.2 });
    expect(resolved("softmax", table)).toMatchObject({ policy: table, role: { softening: "none" } });
    expect(resolved("none")).toMatchObject({ missing: "mine", role: FIRST_MODEL_WORK.target });
  });

  test("are paired, and matched to a model, by name", () => {
    const files = ["a.pg", "b.alpha", "a.alpha"].map((name) => ({
      name,
      kind: name.endsWith("pg") ? "graph" : "alpha",
    }));
    const names = (some) => policiesIn(some).map((policy) => policy.map(({ name }) => name).join());
    expect([names(files), names(files.slice(0, 2))]).toEqual([["a.alpha,a.pg", "b.alpha"], ["b.alpha,a.pg"]]);
    const models = ["tiger.pomdp", "tiger-aaai.pomdp", "hall.pomdp"];
    const policies = ["Tiger-h3.alpha", "tiger-aaai.pg", "hallway.policy"];
    expect(policies.map((name) => namesake(name, models))).toEqual([0, 1, undefined]);
  });

  test("are solved on from the last stage, and never for the worse", () => {
    const done = [{ work: 4e5, lower: 0.998, converged: false }];
    expect(stagesLeft(6.4e6, 10, [])).toEqual([1e5, 4e5, 1.6e6, 6.4e6]);
    expect(stagesLeft(6.4e6, 10, done)).toEqual([1.6e6, 6.4e6]);
    expect(stagesLeft(6.4e6, 10, [{ ...done[0], converged: true }])).toEqual([]);
    expect([0.513, 0.999].map((lower) => improves({ work: 5e5, lower }, done))).toEqual([false, true]);
  });
});

describe("a piece of work", () => {
  const bytes = new Uint8Array([0, 255, 10, 13]);
  const policies = new Map([
    ["__proto__", { files: [{ kind: "alpha", name: "é", blob: new Blob([bytes]) }] }],
  ]);
  const piece = newPiece("model", "mine", { source: newSource("m.pomdp", "# ½\n"), policies });

  test("is stored by the field, so that two tabs' changes both stand", () => {
    const one = changedRecords("id", piece, { name: "mine", policies: new Map(policies).set("one", 1) });
    const other = changedRecords("id", piece, { name: "new", policies: new Map([["other", 2]]) });
    expect(one).toEqual([{ key: ["id", "policies", "one"], value: 1 }]);
    const both = withRecords(piece, [...one, ...other]);
    expect([both.name, [...both.policies.keys()]]).toEqual(["new", ["one", "other"]]);
  });

  test("has a change undone without losing what was made since", () => {
    const map = (entries) => new Map(Object.entries(entries));
    const before = { role: "a", policies: map({ a: 1, b: 2 }), seed: 1 };
    const changes = { role: "none", policies: map({ copy: 3 }) };
    const now = { role: "none", policies: map({ copy: 3, b: 4, c: 5 }), seed: 2 };
    const policies = map({ a: 1, b: 4, "b (2)": 2, c: 5 });
    expect(reverted(before, changes, now)).toEqual({ role: "a", policies, seed: 2 });
  });

  test("comes back whole from its file, as a new piece", async () => {
    const { id, created, changed, ...work } = piece;
    const read = await readPieceFile(pieceFile(piece));
    expect(read).toMatchObject({ ...work, policies: expect.any(Map), source: { content: "# ½\n" } });
    expect(read.id).not.toBe(id);
    expect(new Uint8Array(await read.policies.get("__proto__").files[0].blob.arrayBuffer())).toEqual(bytes);
  });

  test("is refused from a damaged file, or one of a later release", async () => {
    const file = pieceFile(piece);
    await expect(readPieceFile(file.slice(0, -1))).rejects.toThrow("cut short");
    await expect(readPieceFile(new Blob(["beliefcover work 2 anything"]))).rejects.toThrow("later release");
    await expect(readPieceFile(new Blob(["{}"]))).rejects.toThrow("does not begin");
    for (const damage of [{ kind: "constructor" }, { target: null }, { policies: [] }, { kind: "log" }])
      await expect(readPieceFile(pieceFile({ ...piece, ...damage }))).rejects.toThrow("damaged");
  });
});
