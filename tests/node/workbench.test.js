// What the model workbench says of a model must agree with the exact values beside it. tests/native/captions.rs does the
// same for the article's figures.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { initSync, modelView, preset, readModel, solve, value } from "../../dist/wasm/beliefcover.js";
import { at } from "../../scripts/lib/project.mjs";

initSync({ module: readFileSync(at("dist/wasm/beliefcover_bg.wasm")) });

const GALLERY = "tiger maze tMaze maintenance rockSample workshop ring machine drift wear tree lock".split(
  " ",
);
const CORPUS = process.env.BELIEFCOVER_DATA && `${process.env.BELIEFCOVER_DATA}/corpus`;
const STEPS = 20;

function check(name, model) {
  const {
    qmdp,
    actions,
    rewards,
    planningDiscount: discount,
  } = modelView("summary", { model, settings: {} });
  const target = {
    kind: "alphaVectors",
    vectors: qmdp.weights.map((values, i) => ({ action: actions[i], values })),
  };
  const theorem = modelView("stability", { model, target, settings: {} });
  expect([theorem.holds, theorem.discount], name).toEqual([true, discount]);

  const largest = Math.max(...rewards.map(Math.abs)) / (1 - discount);
  const [unlimited, limited] = [undefined, STEPS].map((horizon) =>
    value(model, { policy: { kind: "uniform" }, horizon, discount }),
  );
  const { lower, upper } = solve(model, { budget: 1e5, discount });
  expect(Math.max(lower, unlimited.value), name).toBeLessThanOrEqual(upper + 1e-6 * largest);
  expect(Math.abs(unlimited.value - limited.value), name).toBeLessThanOrEqual(
    (discount ** STEPS + 1e-6) * largest,
  );
  for (const { value } of [unlimited, limited])
    expect(value === 0 || Math.abs(value) > 1e-14 * largest, `${name}: ${value} is rounding noise`).toBe(
      true,
    );
  model.free();
}

test("Theorem 1, the solver's bounds and the values agree on every model of the gallery", () => {
  for (const name of GALLERY) check(name, preset({ name }).model);
});

test.skipIf(!CORPUS)("and on every public model of up to 1,000 states", () => {
  const { models } = JSON.parse(readFileSync(`${CORPUS}/expected.json`));
  const valid = models.filter(({ status, states }) => status === "valid" && states <= 1000);
  expect(valid.length).toBeGreaterThan(30);
  for (const { file } of valid) check(file, readModel(readFileSync(`${CORPUS}/${file}`)));
});
