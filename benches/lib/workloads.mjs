// What `npm run bench` times. Each workload makes its data when called, and gives:
//   title, job (for the other programs), call (ours), numbers (our answer, flat), and agrees (with a peer's).
// `ownPeer` is another call of ours that serves as the peer. With `fromPython`, our Python package is timed in place of `call`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as api from "../../dist/package/node.js";
import { corpusModel, dirichlet } from "./data.mjs";
import { comparing, doublyRobust, em } from "./log-workloads.mjs";
import { count } from "./report.mjs";

const POINTS = 100_000;
const UNIFORM = { kind: "uniform" };

const close = (ours, theirs, tolerance) =>
  ours.length === theirs.length && ours.every((number, i) => Math.abs(number - theirs[i]) <= tolerance);

function save(folder, name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** A simulated log, as a file and as read back from it. */
function saveLog(folder, model, episodes, horizon) {
  const drawn = api.simulate(model, { policy: UNIFORM, episodes, horizon, seed: 1 });
  const file = save(folder, "log.csv", api.writeLog(drawn).text);
  drawn.free();
  return { file, log: api.readLog(readFileSync(file)) };
}

function covering(folder, name, { beliefs, dimension }, epsilon) {
  const rows = beliefs.length / dimension;
  function distance(first, second) {
    let sum = 0;
    for (let i = 0; i < dimension; i++)
      sum += Math.abs(beliefs[first * dimension + i] - beliefs[second * dimension + i]);
    return sum;
  }
  return {
    title: ({ centers }) =>
      `Cover of ${count(rows)} ${name}, ${dimension} states, ε = ${epsilon} (${count(centers.length)} centres)`,
    job: { kind: "cover", beliefs: save(folder, "beliefs.f64", beliefs), dimension, epsilon },
    call: () => api.cover({ beliefs, dimension, epsilon }),
    numbers: ({ centers, assignment }) => [...centers, ...assignment],
    // The same centres; and the same assignment, but for ties within the peer's precision.
    agrees({ centers, assignment }, theirs, peer) {
      const distances = (indices) => Array.from(indices, (index, row) => distance(row, centers[index]));
      const tolerance = peer === "faiss" ? 1e-5 : 1e-12;
      return (
        close(centers, theirs.subarray(0, -rows), 0) &&
        close(distances(assignment), distances(theirs.subarray(-rows)), tolerance)
      );
    },
  };
}

function reachable(folder, { name, model }, epsilon) {
  const { beliefs, dimension } = api.reachableBeliefs(model, { policy: UNIFORM, horizon: 30, budget: 6e8 });
  const points = { beliefs: beliefs.subarray(0, POINTS * dimension), dimension };
  return covering(folder, `beliefs of ${name}`, points, epsilon);
}

function filtering(folder, { name, model }, episodes, lastOnly) {
  const { file, log } = saveLog(folder, model, episodes, 50);
  const kept = lastOnly ? "each episode's last belief" : "every belief";
  return {
    title: () =>
      `Filtering ${count(log.rows)} steps of ${name}, ${model.states.length} states, keeping ${kept}`,
    job: {
      kind: "filter",
      model: save(folder, "model.json", api.writeModel(model, { format: "json" }).text),
      log: file,
      lastOnly,
    },
    call: () => api.loggedBeliefs(model, { log, lastOnly }),
    numbers: ({ beliefs }) => beliefs,
    agrees: ({ beliefs }, theirs) => close(beliefs, theirs, 1e-10),
    log,
  };
}

function importance(folder, groups) {
  const { file, log } = saveLog(folder, api.preset({ name: "machine" }).model, 100_000, 50);
  const rule = (seen, run) => ({ window: [seen], probabilities: { run, repair: 1 - run } });
  const request = {
    target: { kind: "table", rules: [rule("quiet", 0.56), rule("noisy", 0.45)] },
    discount: 0.98,
    estimators: ["is", "wis", "pdis", "wpdis"].map((kind) => ({ kind })),
  };
  return {
    title: () =>
      groups
        ? `Four IS estimates with intervals, 5,000,000 rows, where NumPy resamples ${count(groups)} groups`
        : "Four IS estimates with intervals, 100,000 episodes of 50 steps, where NumPy resamples them",
    job: { kind: "importance", log: file, request, groups },
    call: () => api.evaluate(log, request),
    numbers: ({ estimates }) =>
      estimates.flatMap(({ value, noise }) => [value.value, ...(noise ?? [NaN, NaN])]),
    // A jackknife and a bootstrap put an end a few percent of the interval's width apart.
    agrees: ({ estimates }, theirs) =>
      estimates.every(({ value, noise }, index) => {
        const [estimate, low, high] = theirs.subarray(3 * index);
        return close([value.value], [estimate], 1e-9) && close(noise ?? [], [low, high], 0.15 * (high - low));
      }),
    log,
  };
}

function reading(folder) {
  const { model, target } = api.preset({ name: "machine" });
  // A softmax policy's probabilities have all their digits, which is the slow case for a reader.
  const drawn = api.simulate(model, { policy: target, episodes: 20_000, horizon: 50, seed: 1 });
  const file = save(folder, "log.csv", api.writeLog(drawn).text);
  const bytes = readFileSync(file);
  // With the behaviour policy as the target, IS is the mean return.
  const request = {
    target: { kind: "column", name: "behavior_prob" },
    discount: 1,
    estimators: [{ kind: "is" }],
  };
  const numbers = (log) => [log.rows, log.episodes, api.evaluate(log, request).estimates[0].value.value];
  return {
    title: (log) => `Reading a CSV of ${count(log.rows)} rows (${Math.round(bytes.length / 1e6)} MB)`,
    job: { kind: "csv", log: file, request },
    call: () => api.readLog(readFileSync(file)),
    numbers,
    agrees: (log, theirs) => close(numbers(log), theirs, 1e-9),
    log: drawn,
  };
}

const dirichletCover = (dimension, epsilon) => (folder) =>
  covering(folder, "Dirichlet(0.3) beliefs", { beliefs: dirichlet(POINTS, dimension), dimension }, epsilon);
const ring = () => ({ name: "the ring", model: api.preset({ name: "ring", states: 300 }).model });
const tiger = () => ({ name: "Tiger", model: api.preset({ name: "tiger" }).model });
const hallway = () => corpusModel("Hallway", "gym-pomdps/hallway.original.pomdp", 60);
const tag = () => corpusModel("Tag", "sarsop/TagAvoid.pomdp", 870);

const fromPython = (workload) => ({ ...workload, fromPython: true });

/** These are timed natively too. */
export const KERNELS = {
  "cover-8": dirichletCover(8, 0.384),
  "cover-64": dirichletCover(64, 1.163),
  "cover-ring-fine": (folder) => reachable(folder, ring(), 0.025),
  "cover-ring-coarse": (folder) => reachable(folder, ring(), 0.1),
  "cover-hallway": (folder) => reachable(folder, hallway(), 0.5),
  "filter-2": (folder) => filtering(folder, tiger(), 20_000, true),
  "filter-60": (folder) => filtering(folder, hallway(), 5_000, true),
  "filter-870": (folder) => filtering(folder, tag(), 1_000, true),
  "filter-all-2": (folder) => filtering(folder, tiger(), 20_000, false),
  "filter-all-60": (folder) => filtering(folder, hallway(), 5_000, false),
  "filter-all-870": (folder) => filtering(folder, tag(), 400, false),
  importance: (folder) => importance(folder),
  csv: reading,
};

export const ANALYSES = {
  "em-episodes": (folder) => em(folder, 500, 30),
  "em-sequence": (folder) => em(folder, 1, 100_000),
  "doubly-robust": (folder) => fromPython(doublyRobust(folder)),
  "importance-grouped": (folder) => importance(folder, 2000),
  "python-filter-60": (folder) => fromPython(filtering(folder, hallway(), 5_000, false)),
  "python-filter-870": (folder) => fromPython(filtering(folder, tag(), 400, false)),
  compare: comparing,
};
