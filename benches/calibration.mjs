// npm run bench -- calibration [--seeds 20]: how often each verdict is given, and how often its interval holds the truth
import { parseArgs } from "node:util";
import init, { evaluate, preset, simulate, value } from "../dist/package/node.js";
import { Failure, main } from "../scripts/lib/shell.mjs";
import { count, table } from "./lib/report.mjs";

const PRESETS = ["A", "B", "C", "machine", "drift", "wear", "tiger", "tree", "lock"];
const EPISODES = [50, 300, 2000];
const HORIZONS = [1, 4, 10, 25];
const LEVELS = ["supported", "weak", "unsupported"];
const REQUIRED = 0.9;

const percent = (part, whole) => (whole === 0 ? "–" : `${((100 * part) / whole).toFixed(0)}%`);

/** One simulated log for each seed, judged as a user's would be: the estimators see no model. */
function* runs(seeds) {
  let seed = 0;
  for (const name of PRESETS) {
    for (const horizon of HORIZONS) {
      // A lock must be short enough to open within the horizon.
      const { model, behavior, target } = preset({
        name,
        ...(name === "lock" && { length: Math.min(horizon + 1, 6) }),
      });
      const truth = value(model, { policy: target, horizon, budget: 2e8 });
      // A policy that acts on beliefs needs the model to be replayed, but no estimator below uses it.
      const request = { target, discount: model.discount, model, estimators: ESTIMATORS };
      for (const episodes of EPISODES) {
        for (let i = 0; i < seeds; i++) {
          const log = simulate(model, { policy: behavior, episodes, horizon, seed: ++seed });
          const { verdict, headline, estimates } = evaluate(log, { ...request, seed });
          log.free();
          const chosen = headline && estimates[headline.index];
          const [low, high] = chosen?.interval ?? [];
          const slack = 1e-9;
          const covers = low - slack <= truth.value && truth.value <= high + slack;
          yield { name, horizon, episodes, level: verdict.level, chosen, covers };
        }
      }
    }
    console.error(`${name} is done`);
  }
}

/** The default list, less the one that would use the model. */
const ESTIMATORS = [
  ...["is", "wis", "pdis", "wpdis", "fqe", "truncatedIs", "marginalizedIs", "fdvf"].map((kind) => ({ kind })),
  { kind: "doublyRobust", weighted: true },
];

function covered(some) {
  const given = some.filter(({ chosen }) => chosen?.interval);
  const held = given.filter(({ covers }) => covers).length;
  return {
    share: held / given.length,
    text: given.length ? `${percent(held, given.length)} of ${count(given.length)}` : "–",
  };
}

await main(async () => {
  const { values } = parseArgs({ options: { seeds: { type: "string", default: "20" } } });
  await init();
  const all = [...runs(Number(values.seeds))];
  const at = (some, level) => some.filter((run) => run.level === level);
  const row = (label, some) => [
    label,
    ...LEVELS.map((level) => percent(at(some, level).length, some.length)),
    covered(at(some, "supported")).text,
    covered(at(some, "weak").filter(({ chosen }) => !chosen?.assumption)).text,
    covered(some.filter(({ chosen }) => chosen?.assumption)).text,
  ];
  const by = (key, values, label) =>
    values.map((value) =>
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
      "Covered when supported",
      "Covered when weak",
      "Covered under an assumption",
    ],
    [
      row(`**All ${count(all.length)}**`, all),
      ...by("name", PRESETS, String),
      ...by("episodes", EPISODES, (n) => `n = ${count(n)}`),
      ...by("horizon", HORIZONS, (steps) => `H = ${steps}`),
    ],
  );
  if (process.env.DUMP) (await import("node:fs")).writeFileSync(process.env.DUMP, JSON.stringify(all));
  if (!(covered(at(all, "supported")).share >= REQUIRED))
    throw new Failure(`Supported intervals cover the truth in under ${100 * REQUIRED}% of runs.`);
});
