// npm run bench -- calibration [FAMILY...] [--runs 24] [--batch 1]: how often the answer has an interval, how often that misses, and how wide it is
import { parseArgs } from "node:util";
import init, { evaluate, fitModel, preset, simulate, value } from "../dist/package/node.js";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import {
  FAMILIES,
  given,
  LEAST_ANSWERED,
  MOST_MISSED,
  MOST_WIDTH,
  runFamily,
  share,
  width,
} from "./lib/calibration/study.mjs";
import { count, table } from "./lib/report.mjs";

const REQUIRED_RMSE = 0.3;
const FITS = 20;

const percent = (fraction) => (Number.isNaN(fraction) ? "–" : `${(100 * fraction).toFixed(0)}%`);
const columns = (runs) => [
  ...[share(runs, "supported"), share(runs, "answered"), share(given(runs), "missed")].map(percent),
  Number.isFinite(width(runs)) ? width(runs).toFixed(1) : "–",
];

const rmse = (runs) => Math.hypot(...given(runs).map((run) => run.error)) / Math.sqrt(given(runs).length);

const fails = ({ mostMissed = MOST_MISSED, mustAnswer, reference }, bySize) =>
  share(given(bySize.flat()), "missed") > mostMissed ||
  (mustAnswer && share(bySize.flat(), "answered") < LEAST_ANSWERED) ||
  (reference && !(rmse(bySize.at(-1)) <= 1.5 * reference));

/** For each check, the runs whose verdict it alone decided, and how many of their intervals miss if it is switched off. */
function switchOff(decided) {
  const rows = [...new Set(decided.map(({ code }) => code))].sort().map((code) => [
    `\`${code}\``,
    ...["unsupported", "weak"].flatMap((level) => {
      const own = decided.filter((one) => one.code === code && one.level === level);
      return [own.length, percent(share(own, "missed"))];
    }),
  ]);
  table(
    "checks",
    ["Check", "Intervals withheld", "Which would miss", "Verdicts made weak", "Which miss"],
    rows,
  );
}

/** Returns the names of the families that miss too often, answer too seldom or err too far. */
function calibrate(families, runsAtEachSize, batch) {
  const [failed, errors, all] = [[], [], []];
  const rows = families.map((family) => {
    step(family.name);
    const draw = (count, batch) => family.sizes.map((size) => runFamily(family, size, count, batch));
    let bySize = draw(runsAtEachSize, batch);
    // Of so many families, chance takes a few past the limit. Those are judged on five times as many runs.
    if (fails(family, bySize))
      bySize = draw(4 * runsAtEachSize, batch + 10).map((more, at) => [...bySize[at], ...more]);
    const runs = bySize.flat();
    all.push(...runs);
    if (fails(family, bySize)) failed.push(family.name);
    const error = rmse(bySize.at(-1)).toFixed(2);
    if (family.isLong) errors.push([family.name, count(family.sizes.at(-1)), error, family.reference ?? "–"]);
    return [
      family.name + (family.mustAnswer ? " †" : ""),
      family.sizes.map(count).join("; "),
      runs.length,
      ...columns(runs),
    ];
  });
  if (width(all) > MOST_WIDTH) failed.push("all together");
  table(
    "calibration",
    ["Family", "Episodes", "Runs", "Supported", "Given an interval", "Of which missed", "Width"],
    [...rows, ["All", "", count(all.length), ...columns(all)]],
  );
  switchOff(all.flatMap(({ decided }) => decided ?? []));
  if (errors.length > 0)
    table(
      "ladder",
      ["System", "Episodes", "RMSE", "An independent implementation, given the number of states"],
      errors,
    );
  return failed;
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
    const intervals = results.map((all) => all[i].interval).filter(Boolean);
    const [given, held] = [
      intervals.length,
      intervals.filter(([low, high]) => low <= truth && truth <= high).length,
    ];
    return [name, Math.sqrt(squares / seeds).toFixed(2), `${given} of ${seeds}`, given ? held : "–"];
  });
  table("fitted", ["Estimator", "RMSE", "Intervals given", "Of which held the truth"], rows);
  if (!(Number(rows[0][1]) < REQUIRED_RMSE))
    throw new Failure(`The cover's RMSE is not under ${REQUIRED_RMSE}.`);
}

await main(async () => {
  const options = { runs: { type: "string", default: "24" }, batch: { type: "string", default: "1" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const named = FAMILIES.filter(({ name }) => positionals.some((part) => name.includes(part)));
  await init();
  const failed = calibrate(
    positionals.length > 0 ? named : FAMILIES,
    Number(values.runs),
    Number(values.batch),
  );
  if (positionals.length === 0) fittedBeliefs(FITS);
  if (failed.length > 0)
    throw new Failure(
      `These families miss too often, answer too seldom, err too far or are too wide: ${failed.join("; ")}.`,
    );
});
