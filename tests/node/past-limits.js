// Requests that are past a limit. Each has a title, what the limit counts, and a function from the API to the refused call.

const UNIFORM = { kind: "uniform" };
const JSON_ROW = '{"action":0,"reward":1}\n';
const tiger = (api) => api.preset({ name: "tiger" }).model;
const run = (api, model, episodes, horizon) => api.simulate(model, { policy: UNIFORM, episodes, horizon });
const pomdp = (states, actions, observations, rest = "") =>
  `discount: 0.9\nvalues: reward\nstates: ${states}\nactions: ${actions}\nobservations: ${observations}\n${rest}`;
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
const nested = (depth, open, close) => open.repeat(depth) + close.repeat(depth);

const model = (source) => (api) => () => api.readModel(source);
const log = (make) => (api) => {
  const source = make();
  return () => api.readLog(source);
};
const onTiger = (call, request) => (api) => {
  const handle = tiger(api);
  return () => api[call](handle, request);
};
const onLog = (call, request) => (api) => {
  const handle = run(api, tiger(api), 50, 5);
  return () => api[call](handle, request);
};

const stateVariable = (i) =>
  `<StateVar vnamePrev="x${i}" vnameCurr="y${i}"><NumValues>2</NumValues></StateVar>`;
const pomdpx = (variables) =>
  `<pomdpx><Discount>0.9</Discount><Variable>${lines(variables, stateVariable)}
<ObsVar vname="o"><NumValues>2</NumValues></ObsVar><ActionVar vname="a"><NumValues>2</NumValues></ActionVar>
<RewardVar vname="r"/></Variable></pomdpx>`;

export const PAST_LIMITS = [
  ["`states: 2000000000`", "states", model(pomdp(2_000_000_000, 2, 2))],
  ["`states:` with 30 digits", "states", model(pomdp("9".repeat(30), 2, 2))],
  ["`actions: 4294967297`", "actions", model(pomdp(2, 2 ** 32 + 1, 2))],
  ["`observations: 2000000000`", "observations", model(pomdp(2, 2, 2_000_000_000))],
  [
    "A `uniform` matrix over 200,000 states",
    "non-zero entries",
    model(pomdp(200_000, 2, 2, "T: *\nuniform\nO: *\nuniform\n")),
  ],
  [
    "`identity` for a million states and 10,000 actions",
    "non-zero entries",
    model(pomdp(1_000_000, 10_000, 1, "T: *\nidentity\nO: *\nuniform\n")),
  ],
  [
    "A million states and 29 actions, each with two observations",
    "non-zero entries",
    model(pomdp(1_000_000, 29, 2, "T: *\nidentity\nO: *\nuniform\n")),
  ],
  ["POMDPX with 70 binary variables", "states", model(pomdpx(70))],
  [
    "XML nested 100,000 deep",
    "levels of nesting",
    model(`<pomdpx>${nested(1e5, '<a b="/>">', "</a>")}</pomdpx>`),
  ],
  ["A JSON model nested 100,000 deep", "levels of nesting", model(`{"states": ${nested(1e5, "[", "]")}}`)],
  ["A JSON log nested 100,000 deep", "levels of nesting", log(() => `{"action": ${nested(1e5, "[", "]")}}`)],
  [
    "A policy that contains itself",
    "levels of nesting",
    (api) => {
      const policy = { kind: "epsilonGreedy", epsilon: 0.1 };
      policy.policy = policy;
      return onTiger("value", { policy })(api);
    },
  ],
  ["A model file of 1.1 GB", "bytes in a file", (api) => model(new Uint8Array(1.1e9))(api)],
  ["A log of 1.1 GB", "bytes in a file", log(() => new Uint8Array(1.1e9))],
  ["A log of 21 million rows", "rows", log(() => Buffer.from(`action,reward\n${"0,1\n".repeat(21e6)}`))],
  ["A JSON log of 21 million rows", "rows", log(() => Buffer.alloc(21e6 * JSON_ROW.length, JSON_ROW))],
  [
    "A log of 20,000 distinct actions",
    "actions",
    log(() => `action,reward\n${lines(20_000, (i) => `a${i},1`)}`),
  ],
  [
    "A logged episode of 100,001 steps",
    "steps of horizon",
    log(() => `episode,action,reward\n${"1,a,1\n".repeat(100_001)}`),
  ],
  [
    "2³² simulated steps",
    "rows",
    onTiger("simulate", { policy: UNIFORM, episodes: 2 ** 16, horizon: 2 ** 16 }),
  ],
  ["2³² simulated episodes", "rows", onTiger("simulate", { policy: UNIFORM, episodes: 2 ** 32, horizon: 1 })],
  ["A value over 2³² steps", "steps of horizon", onTiger("value", { policy: UNIFORM, horizon: 2 ** 32 })],
  [
    "Beliefs over a billion steps",
    "steps of horizon",
    onTiger("reachableBeliefs", { policy: UNIFORM, horizon: 1e9 }),
  ],
  [
    "A window of a million observations",
    "observations in a window",
    onTiger("coverage", {
      behavior: UNIFORM,
      target: UNIFORM,
      horizon: 5,
      abstraction: { kind: "window", length: 1e6 },
    }),
  ],
  [
    "Windows of 1,000 observations over 100,000 steps",
    "symbols in distinct windows",
    onTiger("coverage", {
      behavior: UNIFORM,
      target: UNIFORM,
      horizon: 100_000,
      abstraction: { kind: "window", length: 1000 },
    }),
  ],
  [
    "A ring of a million states",
    "non-zero entries",
    (api) => () => api.preset({ name: "ring", states: 1e6 }),
  ],
  [
    "A cover of 300 million numbers",
    "coordinates",
    (api) => {
      const beliefs = new Float64Array(3e8);
      return () => api.cover({ beliefs, dimension: 100, epsilon: 0.1 });
    },
  ],
  [
    "The beliefs of 50,000 rows in 5,000 states",
    "coordinates",
    (api) => {
      const wide = api.readModel(pomdp(5000, 1, 1, "start: 0\nT: *\nidentity\nO: *\nuniform\n"));
      const rows = run(api, wide, 1000, 50);
      return () => api.loggedBeliefs(wide, { log: rows });
    },
  ],
  [
    "Writing a `uniform` matrix over 5,000 states",
    "non-zero entries in a written model",
    (api) => {
      const dense = api.readModel(pomdp(5000, 1, 2, "T: *\nuniform\nO: *\nuniform\n"));
      return () => api.writeModel(dense);
    },
  ],
  ["Fitting a million states", "states in a fitted model", onLog("fitModel", { states: 1e6 })],
  [
    "2,000 estimators",
    "estimators in one request",
    onLog("evaluate", { target: UNIFORM, discount: 1, estimators: Array(2000).fill({ kind: "is" }) }),
  ],
];
