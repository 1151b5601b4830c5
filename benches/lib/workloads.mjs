// What `npm run bench` times. Each workload makes its data when called, and gives:
//   title, job (for the other programs), call (ours), numbers (our answer, flat), and agrees (with a peer's).
// `ownPeer` is another call of ours that serves as the peer. With `fromPython`, our Python package is timed in place of `call`.
// `allowed` is the most that our time may be, over the peer's.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as api from "../../dist/package/node.js";
import { corpusModel, dirichlet } from "./data.mjs";
import { comparing, em } from "./log-workloads.mjs";
import { count } from "./report.mjs";
import { scatteredModel, softmax } from "./shapes.mjs";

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

/** With `oneByOne`, each belief has a call of its own. Row i takes action i and sees observation i, counting round. */
function updating(folder, { name, model }, rows, oneByOne = false) {
  const [states, actions, observations] = [model.states, model.actions, model.observations].map(
    (all) => all.length,
  );
  const beliefs = dirichlet(rows, states);
  const [action, observation] = [actions, observations].map((size) =>
    Uint32Array.from({ length: rows }, (_, row) => row % size),
  );
  return {
    title: () =>
      `Updating ${count(rows)} beliefs of ${name}, ${states} states, ${oneByOne ? "one by one" : "as a batch"}`,
    job: {
      kind: "update",
      model: save(folder, "model.json", api.writeModel(model).text),
      beliefs: save(folder, "beliefs.f64", beliefs),
      oneByOne,
    },
    call: () => api.updateBelief(model, { beliefs, action, observation }),
    numbers: ({ probabilities }) => probabilities,
    agrees: ({ probabilities }, theirs) => close(probabilities, theirs, 1e-12),
  };
}

function simulating(folder) {
  const model = api.readModel(scatteredModel({ states: 12 }));
  const request = { policy: softmax(12), episodes: 20_000, horizon: 20, seed: 1 };
  function taken(log) {
    const [header, ...rows] = api.writeLog(log).text.trim().split("\n");
    const column = header.split(",").indexOf("action");
    return rows.map((row) => model.actions.indexOf(row.split(",")[column]));
  }
  return {
    title: ({ rows }) => `Simulating ${count(rows)} steps, with a softmax in NumPy as the policy`,
    job: { kind: "simulate", model: save(folder, "model.json", api.writeModel(model).text), request },
    call: () => api.simulate(model, request),
    numbers: taken,
    agrees: (log, theirs) => close(taken(log), theirs, 0),
    allowed: 3,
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
const dense = () => ({
  name: "a dense model",
  model: api.readModel(scatteredModel({ states: 100, fan: 1000 })),
});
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
  csv: reading,
};

export const ANALYSES = {
  "em-episodes": (folder) => em(folder, 500, 30),
  "em-sequence": (folder) => em(folder, 1, 100_000),
  "update-2": (folder) => fromPython(updating(folder, tiger(), 200_000)),
  "update-60": (folder) => fromPython(updating(folder, hallway(), 20_000)),
  "update-dense": (folder) => fromPython(updating(folder, dense(), 5_000)),
  "update-one": (folder) => fromPython(updating(folder, hallway(), 5_000, true)),
  simulate: (folder) => fromPython(simulating(folder)),
  "python-filter-60": (folder) => fromPython(filtering(folder, hallway(), 5_000, false)),
  "python-filter-870": (folder) => fromPython(filtering(folder, tag(), 400, false)),
  compare: comparing,
};
