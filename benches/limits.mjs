// npm run bench -- limits [refusals|awkward|largest]: how quickly a limit refuses, and the time and memory of extreme inputs.
import { main, step } from "../scripts/lib/shell.mjs";
import { PAST_LIMITS } from "../tests/node/past-limits.js";
import { dimCorridor, fromCorpus, uniforms } from "./lib/data.mjs";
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
async function measure(prepare) {
  const best = { seconds: Infinity };
  for (let run = 0; run < REPEATS.runs; run++) {
    const { api, megabytes } = await freshInstance();
    const { seconds } = timeOnce(await prepare(api));
    Object.assign(best, { seconds: Math.min(best.seconds, seconds), megabytes: megabytes() });
    if (seconds > 3) break;
  }
  return best;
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
  for (const part of [refusals, awkward, largest])
    if (named.length === 0 || named.includes(part.name)) await part();
});
