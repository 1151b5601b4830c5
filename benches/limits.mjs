// npm run bench -- limits [refusals|growth|awkward|largest]: how quickly a limit refuses, and how time and memory grow below the limits.
import { main, step } from "../scripts/lib/shell.mjs";
import { PAST_LIMITS } from "../tests/node/past-limits.js";
import { corridor, dimCorridor, dirichlet, fromCorpus, observational, uniforms } from "./lib/data.mjs";
import { freshInstance } from "./lib/instance.mjs";
import { REPEATS, timeOnce } from "./lib/measure.mjs";
import { count, publish, rough, table } from "./lib/report.mjs";

const UNIFORM = { kind: "uniform" };
const STEPS = 50;
const rule = (seen, run) => ({ window: [seen], probabilities: { run, repair: 1 - run } });
const TARGET = { kind: "table", rules: [rule("quiet", 0.56), rule("noisy", 0.45)] };

const machine = (api) => api.preset({ name: "machine" });
const draw = (api, rows, { model } = machine(api)) =>
  api.simulate(model, { policy: UNIFORM, episodes: rows / STEPS, horizon: STEPS });

/** The file is made in another instance, so that making it does not count toward the memory. */
async function reading(api, rows) {
  const { api: maker } = await freshInstance();
  const file = Buffer.from(maker.writeLog(draw(maker, rows)).text);
  return () => api.readLog(file);
}

const evaluating = (estimators) => (api, rows) => {
  const log = draw(api, rows);
  return () => api.evaluate(log, { target: TARGET, discount: 0.98, estimators });
};

function withCovariates(api, columns) {
  const covariates = Object.keys(columns).filter((name) => name.startsWith("x"));
  const log = api.logFromColumns(columns, { columns: { covariates } });
  return () => api.evaluate(log, { target: { kind: "tilted", odds: { 1: 2 } }, discount: 1 });
}

/** A title, what is counted, its usual number, and a function from the API and a number to the call. */
const JOBS = [
  [
    "`readModel`, a sparse .pomdp",
    "states",
    5000,
    (api, states) => {
      const file = Buffer.from(corridor(states));
      return () => api.readModel(file);
    },
  ],
  ["`readLog`", "rows", 500_000, reading],
  ["`simulate`", "rows", 500_000, (api, rows) => () => draw(api, rows)],
  [
    "`loggedBeliefs`",
    "rows",
    500_000,
    (api, rows) => {
      const [{ model }, log] = [machine(api), draw(api, rows)];
      return () => api.loggedBeliefs(model, { log, lastOnly: true });
    },
  ],
  [
    "`reachableBeliefs`, 300 states",
    "of budget",
    20_000_000,
    (api, budget) => {
      const { model } = api.preset({ name: "ring", states: 300 });
      return () => api.reachableBeliefs(model, { policy: UNIFORM, horizon: 30, budget });
    },
  ],
  [
    "`cover`, 8 states, ε = 0.384",
    "beliefs",
    100_000,
    (api, rows) => {
      const beliefs = dirichlet(rows, 8);
      return () => api.cover({ beliefs, dimension: 8, epsilon: 0.384 });
    },
  ],
  [
    "`evaluate`, the four IS forms",
    "rows",
    500_000,
    evaluating(["is", "wis", "pdis", "wpdis"].map((kind) => ({ kind }))),
  ],
  [
    "`evaluate`, FQE on histories",
    "rows",
    500_000,
    evaluating([{ kind: "fqe", abstraction: { kind: "history" } }]),
  ],
  ["`evaluate`, the default estimators", "rows", 500_000, evaluating()],
  [
    "`evaluate`, 20 covariates, one step",
    "rows",
    100_000,
    (api, rows) => withCovariates(api, observational(rows, 20)),
  ],
  [
    "`evaluate`, 20 covariates, 25 steps",
    "rows",
    100_000,
    (api, rows) =>
      withCovariates(api, {
        ...observational(rows, 20),
        episode: Float64Array.from({ length: rows }, (_, row) => Math.floor(row / 25)),
      }),
  ],
  [
    "`fitModel`, 2 states",
    "rows",
    50_000,
    (api, rows) => {
      const log = draw(api, rows);
      return () => api.fitModel(log, { states: 2 });
    },
  ],
  [
    "`coverage`, with a window of 2",
    "steps",
    1000,
    (api, horizon) => {
      const { model, behavior, target } = api.preset({ name: "A" });
      return () =>
        api.coverage(model, { behavior, target, horizon, abstraction: { kind: "window", length: 2 } });
    },
  ],
  [
    "`value`, of a softmax policy",
    "steps",
    100,
    (api, horizon) => {
      const { model, target } = machine(api);
      return () => api.value(model, { policy: target, horizon });
    },
  ],
];

