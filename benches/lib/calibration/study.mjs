// Runs one family of logs through `evaluate`, and records whether the headline's interval holds the true value.
import { evaluate, fitModel, preset, readLog, simulate, value } from "../../../dist/package/node.js";
import { csv } from "./logs.mjs";
import { MEASURED } from "./measured.mjs";
import { ONE_STEP } from "./one-step.mjs";
import { seeded } from "./random.mjs";
import { SEQUENTIAL } from "./sequential.mjs";

/** The most that a family's intervals may miss, and the least that it must be given one, as shares of all its runs. */
export const MOST_MISSED = 0.1;
export const LEAST_ANSWERED = 0.9;

const PRESETS = ["A", "B", "C", "machine", "drift", "wear", "tiger", "tree", "lock"];
const HORIZONS = [1, 4, 10, 25];
/** The share of steps at which the logger acts at random, instead of as the target does. */
const EXPLORATION = [1, 0.3];

/** Each run takes the next horizon and logger in turn. */
function presetFamily(name) {
  const truths = new Map();
  return {
    name: `Preset ${name}`,
    sizes: [50, 300, 1000],
    draw(_, episodes, seed) {
      // The lock is kept short enough to open.
      const { model, target } = preset({ name, ...(name === "lock" && { length: 4 }) });
      const [horizon, epsilon] = [HORIZONS[seed % 4], EXPLORATION[(seed >> 2) % 2]];
      if (!truths.has(horizon))
        truths.set(horizon, value(model, { policy: target, horizon, budget: 1e8 }).value);
      const log = simulate(model, {
        policy: { kind: "epsilonGreedy", policy: target, epsilon },
        episodes,
        horizon,
        seed,
      });
      return { log, model, target, discount: model.discount, truth: truths.get(horizon) };
    },
  };
}

export const FAMILIES = [...ONE_STEP, ...SEQUENTIAL, ...MEASURED, ...PRESETS.map(presetFamily)];

const IMPORTANCE_SAMPLING = [
  { kind: "doublyRobust", weighted: true },
  ...["wpdis", "pdis", "wis", "is"].map((kind) => ({ kind })),
];

/** The default headline, if it has an interval. Without covariates, importance sampling leads if it has one, so the slow estimators need not run. */
export function headlineOf(log, request) {
  for (const estimators of log.roles.covariates?.length ? [undefined] : [IMPORTANCE_SAMPLING, undefined]) {
    const { estimates, headline } = evaluate(log, { ...request, estimators });
    if (estimates[headline?.index]?.interval) return estimates[headline.index];
  }
}

/** `count` runs at one size, each with a seed of its own. */
export function runFamily(family, size, count) {
  const runs = [];
  for (let seed = size * 1000; runs.length < count; seed++) {
    const drawn = family.draw(seeded(seed), size, seed);
    if (!drawn) continue;
    const { rows, columns, fit, truth, logger, log = readLog(csv(rows), { columns }), ...request } = drawn;
    if (fit) request.model = fitModel(log, { seed });
    const headline = headlineOf(log, { discount: 1, seed, ...request });
    for (const handle of [log, request.model]) handle?.free();
    const [low, high] = headline?.interval ?? [];
    const answered = low !== undefined;
    runs.push({
      answered,
      missed: answered && !(low - 1e-9 <= truth && truth <= high + 1e-9),
      headline,
      // Where people differ, most of a value's error is the logged mean's own, so the difference from it is judged.
      error:
        logger === undefined
          ? headline?.value.value - truth
          : headline?.difference.value.value - (truth - logger),
    });
  }
  return runs;
}

/** The share of runs for which a flag is set. */
export const share = (runs, flag) => runs.filter((run) => run[flag]).length / runs.length;
