// npm run bench -- estimators: FDVF's time on a large log, and each estimator's memory.
import init, { evaluate, preset, simulate } from "../dist/package/node.js";
import { figure } from "../dist/wasm/beliefcover.js";
import { main, step } from "../scripts/lib/shell.mjs";
import { timeBest } from "./lib/measure.mjs";
import { count, rough, table } from "./lib/report.mjs";

/** All of `evaluate`, with its checks and its interval. */
function secondsOfFdvf(name, window) {
  const { model, behavior, target } = preset({ name });
  const log = simulate(model, { policy: behavior, episodes: 100_000, horizon: 20, seed: 1 });
  const { seconds } = timeBest(() =>
    evaluate(log, { target, discount: 1, estimators: [{ kind: "fdvf", window }] }),
  );
  log.free();
  return seconds;
}

function sumsKept() {
  const methods = {
    WPDIS: "wpdis",
    "FQE, T = 2": "fqe-window",
    "FDVF, T = 2": "fdvf",
    "Double sampling, ε = 0.2": "double-sampling",
    "FQE on histories": "fqe-history",
  };
  const sizes = [1000, 10_000, 100_000];
  const settings = {
    model: "machine",
    sweep: "episodes",
    horizon: 20,
    epsilon: 0.2,
    windowLength: 2,
    features: "tents",
    penalty: 0,
    runs: 1,
    seed: 1,
  };
  const runs = sizes.map((episodes) =>
    figure("estimators", { settings: { ...settings, episodes, methods: Object.values(methods) } }),
  );
  table(
    "estimators-sums",
    ["Sums kept", ...sizes.map((size) => `n = ${count(size)}`)],
    Object.keys(methods).map((label, i) => [
      label,
      ...runs.map((run) => count(run.methods[i].first.moments)),
    ]),
  );
}

await main(async () => {
  await init();
  step("Timing");
  const times = [
    ["FDVF on 100,000 episodes of 20 steps: `wear`, T = 1", secondsOfFdvf("wear", 1)],
    ["The same on `drift`, T = 4", secondsOfFdvf("drift", 4)],
    ["The same on `drift`, with T chosen from the data", secondsOfFdvf("drift")],
  ];
  table(
    "estimators-time",
    ["Task", "Seconds"],
    times.map(([task, seconds]) => [task, rough(seconds)]),
  );
  sumsKept();
});