const byDefault = (api, log, request) => () =>
  api.evaluate(log, { target: UNIFORM, discount: 1, ...request });

/** One step in which every row has its own observation, and one of 1,000 actions. */
function uniqueContexts(api, rows) {
  const uniform = uniforms(20_260_105);
  const column = (value) => Float64Array.from({ length: rows }, (_, row) => value(row));
  const columns = {
    observation: column((row) => row),
    action: column(() => Math.floor(1000 * uniform())),
    reward: column(() => Number(uniform() < 0.3)),
  };
  return byDefault(api, api.logFromColumns(columns, { columns: { behaviorProbability: 0.001 } }));
}

/** Small logs whose shape could make a default `evaluate` cost far more than their rows do. */
const AWKWARD = {
  "500 rows, with a model of 100,000 states": (api) => {
    const model = api.readModel(dimCorridor(100_000));
    return byDefault(api, draw(api, 500, { model }), { model });
  },
  "One episode of 20,000 steps": (api) => {
    const log = api.simulate(machine(api).model, { policy: UNIFORM, episodes: 1, horizon: 20_000 });
    return byDefault(api, log, { target: TARGET });
  },
  "50,000 unique contexts, with 1,000 actions": (api) => uniqueContexts(api, 50_000),
  "100,000 unique contexts, with 1,000 actions": (api) => uniqueContexts(api, 100_000),
};

async function refusals() {
  const rows = [];
  for (const [title, , prepare] of PAST_LIMITS) {
    const { api, megabytes } = await freshInstance();
    const call = prepare(api);
    const { seconds, result } = timeOnce(() => {
      try {
        call();
      } catch (error) {
        return error;
      }
    });
    if (result?.code !== "limit") throw new Error(`${title} was not refused by a limit.`, { cause: result });
    rows.push({ title, milliseconds: 1000 * seconds, megabytes: megabytes() });
    console.log(`${title}: ${rough(1000 * seconds)} ms, ${rough(megabytes())} MB. ${result.message}`);
  }
  const most = (key) => rows.reduce((top, row) => (row[key] > top[key] ? row : top));
  const [slowest, largest] = [most("milliseconds"), most("megabytes")];
  publish(
    "refusals",
    `Of ${rows.length} requests past a limit, the slowest to be refused takes ${rough(slowest.milliseconds)} ms (${slowest.title}), and the largest leaves the instance at ${rough(largest.megabytes)} MB (${largest.title}).`,
  );
}

/** The memory of one call, and the time of the quickest. Each has a new instance, since growing the memory takes time too. */
async function measure(prepare, size) {
  const best = { seconds: Infinity };
  for (let run = 0; run < REPEATS.runs; run++) {
    const { api, megabytes } = await freshInstance();
    const { seconds } = timeOnce(await prepare(api, size));
    Object.assign(best, { seconds: Math.min(best.seconds, seconds), megabytes: megabytes() });
    if (seconds > 3) break;
  }
  return best;
}

async function growth() {
  const rows = [];
  for (const [title, unit, size, prepare] of JOBS) {
    step(title);
    const [usual, large] = [await measure(prepare, size), await measure(prepare, 10 * size)];
    const change = (key, scale) => [
      `${rough(scale * usual[key])} → ${rough(scale * large[key])}`,
      `${(large[key] / usual[key]).toFixed(1)}×`,
    ];
    rows.push([
      title,
      `${count(size)} → ${count(10 * size)} ${unit}`,
      ...change("seconds", 1000),
      ...change("megabytes", 1),
    ]);
  }
  table("growth", ["Call", "Size", "Time (ms)", "Growth", "Peak memory (MB)", "Growth"], rows);
}

async function awkward() {
  const rows = [];
  for (const [title, prepare] of Object.entries(AWKWARD)) {
    step(title);
    const { seconds, megabytes } = await measure(prepare);
    rows.push([title, rough(1000 * seconds), rough(megabytes)]);
  }
  table("awkward", ["A default `evaluate` of", "Time (ms)", "Peak memory (MB)"], rows);
}

async function largest() {
  const file = fromCorpus("sarsop/RockSample_11_11.pomdpx");
  if (!file)
    return console.log(
      "Skipped RockSample_11_11.pomdpx: BELIEFCOVER_DATA does not name a corpus that holds it.",
    );
  const { api, megabytes } = await freshInstance();
  const { seconds, result } = timeOnce(() => api.readModel(file));
  publish(
    "largest",
    `SARSOP's \`RockSample_11_11.pomdpx\` (${count(result.states.length)} states) is read in ${rough(seconds)} s and ${rough(megabytes())} MB.`,
  );
}

await main(async () => {
  const named = process.argv.slice(2);
  for (const part of [refusals, growth, awkward, largest])
    if (named.length === 0 || named.includes(part.name)) await part();
});
