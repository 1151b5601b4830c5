// npm run bench -- accuracy: the three tables of errors in docs/evidence.md. It fails if a method misses its target.
import { readFileSync } from "node:fs";
import { figure, initSync, preset, value } from "../dist/wasm/beliefcover.js";
import { at } from "../scripts/lib/project.mjs";
import { Failure, main } from "../scripts/lib/shell.mjs";
import { count, table } from "./lib/report.mjs";

/** How far an error may exceed that of an independent implementation. Both are over 20 seeds. */
const ALLOWANCE = 1.5;
const SHARED = { epsilon: 0, windowLength: 0, features: "tents", penalty: 0, runs: 20, seed: 1 };

const print = (number, digits = 2) =>
  Math.abs(number) >= 1e4
    ? number.toExponential(1).replace("e+", "e")
    : number.toPrecision(digits).replace("-", "−");
const ratios = [];

/** Runs one method as the figure `estimators` does. Returns its errors at each of `places`, which are values of the swept setting. */
function measure(settings, method, places) {
  const found = figure("estimators", { settings: { ...SHARED, ...settings, methods: [method], places } });
  const read = (curve) => places.map((place) => curve.find(({ x }) => x === place).y.value);
  return {
    errors: read(found.methods[0].errors),
    truths: () => read(found.truths),
    inTheory: () => read(found.importanceErrors),
  };
}

/** A row of errors, each with its target in brackets if it has one. */
function row(label, errors, targets) {
  ratios.push(...(targets ?? []).map((target, i) => ({ label, ratio: errors[i] / target })));
  return [
    label,
    ...errors.map((error, i) => print(error, error < 1 ? 2 : 3) + (targets ? ` (${targets[i]})` : "")),
  ];
}

function machine() {
  const horizons = [4, 16, 64];
  const run = (method, more) =>
    measure({ model: "machine", sweep: "horizon", horizon: 64, episodes: 1000, ...more }, method, horizons);
  const plain = run("is");
  table(
    "accuracy-machine",
    ["Error for each step", ...horizons.map((horizon) => `H = ${horizon}`)],
    [
      ["True value J", ...plain.truths().map((truth) => print(truth, 5))],
      row("IS, in theory", plain.inTheory()),
      row("IS, measured", plain.errors),
      row("WPDIS", run("wpdis").errors),
      row("FQE on histories", run("fqe-history").errors),
      row("Windowed IS, T = 4", run("truncated-is", { windowLength: 4 }).errors),
      row("FQE on a cover, ε = 0.05", run("fqe-cover", { epsilon: 0.05 }).errors, [0.014, 0.011, 0.008]),
      row("Double sampling, ε = 0.2", run("double-sampling", { epsilon: 0.2 }).errors, [0.01, 0.007, 0.0042]),
    ],
  );
}

function drift() {
  const windows = [1, 2, 3, 4, 5, 6, 8];
  const run = (method, episodes) =>
    measure({ model: "drift", sweep: "window", horizon: 20, episodes }, method, windows);
  const { model, target } = preset({ name: "drift" });
  const worth = (policy) => value(model, { policy, horizon: 20 }).value;
  const truth = worth(target);
  const lifted = (length) =>
    worth({ kind: "lifted", policy: target, abstraction: { kind: "window", length } });
  table(
    "accuracy-drift",
    [`Error, where J = ${print(truth, 5)}`, ...windows.map((window) => `T = ${window}`)],
    [
      ["J of the cut target, less J", ...windows.map((window) => print(lifted(window) - truth, 3))],
      row(
        "FDVF, cut target, n = 200",
        run("truncated-fdvf", 200).errors,
        [2.14, 1.75, 1.04, 0.79, 1.22, 2.15, 3.84],
      ),
      row(
        "FDVF, cut target, n = 2,000",
        run("truncated-fdvf", 2000).errors,
        [2.08, 1.64, 0.9, 0.57, 0.38, 0.33, 2.41],
      ),
      row("FDVF, n = 2,000", run("fdvf", 2000).errors, [0.42, 0.49, 0.37, 0.32, 0.21, 0.24, 2.39]),
      row("Windowed IS, n = 2,000", run("truncated-is", 2000).errors),
    ],
  );
}

function wear() {
  const sizes = [100, 1000, 10_000];
  const run = (method) =>
    measure(
      { model: "wear", sweep: "episodes", horizon: 20, episodes: 10_000, windowLength: 1 },
      method,
      sizes,
    );
  const fdvf = run("fdvf");
  table(
    "accuracy-wear",
    [`Error, where J = ${print(fdvf.truths()[0], 5)}`, ...sizes.map((size) => `n = ${count(size)}`)],
    [row("FDVF, T = 1", fdvf.errors, [1.48, 0.53, 0.16]), row("FQE, T = 1", run("fqe-window").errors)],
  );
}

await main(() => {
  initSync({ module: readFileSync(at("dist/wasm/beliefcover_bg.wasm")) });
  machine();
  drift();
  wear();
  const { label, ratio } = ratios.reduce((a, b) => (b.ratio <= a.ratio ? a : b));
  const verdict = `The error furthest above its target is ${ratio.toFixed(2)} times it: ${label}.`;
  if (!(ratio <= ALLOWANCE)) throw new Failure(verdict);
  console.log(`\n${verdict}`);
});
