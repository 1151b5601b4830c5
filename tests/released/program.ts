// A program written against version 0.1.0: every function, type name, kind of policy and field of a request.
// It must go on compiling and running unchanged. program.json holds what that version gave.
import type {
  Abstraction,
  BeliefcoverError,
  BeliefUpdate,
  Cover,
  Coverage,
  CoverageRequest,
  CoverRequest,
  Estimate,
  Estimator,
  EvaluateRequest,
  Evaluation,
  FitRequest,
  Log,
  LoggedBeliefs,
  LoggedBeliefsRequest,
  LogOptions,
  Model,
  Policy,
  Preset,
  PresetRequest,
  Progress,
  Quantity,
  ReachableBeliefs,
  ReachableRequest,
  SimulateRequest,
  Solution,
  SolveRequest,
  UpdateRequest,
  ValueRequest,
  Verdict,
  WriteModelRequest,
  WritePolicyRequest,
  Written,
} from "beliefcover";
import init, {
  cover,
  coverage,
  evaluate,
  fitModel,
  loggedBeliefs,
  preset,
  reachableBeliefs,
  readLog,
  readModel,
  readPolicy,
  simulate,
  solve,
  updateBelief,
  value,
  writeLog,
  writeModel,
  writePolicy,
} from "beliefcover";

await init();

const progress: Progress = () => {};
const uniform: Policy = { kind: "uniform" };
const window: Abstraction = { kind: "window", length: 2 };
const { model, behavior, target }: Preset = preset({ name: "tiger" });

/** Its declaration has to name a type that the package does not export. */
export const historySide = (...args: Parameters<typeof coverage>) => coverage(...args).history;

const ofModel = ({ states, actions, observations, discount, initial, warnings }: Model) => ({
  states,
  actions,
  observations,
  discount,
  initial,
  warnings,
});
const ofLog = ({ episodes, rows, horizon, actions, observations, columns, warnings }: Log) => ({
  episodes,
  rows,
  horizon,
  actions,
  observations,
  columns,
  warnings,
});

const presets: PresetRequest[] = [
  { name: "ring", blocks: 2, states: 4, mixing: [0.3, 0.1], accuracy: 0.7 },
  { name: "ring", mixing: 0.2, states: null },
  { name: "A" },
  { name: "B" },
  { name: "C", states: 6 },
  { name: "machine" },
  { name: "drift" },
  { name: "wear" },
  { name: "tiger" },
  { name: "maze", slip: 0.1 },
  { name: "tMaze", length: 2 },
  { name: "maintenance" },
  { name: "tree", depth: 3 },
  { name: "lock", length: 3 },
];

const vectors: Policy = {
  kind: "alphaVectors",
  vectors: [
    { action: "listen", values: [1, 1] },
    { action: 2, values: [2, -9], states: [0, 1] },
  ],
};
const softmax: Policy = {
  kind: "softmax",
  weights: [
    [1, 1],
    [0, 2],
    [2, 0],
  ],
  beta: 1,
};
const table: Policy = {
  kind: "table",
  rules: [{ window: ["hear-left"], probabilities: { listen: 0.5, "open-right": 0.5 } }],
  otherwise: [0.6, 0.2, 0.2],
};
const graph: Policy = {
  kind: "graph",
  nodes: [
    { action: 0, next: [1, null], values: [0, 0] },
    { action: 2, next: [0, 0] },
  ],
  start: 0,
};
const policies: Policy[] = [
  uniform,
  table,
  softmax,
  vectors,
  graph,
  {
    kind: "leaky",
    weights: [
      [1, 1],
      [0, 2],
      [2, 0],
    ],
    keep: 0.5,
    beta: 2,
  },
  {
    kind: "lifted",
    policy: softmax,
    abstraction: { kind: "cover", centers: [new Float64Array([1, 0]), [0, 1]] },
  },
  { kind: "epsilonGreedy", policy: graph, epsilon: 0.1 },
  { kind: "boltzmann", policy: vectors, beta: 0.5 },
];

const CSV = `who;turn;age;site;arm;gain;p;q;left;right;dead;cut
a;0;31;n;l;1,5;0,5;0,8;0,8;0,2;0;0
a;1;32;n;r;2;0,5;0,2;0,8;0,2;1;0
b;0;64;s;r;0;0,5;0,2;0,8;0,2;0;0
b;1;65;s;l;4;0,5;0,8;0,8;0,2;0;1
`;
const options: LogOptions = {
  separator: ";",
  decimal: ",",
  dropInvalid: true,
  columns: {
    episode: "who",
    step: "turn",
    time: null,
    observation: [{ name: "age", edges: [50] }, "site"],
    action: "arm",
    reward: "gain",
    behaviorProbability: "p",
    behaviorLogProbability: null,
    targetProbability: "q",
    terminated: "dead",
    truncated: "cut",
    done: null,
    first: null,
  },
};
const read: Log = readLog(CSV, options, progress);
const binned = readLog(CSV, {
  columns: { ...options.columns, observation: { name: "age", bins: 2 }, behaviorProbability: 0.5 },
});

