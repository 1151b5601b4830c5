// npm run bench -- calibration [--seeds 5]: how often each verdict is given, and how often its interval holds the truth
import { parseArgs } from "node:util";
import init, { evaluate, fitModel, preset, simulate, value } from "../dist/package/node.js";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import { count, table } from "./lib/report.mjs";

const PRESETS = ["A", "B", "C", "machine", "drift", "wear", "tiger", "tree", "lock"];
const EPISODES = [50, 300, 1000];
const HORIZONS = [1, 4, 10, 25];
/** The share of steps at which the logger acts at random, instead of as the target does. */
const LOGGERS = { "a uniform logger": 1, "a logger near the target": 0.3 };
const LEVELS = ["supported", "weak", "unsupported"];
const REQUIRED_COVERAGE = 0.9;
const REQUIRED_RMSE = 0.3;
const FITS = 20;

const WEIGHING = [{ kind: "doublyRobust", weighted: true }, { kind: "wpdis" }];
const ASSUMING = ["fdvf", "truncatedIs", "fqe", "marginalizedIs"].map((kind) => ({ kind }));

/** The default list's headline, less the cover. Those that assume something lead only if the others have no interval. */
function judge(log, request) {
  const first = evaluate(log, { ...request, estimators: WEIGHING });
  if (first.estimates[first.headline?.index]?.interval) return first;
  return evaluate(log, { ...request, estimators: [...WEIGHING, ...ASSUMING] });
}

const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
const holds = ([low, high], truth) => low - 1e-9 <= truth && truth <= high + 1e-9;

/** Every run has a seed of its own. */
function* runs(seeds) {
  let seed = 0;
  for (const name of PRESETS) {
    step(`Simulating ${name}`);
    for (const horizon of HORIZONS) {
      // The lock is kept short enough to open.
      const { model, target } = preset({ name, ...(name === "lock" && { length: 4 }) });
      const truth = value(model, { policy: target, horizon, budget: 1e8 }).value;
      // The model is given only so that a policy which acts on beliefs can be replayed.
      const request = { target, discount: model.discount, model };
      for (const [logger, epsilon] of Object.entries(LOGGERS)) {
        const policy = { kind: "epsilonGreedy", policy: target, epsilon };
        for (const episodes of EPISODES) {
          for (let i = 0; i < seeds; i++) {
            const log = simulate(model, { policy, episodes, horizon, seed: ++seed });
            const { verdict, headline, estimates } = judge(log, { ...request, seed });
            log.free();
            const { interval, assumption } = estimates[headline?.index] ?? {};
            yield {
              name,
              horizon,
              episodes,
              logger,
              level: verdict.level,
              assumption,
              holds: interval && holds(interval, truth),
            };
          }
        }
      }
    }
  }
}

/** Of the runs whose headline has an interval: their number, and how many hold the truth. */
function tally(runs) {
  const given = runs.filter(({ holds }) => typeof holds === "boolean");
  return { given: given.length, held: given.filter(({ holds }) => holds).length };
}

function calibrate(seeds) {
  const all = [...runs(seeds)];
  const at = (some, level) => some.filter((run) => run.level === level);
  const row = (label, some) => [
    label,
    ...LEVELS.map((level) => percent(at(some, level).length, some.length)),
    ...[
      at(some, "supported"),
      at(some, "weak").filter((run) => !run.assumption),
      some.filter((run) => run.assumption),
    ]
      .map(tally)
      .map(({ given, held }) => (given ? `${percent(held, given)} of ${count(given)}` : "–")),
  ];
  const by = (key, label = String) =>
    [...new Set(all.map((run) => run[key]))].map((value) =>
      row(
        label(value),
        all.filter((run) => run[key] === value),
      ),
    );
  table(
    "calibration",
    [
      "Runs",
      "Supported",
      "Weak",
      "Unsupported",
      "Held, if supported",
      "Held, if weak",
      "Held, under an assumption",
    ],
    [
      row(`**All ${count(all.length)}**`, all),
      ...by("name"),
      ...by("logger"),
      ...by("episodes", (n) => `n = ${count(n)}`),
      ...by("horizon", (steps) => `H = ${steps}`),
    ],
  );
  const { given, held } = tally(at(all, "supported"));
  if (!(held >= REQUIRED_COVERAGE * given && given > 0))
    throw new Failure(
      `Supported intervals hold the truth in ${percent(held, given)} of runs, which is too few.`,
    );
}

/** Wear, with 1,000 episodes of 20 steps and no model given. */
function fittedBeliefs(seeds) {
  step("Fitting models to wear");
  const { model, behavior, target } = preset({ name: "wear" });
  const truth = value(model, { policy: target, horizon: 20 }).value;
  const fqe = (abstraction) => ({ kind: "fqe", abstraction });
  const estimators = {
    "FQE, cover of fitted beliefs": fqe({ kind: "cover" }),
    "FQE, window 1": fqe({ kind: "window", length: 1 }),
    "FQE, window 3": fqe({ kind: "window", length: 3 }),
    "Weighted per-decision IS": { kind: "wpdis" },
  };
  const results = Array.from({ length: seeds }, (_, i) => {
    const log = simulate(model, { policy: behavior, episodes: 1000, horizon: 20, seed: i + 1 });
    const fitted = fitModel(log, { seed: i + 1 });
    const { estimates } = evaluate(log, {
      target,
      discount: 1,
      model: fitted,
      estimators: Object.values(estimators),
    });
    return [...estimates, { value: value(fitted, { policy: target, horizon: 20 }) }];
  });
  const rows = [...Object.keys(estimators), "The fitted model's own value"].map((name, i) => {
    const squares = results.reduce((sum, all) => sum + (all[i].value.value - truth) ** 2, 0);
    const { given, held } = tally(
      results.map(({ [i]: { interval } }) => ({ holds: interval && holds(interval, truth) })),
    );
    return [name, Math.sqrt(squares / seeds).toFixed(2), `${given} of ${seeds}`, given ? held : "–"];
  });
  table("fitted", ["Estimator", "RMSE", "Intervals given", "Of which held the truth"], rows);
  if (!(Number(rows[0][1]) < REQUIRED_RMSE))
    throw new Failure(`The cover's RMSE is not under ${REQUIRED_RMSE}.`);
}

await main(async () => {
  const seeds = Number(parseArgs({ options: { seeds: { type: "string", default: "5" } } }).values.seeds);
  await init();
  calibrate(seeds);
  fittedBeliefs(FITS);
});
