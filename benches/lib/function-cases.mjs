// What `functions` times. A case names a function by its name in JavaScript, and says what grows, and from what size.
// Its `make` gives, for a size, the contents of any `model`, `log` and `source` files, the log's `options`, and the `request`.
import * as api from "../../dist/package/node.js";
import { csv, repeat } from "./calibration/logs.mjs";
import { cycleModel, normalRows, peakedBeliefs, scatteredModel, softmax, tickets } from "./shapes.mjs";

const UNIFORM = { kind: "uniform" };
const STATES = 12;
const SMALL = scatteredModel({ states: STATES });
const POLICY = softmax(STATES);
const PAIR = { behavior: UNIFORM, target: POLICY };
const WINDOW = { kind: "window", length: 2 };
const COVARIATES = { columns: { covariates: ["load", "age", "queue"] } };
/** The default budget would hide the growth of a call that spends all of it. */
const BUDGET = 2e6;

const onSmall = (request) => ({ model: SMALL, request });
const ofStates = (states, request) => ({ model: scatteredModel({ states }), request });

function ticketFile(rows) {
  const columns = Object.entries(tickets(rows));
  return csv(repeat(rows, (row) => Object.fromEntries(columns.map(([name, all]) => [name, all[row]]))));
}

const onTickets = (rows, request) => ({ log: ticketFile(rows), options: COVARIATES, request });

function onSimulated(rows, request) {
  const run = { policy: UNIFORM, episodes: Math.ceil(rows / 8), horizon: 8 };
  return { model: SMALL, log: api.writeLog(api.simulate(api.readModel(SMALL), run)).text, request };
}

const ruleAbove = (above) => ({
  kind: "rules",
  rules: [{ when: { load: { above } }, probabilities: { a1: 0.5, a2: 0.5 } }],
  otherwise: { a0: 0.4, a3: 0.3, a4: 0.3 },
});
const rules = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`rule ${i}`, ruleAbove(i / count)]));
const vectors = (count) => normalRows(count, 200).map((values, i) => ({ action: i % 5, values }));
const alphaVectors = (count) => ({ kind: "alphaVectors", vectors: vectors(count) });
const estimating = (estimators) => (rows) => onSimulated(rows, { target: POLICY, discount: 0.9, estimators });