const drawing: SimulateRequest = { policy: behavior, episodes: 300, horizon: 3, seed: 5, doubleSample: true };
const log = simulate(model, drawing, progress);
const update: UpdateRequest = { belief: new Float64Array([0.3, 0.7]), action: "listen", observation: 1 };
const reaching: ReachableRequest = { policy: uniform, horizon: 3, seed: 1, budget: 1e6 };
const reached: ReachableBeliefs = reachableBeliefs(model, reaching, progress);
const covering: CoverRequest = { ...reached, epsilon: 0.5 };
const lastOnly: LoggedBeliefsRequest = { lastOnly: true };
const comparing: CoverageRequest = {
  behavior,
  target,
  horizon: 3,
  abstraction: window,
  fdvf: true,
  seed: 1,
  budget: 1e7,
};
const solving: SolveRequest = { method: "qmdp", seconds: 60, budget: 1e6, discount: 0.9, seed: 1 };
const asPomdp: WriteModelRequest = { format: "pomdp" };
const asAlpha: WritePolicyRequest = { format: "alpha" };
const fitting: FitRequest = { states: 2, discount: 0.9, seed: 1, budget: 1e6 };

const worth = (on: Model, policy: Policy): Quantity => {
  const request: ValueRequest = { policy, horizon: 3, discount: 0.9, seed: 1, budget: null };
  return value(on, request, progress);
};
const IMPORTANCE: Estimator[] = [{ kind: "is" }, { kind: "wis" }, { kind: "pdis" }, { kind: "wpdis" }];
const estimated = (on: Log, policy: Policy) =>
  evaluate(on, { target: policy, discount: 0.9, estimators: IMPORTANCE }).estimates.map(
    (each: Estimate) => each.value?.value,
  );

function refusal(call: () => unknown): Pick<BeliefcoverError, "code" | "line"> | undefined {
  try {
    call();
  } catch (error) {
    const { code, line } = error as BeliefcoverError;
    return { code, line };
  }
}

/** Results that later versions must give too. */
export const stable = {
  presets: presets.map((request) => preset(request)).map((each) => worth(each.model, each.target).value),
  // That version gave RockSample wrong rewards, so its value is not recorded.
  rocks: preset({ name: "rockSample", size: 2, rocks: 1 }).model.discount,
  policies: policies.map((policy) => worth(model, policy).value),
  model: ofModel(readModel(writeModel(model, asPomdp).text)),
  policy: readPolicy(model, [writePolicy(model, vectors, asAlpha).text]),
  graph: worth(model, readPolicy(model, writePolicy(model, graph, { format: "json" }).text)),
  updated: updateBelief(model, update) satisfies BeliefUpdate,
  reached,
  cover: cover(covering, progress) satisfies Cover,
  logged: loggedBeliefs(
    model,
    { ...lastOnly, log: simulate(model, { ...drawing, episodes: 2 }) },
    progress,
  ) satisfies LoggedBeliefs,
  coverage: [
    coverage(model, comparing, progress),
    coverage(model, { ...comparing, abstraction: { kind: "cover", epsilon: 0.5 } }),
  ] satisfies Coverage[],
  solution: solve(model, solving, progress) satisfies Solution,
  logs: [read, binned].map(ofLog),
  written: writeLog(simulate(model, { policy: uniform, episodes: 1, horizon: 2 })) satisfies Written,
  estimates: [
    estimated(log, table),
    estimated(read, { kind: "column", name: "q" }),
    estimated(read, { kind: "columns", names: { l: "left", r: "right" } }),
  ],
  fitted: fitModel(log, fitting, progress).states.length,
  refusals: [
    () => readModel("discount: 0.9\nstates: 2\nactions: 1\nobservations: 1\nT: fly identity"),
    () => readLog("action,reward\na,1\nb,much\n"),
    () => worth(model, { kind: "softmax", weights: [[1]], beta: 1 }),
    () => value(model, { policy: uniform, horizon: 0 }),
    () => value(model, { policy: uniform, horizon: 1e9 }),
  ].map(refusal),
};

const bellman = {
  epsilon: 0.5,
  features: "tents",
  atCenters: false,
  infinite: false,
  penalty: 0,
} as const;
const evaluating: EvaluateRequest = {
  target: table,
  discount: 0.9,
  horizon: 3,
  estimateBehavior: false,
  seed: 2,
  estimators: [
    ...IMPORTANCE,
    { kind: "truncatedIs", window: 1, weighted: true },
    { kind: "fqe", abstraction: { kind: "cover" } },
    { kind: "fqe", abstraction: window, pooled: false, backoff: 1 },
    { kind: "doublyRobust", abstraction: { kind: "history" }, weighted: true },
    { kind: "marginalizedIs", abstraction: window },
    { kind: "fdvf", window: 1, truncated: false, future: 1, reach: 1, shrinkage: 0.1, pooled: false },
    { kind: "doubleSampling", ...bellman },
    { kind: "lstd", ...bellman, features: "bins" },
    { kind: "singleSampling", ...bellman, features: "linear" },
  ],
};

/** Results whose verdicts and intervals may be corrected, but whose fields must stay. The second has too little data. */
export const evaluations: Evaluation[] = [
  evaluate(log, { ...evaluating, model }, progress),
  evaluate(simulate(model, { policy: behavior, episodes: 30, horizon: 12 }), {
    target: { kind: "table", rules: [], otherwise: [1, 0, 0] },
    discount: 0.9,
    estimators: [...IMPORTANCE, { kind: "lstd" }],
  }),
];
export const levels: Verdict["level"][] = evaluations.map(({ verdict }) => verdict.level);

for (const handle of [model, log, read, binned]) handle.free();
