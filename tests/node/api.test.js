// The built package, as a program in Node uses it.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import init, { cover, coverage, preset, readModel, updateBelief, value } from "../../dist/package/node.js";
import { at } from "../../scripts/lib/project.mjs";

await init();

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
