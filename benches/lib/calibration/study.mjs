// Runs one family of logs through `evaluate`, and records whether the answer's interval holds the true value.
import { evaluate, fitModel, preset, readLog, simulate, value } from "../../../dist/package/node.js";
import { csv } from "./logs.mjs";
import { MEASURED } from "./measured.mjs";
import { ONE_STEP } from "./one-step.mjs";
import { seeded } from "./random.mjs";
import { SEQUENTIAL } from "./sequential.mjs";
import { answered, STUDIES } from "./studies.mjs";

/** The most of a family's intervals that may miss, and the fewest of its runs that must get one. */
export const MOST_MISSED = 0.1;
export const LEAST_ANSWERED = 0.9;
/** The most `width` that all the intervals together may have. */
export const MOST_WIDTH = 1.5;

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
      const [horizon, epsilon] = [HORIZONS[seed % 4], EXPLORATION[(seed >>> 2) % 2]];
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

export const FAMILIES = [...ONE_STEP, ...SEQUENTIAL, ...MEASURED, ...STUDIES, ...PRESETS.map(presetFamily)];

const misses = (ends, truth) => !(ends && ends[0] - 1e-9 <= truth && truth <= ends[1] + 1e-9);

/** Null if the reader asks a needless question, as chance makes it about once in 10,000 logs. That run has no answer. */
function read(rows, options) {
  try {
    return readLog(csv(rows), options);
  } catch (error) {
    if (error.question) return null;
    throw error;
  }
}

/** `count` runs at one size, each with a seed of its own. Each `batch` has fresh seeds. */
export function runFamily(family, size, count, batch = 0) {
  const runs = [];
  for (let seed = size * 1000 + batch * 100_000_000; runs.length < count; seed++) {
    const drawn = family.draw(seeded(seed), size, seed);
    if (!drawn) continue;
    const {
      rows,
      columns,
      fit,
      truth,
      logger,
      log = read(rows, answered(family, drawn)),
      ...request
    } = drawn;
    if (!log) {
      runs.push({ answered: false, supported: false });
      continue;
    }
    if (fit) request.model = fitModel(log, { seed });
    const by = (kind) => evaluate(log, { discount: 1, seed, estimators: [{ kind }], ...request });
    const found = by("pooled");
    const { level } = found.verdict;
    const deciding = found.estimates[0].checks.filter((one) => one.level === level && level !== "supported");
    const code = deciding.length === 1 ? deciding[0].code : null;
    // Without the one check that withheld it, the interval would be about that of the pooled weights, or of plain ones.
    const pooled = found.ladder.find(({ kept }) => kept === 0)?.interval;
    const unchecked = found.interval ?? (code && (pooled ?? by("wpdis").estimates[0].noise));
    for (const handle of [log, request.model]) handle?.free();
    const [low, high] = found.interval ?? [];
    const value = found.value?.value;
    runs.push({
      answered: found.interval !== null,
      supported: found.verdict.level === "supported",
      missed: misses(found.interval, truth),
      // The check that alone decided the verdict, and what switching it off would show.
      decided: code && { code, level, missed: misses(unchecked, truth) },
      // The error over the interval's reach on that side.
      used: Math.abs(truth - value) / ((truth < value ? value - low : high - value) + 1e-9),
      // Where people differ, most of a value's error is the logged mean's own, so the difference from it is judged.
      error: logger === undefined ? value - truth : found.difference?.value.value - (truth - logger),
    });
  }
  return runs;
}

export const given = (runs) => runs.filter((run) => run.answered);

/** The share of runs for which a flag is set. */
export const share = (runs, flag) => runs.filter((run) => run[flag]).length / runs.length;

/** The intervals' reach over what their errors need: 1 for exact normal intervals. The median resists a few wild misses. */
export function width(runs) {
  const used = given(runs).map((run) => run.used);
  return 0.6745 / 1.96 / used.sort((a, b) => a - b)[used.length >> 1];
}