/** @type {[string, string, number, (size: number) => object][]} */
const CASES = [
  ["preset", "states of the ring", 300, (states) => ({ request: { name: "ring", states } })],
  ["readModel", "states, .pomdp", 1500, (states) => ({ source: scatteredModel({ states }) })],
  [
    "readModel",
    "states, JSON",
    1500,
    (states) => ({ source: api.writeModel(api.readModel(scatteredModel({ states }))).text }),
  ],
  ["readModel", "states, POMDPX", 1500, (states) => ({ source: cycleModel(states) })],
  ["writeModel", "states, .pomdp", 1000, (states) => ofStates(states, { format: "pomdp" })],
  ["writeModel", "states, JSON", 1000, (states) => ofStates(states, { format: "json" })],
  [
    "readPolicy",
    "vectors of 200 states",
    300,
    (count) => ({
      ...ofStates(200),
      source: vectors(count)
        .map(({ action, values }) => `${action}\n${values.join(" ")}\n`)
        .join("\n"),
    }),
  ],
  [
    "writePolicy",
    "vectors of 200 states",
    100,
    (count) => ofStates(200, { policy: alphaVectors(count), format: "alpha" }),
  ],
  [
    "updateBelief",
    "states, one belief",
    500,
    (states) => ofStates(states, { belief: peakedBeliefs(1, states), action: 1, observation: 2 }),
  ],
  [
    "updateBelief",
    "beliefs of 12 states",
    3000,
    (rows) =>
      onSmall({
        beliefs: peakedBeliefs(rows, STATES),
        action: repeat(rows, (row) => row % 5),
        observation: repeat(rows, (row) => row % 7),
      }),
  ],
  ["reachableBeliefs", "of budget", BUDGET, (budget) => onSmall({ policy: POLICY, horizon: 9, budget })],
  ["loggedBeliefs", "rows", 20_000, (rows) => onSimulated(rows, {})],
  [
    "cover",
    "beliefs of 12 states",
    3000,
    (rows) => ({ request: { beliefs: peakedBeliefs(rows, STATES), dimension: STATES, epsilon: 0.35 } }),
  ],
  [
    "coverage",
    "steps, on a window",
    4,
    (horizon) => onSmall({ ...PAIR, horizon, abstraction: WINDOW, budget: BUDGET }),
  ],
  [
    "coverage",
    "states, on a cover",
    15,
    (states) => {
      const abstraction = { kind: "cover", epsilon: 0.6 };
      return ofStates(states, { ...PAIR, target: softmax(states), horizon: 5, abstraction, budget: BUDGET });
    },
  ],
  ["guarantees", "steps", 3, (horizon) => onSmall({ ...PAIR, horizon, samples: 1e6, budget: BUDGET })],
  ["coveringNumbers", "of budget", BUDGET, (budget) => onSmall({ horizon: 6, epsilons: [0.8, 0.4], budget })],
  ["forgetting", "of budget", BUDGET, (budget) => onSmall({ policy: POLICY, longest: 6, budget })],
  ["value", "states", 30, (states) => ofStates(states, { policy: softmax(states), horizon: 12 })],
  ["value", "states, with no horizon", 500, (states) => ofStates(states, { policy: UNIFORM })],
  [
    "qValues",
    "beliefs",
    10,
    (rows) => onSmall({ policy: POLICY, beliefs: peakedBeliefs(rows, STATES), horizon: 3 }),
  ],
  ["solve", "states", 50, (states) => ofStates(states, { budget: 10 * BUDGET })],
  ["solve", "states, by QMDP", 500, (states) => ofStates(states, { method: "qmdp" })],
  ["simulate", "episodes of 8 steps", 3000, (episodes) => onSmall({ policy: POLICY, episodes, horizon: 8 })],
  [
    "simulate",
    "vectors of 200 states",
    100,
    (count) => ofStates(200, { policy: alphaVectors(count), episodes: 100, horizon: 8 }),
  ],
  ["readLog", "rows", 20_000, (rows) => ({ source: ticketFile(rows), options: COVARIATES })],
  ["readParquet", "rows", 20_000, (rows) => ({ source: ticketFile(rows), options: COVARIATES })],
  ["readParquetLog", "rows", 20_000, (rows) => ({ source: ticketFile(rows), options: COVARIATES })],
  ["logFromColumns", "rows", 10_000, (rows) => ({ request: tickets(rows), options: COVARIATES })],
  ["writeLog", "rows", 10_000, (rows) => onTickets(rows)],
  ["splitLog", "rows", 10_000, (rows) => onTickets(rows, { seed: 1 })],
  ["fitModel", "rows", 2000, (rows) => ({ log: onSimulated(rows).log, request: { states: 3 } })],
  ["actionProbabilities", "rows", 10_000, (rows) => onSimulated(rows, { policy: POLICY })],
  [
    "evaluate",
    "rows, with covariates",
    1000,
    (rows) => onTickets(rows, { target: ruleAbove(0), discount: 1 }),
  ],
  ["evaluate", "rows, with a model", 1000, estimating()],
  ["evaluate", "rows, by WPDIS", 10_000, estimating([{ kind: "wpdis" }])],
  ["evaluate", "rows, by FDVF", 2000, estimating([{ kind: "fdvf", window: 1 }])],
  ["compare", "rows, 3 targets", 1000, (rows) => onTickets(rows, { targets: rules(3), discount: 1 })],
  ["compare", "targets, 1,000 rows", 2, (count) => onTickets(1000, { targets: rules(count), discount: 1 })],
  [
    "report",
    "targets",
    4,
    (count) => onTickets(1000, { targets: rules(count), discount: 1, estimator: { kind: "wpdis" } }),
  ],
  ["benchmark", "runs", 5, (runs) => onSmall({ ...PAIR, episodes: 200, horizon: 4, runs })],
  [
    "figure",
    "states, in `histories`",
    15,
    (states) => {
      const settings = { horizon: 3, epsilon: 0.25, model: "C", seed: 1 };
      const policies = { ...PAIR, target: softmax(states) };
      return ofStates(states, {
        name: "histories",
        settings,
        ...policies,
      });
    },
  ],
];

export const cases = CASES.map(([name, unit, size, make]) => ({ name, unit, size, make }));
