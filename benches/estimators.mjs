// npm run bench -- estimators: each estimator's memory.
import init from "../dist/package/node.js";
import { figure } from "../dist/wasm/beliefcover.js";
import { main } from "../scripts/lib/shell.mjs";
import { count, table } from "./lib/report.mjs";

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
  sumsKept();
});
