// The built package, as a program in Node uses it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import init, * as core from "../../dist/package/node.js";
import { at } from "../../scripts/lib/project.mjs";

await init();
const { cover, coverage, evaluate, preset, readLog, readModel, simulate, solve, updateBelief, value } = core;

const pages = [
  "README.md",
  ...readdirSync(at("docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const examples = pages.flatMap((page) =>
  [...readFileSync(at(page), "utf8").matchAll(/```js\n([\s\S]*?)```/g)]
    .map(([, code], i) => [`${page}, example ${i + 1}`, code])
    .filter(([, code]) => code.includes("// → ")),
);

test.each(examples)("%s prints what it says", (_, code) => {
  const printed = execFileSync(process.execPath, ["--input-type=module", "--eval", code], {
    cwd: at("."),
    encoding: "utf8",
  });
  expect(printed.trim().split("\n")).toEqual([...code.matchAll(/\/\/ → (.*)/g)].map(([, line]) => line));
});

test("every link between the docs leads to a file and a heading", () => {
  for (const page of pages) {
    for (const [, path, anchor] of readFileSync(at(page), "utf8").matchAll(
      /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g,
    )) {
      const target = readFileSync(new URL(path, `file://${at(page)}`), "utf8");
      const headings = [...target.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\p{L}\p{N} -]/gu, "")
          .replaceAll(" ", "-"),
      );
      if (anchor) expect(headings, `${page} → ${path}`).toContain(anchor);
    }
  }
});

test("the brute-force cases survive the boundary", () => {
  const cases = JSON.parse(readFileSync(at("tests/reference/sparse-models.json"), "utf8"));
  expect(cases).toHaveLength(48);
  for (const { name, call, request, ...expected } of cases) {
    const model = readModel(JSON.stringify(expected.model));
    if (call === "value") expect(value(model, request).value, name).toBeCloseTo(expected.value, 8);
    else {
      const found = coverage(model, request);
      for (const [side, rows] of Object.entries(expected.log10)) {
        for (const [row, log10] of Object.entries(rows)) {
          if (log10 === "infinite")
            expect(found[side][row]).toMatchObject({ basis: "infinite", value: null, log10: null });
          else expect(found[side][row].log10, name).toBeCloseTo(log10, 8);
        }
      }
    }
  }
});

test("bad arguments are real errors that name the field, and leave the package working", () => {
  const { model, target } = preset({ name: "A" });
  const freed = preset({ name: "A" }).model;
  freed.free();
  const refusals = [
    [() => value(model, { policy: target, horizn: 3 }), /horizn/],
    [() => value(model, { policy: target, horizon: Number.NaN }), /horizon/],
    [() => value(model, { policy: { kind: "softmax", weights: [[1]], beta: 1 } }), /weights/],
    [() => value(model), /missing.*policy/],
    [() => value(freed, { policy: target }), /model/i],
    [() => value({}, { policy: target }), /model/i],
    [() => updateBelief(model, { belief: [0.5, 0.6], action: 0, observation: 0 }), /belief/],
    [() => updateBelief(model, { belief: [0.5, 0.5], action: "jump", observation: 0 }), /jump.*keep/s],
    [() => cover({ beliefs: new Float64Array([1, 0, 1]), dimension: 2, epsilon: 0.1 }), /dimension/],
    [() => preset({ name: "tigre" }), /tigre.*tiger/s],
  ];
  for (const [call, message] of refusals) {
    expect(call).toThrow(
      expect.objectContaining({
        code: expect.stringMatching(/^invalid/),
        message: expect.stringMatching(message),
      }),
    );
    expect(call).toThrow(Error);
  }
  expect(value(model, { policy: target, horizon: 1 }).value).toBeCloseTo(0.5, 12);
});

