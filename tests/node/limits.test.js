// Past a limit, the built package refuses by name and allocates next to nothing. `npm run bench -- limits` times it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { freshInstance } from "../../benches/lib/instance.mjs";
import { at } from "../../scripts/lib/project.mjs";
import { PAST_LIMITS } from "./past-limits.js";

const MOST_MEGABYTES = 20;

test.each(PAST_LIMITS)("%s is past the limit on %s", async (_, counted, prepare) => {
  const { api, megabytes } = await freshInstance();
  const message = expect.stringMatching(new RegExp(`\\d ${counted}.*, and the limit is \\d`));
  expect(prepare(api)).toThrow(expect.objectContaining({ code: "limit", message }));
  expect(megabytes()).toBeLessThan(MOST_MEGABYTES);
  expect(api.preset({ name: "tiger" }).model.states).toHaveLength(2);
});

test("an estimator that needs too many features says so, and the others still answer", async () => {
  const { api } = await freshInstance();
  const { model, behavior, target } = api.preset({ name: "C" });
  const log = api.simulate(model, { policy: behavior, episodes: 500, horizon: 20, doubleSample: true });
  const estimators = [{ kind: "doubleSampling", epsilon: 1e-4 }, { kind: "wis" }];
  const [refused, answered] = api.evaluate(log, { target, model, discount: 0.9, estimators }).estimates;
  expect(refused.unavailable).toMatch(/more than \d+ centres for its features/);
  expect(answered.value.value).toBeGreaterThan(0);
});

test("an estimator whose windows can't all be kept says so, and the others still answer", async () => {
  const { api, megabytes } = await freshInstance();
  const target = { kind: "uniform" };
  const log = api.simulate(api.preset({ name: "A" }).model, {
    policy: target,
    episodes: 2,
    horizon: 100_000,
  });
  const estimators = [{ kind: "fqe", abstraction: { kind: "window", length: 1000 } }, { kind: "wis" }];
  const [refused, answered] = api.evaluate(log, { target, discount: 0.9, estimators }).estimates;
  expect(refused.unavailable).toMatch(/symbols in distinct windows/);
  expect(answered.value.value).toBeGreaterThan(0);
  expect(megabytes()).toBeLessThan(100);
});

test("the greatest budget samples when memory is full, and does not run out of it", async () => {
  const { api, megabytes } = await freshInstance();
  const { model, behavior } = api.preset({ name: "ring", states: 300 });
  const request = { behavior, target: behavior, horizon: 12, abstraction: { kind: "window", length: 12 } };
  const found = api.coverage(model, { ...request, budget: 1e12 });
  expect(found.history.linf.value).toBeCloseTo(1, 9);
  expect(found.abstract.linf.basis).toBe("atLeast");
  expect(megabytes()).toBeLessThan(1500);
});

test("a log too large for one string is refused before any of it is written", async () => {
  const { api, megabytes } = await freshInstance();
  const { model, behavior } = api.preset({ name: "A" });
  const log = api.simulate(model, { policy: behavior, episodes: 130_000, horizon: 50 });
  const before = megabytes();
  expect(() => api.writeLog(log)).toThrow(/52000000 cells in a written log/);
  expect(megabytes()).toBeLessThan(before + 1);
});

test("running out of memory is a limit error, and the package goes on working", () => {
  const program = `import init, { evaluate, preset, simulate } from "beliefcover";
    await init();
    const { model, behavior: policy } = preset({ name: "C" });
    const draw = (episodes) => simulate(model, { policy, episodes, horizon: 50 });
    const refusal = (call) => { try { call(); } catch ({ code, message }) { return { code, message }; } };
    const inAdvance = refusal(() => draw(100000));
    const log = draw(10000);
    const estimators = [{ kind: "fqe", abstraction: { kind: "history" } }];
    const midway = refusal(() => evaluate(log, { target: policy, model, discount: 1, estimators }));
    console.log(JSON.stringify({ inAdvance, midway, rows: [log.rows, draw(2).rows] }));`;
  // 32 MiB, in pages of 64 KiB.
  const args = ["--wasm-max-mem-pages=512", "--input-type=module", "--eval", program];
  const refusal = { code: "limit", message: expect.stringContaining("not enough memory") };
  expect(JSON.parse(execFileSync(process.execPath, args, { cwd: at(".") }))).toEqual({
    inAdvance: refusal,
    midway: refusal,
    rows: [500_000, 100],
  });
});

test("the manual states every limit, with its figure", () => {
  const declared = readFileSync(at("src/limits.rs"), "utf8").matchAll(
    /most: ([\d_]+|1 << \d+),\s+what: "(.+?)"/g,
  );
  const figure = (most) =>
    most.includes("<<") ? `2^${most.slice(5)}` : Number(most.replaceAll("_", "")).toLocaleString("en-US");
  const limits = [...declared].map(([, most, what]) => `${figure(most)} ${what}`);
  const stated = readFileSync(at("docs/limits.md"), "utf8").matchAll(/^\| \*\*(.+?)\*\* (.+?) +\|/gm);
  expect(limits.length).toBeGreaterThan(10);
  expect([...stated].map(([, most, what]) => `${most} ${what}`).sort()).toEqual(limits.sort());
});