test("a request of the wrong shape is refused in plain words, with its place", () => {
  const { model, target: policy } = preset({ name: "A" });
  const log = simulate(model, { policy, episodes: 5, horizon: 2 });
  const estimating = (estimators) => () => evaluate(log, { target: policy, discount: 1, estimators });
  const refusals = [
    [
      () => value(model, { policy, horizon: {} }),
      "horizon: Expected a whole number from 0 to 4294967295, but found an object.",
    ],
    [
      () => value(model, { policy, horizon: 2.5 }),
      "horizon: Expected a whole number from 0 to 4294967295, but found 2.5.",
    ],
    [
      () => value(model, { policy, discount: "a, expected b" }),
      'discount: Expected a number, but found the text "a, expected b".',
    ],
    [() => value(model, { policy: {} }), 'policy: This is missing the field "kind". Add it.'],
    [
      () => value(model, { policy: { kind: "uniform", beta: 1 } }),
      'policy: There is no field "beta" here. Remove it.',
    ],
    [
      () => solve(model, { method: "vi" }),
      'method: "vi" is not one of the choices. Use one of: pointBased, qmdp.',
    ],
    [estimating({ kind: "is" }), "estimators: Expected an array, but found an object."],
  ];
  for (const [call, message] of refusals)
    expect(call).toThrow(expect.objectContaining({ code: "invalidRequest", message }));

  // Each value of a valid request is replaced, in turn, by values of every other kind.
  const wrong = [null, true, -1, 0.5, "x", [], [[{}]], {}, { x: 1 }];
  const damaged = (value) => [
    ...wrong,
    ...Object.entries(typeof value === "object" ? value : {}).flatMap(([key, inner]) =>
      damaged(inner).map((other) => Object.assign(structuredClone(value), { [key]: other })),
    ),
  ];
  const abstraction = { kind: "window", length: 1 };
  const estimators = [
    { kind: "fqe", abstraction },
    { kind: "doubleSampling", features: "tents" },
  ];
  const columns = { reward: "r", observation: [{ name: "o", bins: 2 }], behaviorProbability: 0.5 };
  const messages = [
    [(request) => evaluate(log, request), { target: policy, discount: 1, estimators, seed: 1 }],
    [
      (request) => coverage(model, request),
      { target: policy, behavior: policy, horizon: 1, abstraction, fdvf: false },
    ],
    [(request) => readLog("o,action,r\n1,a,1\n2,b,0\n", request), { columns }],
    [(request) => core.writeModel(model, request), { format: "json" }],
    [(request) => updateBelief(model, request), { belief: [1, 0], action: 0, observation: 0 }],
    [preset, { name: "ring", mixing: [0.1, 0.2] }],
  ].flatMap(([call, request]) =>
    damaged(request).flatMap((other) => {
      try {
        call(other);
        return [];
      } catch (error) {
        return error.code ? error.message : `No code: ${error.message}`;
      }
    }),
  );
  expect(messages.length).toBeGreaterThan(300);
  const serde =
    /No code|invalid (type|value|length)|variant|struct\b|enum|sequence|\bmap\b|tuple|\bunit\b|[uif](8|32|64|size)|`/;
  expect([...new Set(messages.filter((message) => serde.test(message)))]).toEqual([]);
});

test("an exception in a progress callback cancels a long call, is rethrown, and leaves the package working", () => {
  const { model, behavior, target } = preset({ name: "B" });
  const drawing = { policy: behavior, episodes: 300, horizon: 10 };
  const log = simulate(model, drawing);
  const { text } = core.writeLog(log);
  const reached = core.reachableBeliefs(model, { policy: behavior, horizon: 6 });
  const abstraction = { kind: "window", length: 2 };
  const calls = {
    cover: [{ ...reached, epsilon: 0.01 }],
    coverage: [model, { behavior, target, horizon: 20, abstraction, budget: 1e6 }],
    evaluate: [log, { target, model, discount: 0.9 }],
    fitModel: [log, { states: 2, budget: 1e6 }],
    loggedBeliefs: [model, { log }],
    reachableBeliefs: [model, { policy: behavior, horizon: 40, budget: 1e6 }],
    readLog: [text, {}],
    simulate: [model, drawing],
    solve: [preset({ name: "tiger" }).model, { budget: 1e6 }],
    value: [model, { policy: target, horizon: 40, budget: 1e5 }],
  };
  for (const [name, args] of Object.entries(calls)) {
    const reports = [];
    const whole = core[name](...args, (fraction) => reports.push(fraction));
    expect(reports.at(-1), name).toBe(1);
    for (const stopAt of new Set([0, reports.length >> 1, reports.length - 1])) {
      const [stop, heard] = [{ stopAt }, []];
      let caught;
      try {
        core[name](...args, (fraction) => {
          if (heard.push(fraction) > stopAt) throw stop;
        });
      } catch (error) {
        caught = error;
      }
      expect(caught, `${name} at report ${stopAt}`).toBe(stop);
      expect(heard, name).toEqual(reports.slice(0, stopAt + 1));
    }
    const content = (result) => result.rows ?? result.initial ?? result;
    expect(content(core[name](...args)), name).toEqual(content(whole));
  }
});

test("a batch of updates is the updates one by one, and feeds the next call", () => {
  const { model } = preset({ name: "tiger" });
  const rows = Array.from({ length: 50 }, (_, row) => [row / 49, 1 - row / 49]);
  const action = rows.map((_, row) => (row % 4 ? "listen" : 1));
  const observation = Uint8Array.from(rows, (_, row) => row % 2);
  const found = updateBelief(model, { beliefs: rows.flat(), action, observation });
  const each = rows.map((belief, row) =>
    updateBelief(model, { belief, action: action[row], observation: observation[row] }),
  );
  expect([...found.beliefs]).toEqual(each.flatMap(({ belief }) => belief));
  expect([...found.probabilities]).toEqual(each.map(({ probability }) => probability));
  expect(found.probabilities[1]).toBeCloseTo((0.15 + 48 * 0.85) / 49, 12);
  const next = updateBelief(model, { ...found, action: "open-left", observation: 0 });
  expect(cover({ ...next, epsilon: 0.01 }).centers).toEqual([0]);
  expect(() => updateBelief(model, { beliefs: rows, action: 0, observation: 0 })).toThrow(/flat\(\)/);
  expect(() => updateBelief(model, { ...found, action: [0, 1], observation: 0 })).toThrow(
    /action has 2 items/,
  );
});

test("what cover returns goes wherever an abstraction does", () => {
  const { model, behavior, target } = preset({ name: "machine" });
  const reached = core.reachableBeliefs(model, { policy: behavior, horizon: 5 });
  const net = cover({ ...reached, epsilon: 0.2 });
  const centers = net.centers.map((row) => reached.beliefs.slice(2 * row, 2 * row + 2));
  const log = simulate(model, { policy: behavior, episodes: 50, horizon: 4 });
  const results = (abstraction) => [
    coverage(model, { behavior, target, horizon: 4, abstraction }),
    value(model, { policy: { kind: "lifted", policy: target, abstraction }, horizon: 4 }),
    evaluate(log, { target, model, discount: 1, estimators: [{ kind: "fqe", abstraction }] }).estimates,
  ];
  expect(centers.length).toBeGreaterThan(2);
  expect(results(structuredClone(net))).toEqual(results({ kind: "cover", centers }));
});
