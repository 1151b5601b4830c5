// Logs with numeric columns: a clinic, a micro-randomised trial, and one-step logs with confounders.
// Every true value is a closed form or a forward recursion.
import { always, episodes, repeat, sum } from "./logs.mjs";

const logistic = (x) => 1 / (1 + Math.exp(-x));
const treating = (p) => ({ 0: 1 - p, 1: p });

/** P(Z < z), by Simpson's rule. */
const normalBelow = (z, parts = 200) =>
  0.5 +
  sum(parts + 1, (i) => {
    const weight = i % parts === 0 ? 1 : 2 + 2 * (i % 2);
    return (weight * Math.exp(-(((z * i) / parts) ** 2) / 2) * z) / (3 * parts * Math.sqrt(2 * Math.PI));
  });

const LOADINGS = [1, -1, 0.5, -0.8, 0.3];
const NOISE = 1.5;

/**
 * Ordered states of illness, which drift up untreated and down treated, seen through five noisy columns.
 * `shared` is the correlation of the columns' noise, and `shape` transforms each column.
 */
export function clinic({
  states = 3,
  horizon = 30,
  shared = 0,
  shape = (x) => x,
  logged = true,
  blank = 0,
} = {}) {
  const level = (state) => (2 * state) / (states - 1) - 1;
  const meanReward = (state, action) => 1 - state / (states - 1) - 0.15 * action;
  // The probabilities of one state up and one down, which give about the same drift of the level for any number of states.
  const pace = Math.min((states - 1) / 2, 2.2);
  const moves = (action) => (action ? [0.03, 0.36] : [0.27, 0.03]).map((p) => p * pace);
  const shift = (state, by) => Math.min(states - 1, Math.max(0, state + by));

  /** The value of a policy that treats with probability `treats(state)`. */
  function trueValue(treats) {
    let masses = repeat(states, () => 1 / states);
    return sum(horizon, () => {
      const next = masses.map(() => 0);
      const reward = sum(states, (state) =>
        [1 - treats(state), treats(state)].map((p, action) => {
          const [[up, down], mass] = [moves(action), masses[state] * p];
          next[shift(state, 1)] += mass * up;
          next[shift(state, -1)] += mass * down;
          next[state] += mass * (1 - up - down);
          return mass * meanReward(state, action);
        }),
      );
      masses = next;
      return reward;
    });
  }
  const truth = trueValue((state) => 0.95 - 0.65 * normalBelow((-1 - level(state)) / NOISE));
  const target = {
    kind: "rules",
    rules: [{ when: { x0: { above: shape(-1) } }, probabilities: treating(0.95) }],
    otherwise: treating(0.3),
  };

  return (random, n) => {
    const rows = episodes(n, horizon, () => {
      let state = random.below(states);
      return () => {
        const common = Math.sqrt(shared) * random.normal();
        const x = LOADINGS.map(
          (loading) => loading * level(state) + NOISE * (common + Math.sqrt(1 - shared) * random.normal()),
        );
        const p = logistic(-0.7 + 0.3 * x[0] + 0.2 * x[1]);
        const action = random.flip(p);
        const row = Object.fromEntries(
          x.map((value, i) => [`x${i}`, i > 1 && random.flip(blank) ? "" : shape(value)]),
        );
        Object.assign(row, { action, reward: meanReward(state, action) + random.normal() / 2 });
        const [[up, down], draw] = [moves(action), random.uniform()];
        state = shift(state, draw < up ? 1 : -Number(draw < up + down));
        return logged ? { ...row, action_prob: action ? p : 1 - p } : row;
      };
    });
    return { rows, columns: { covariates: LOADINGS.map((_, i) => `x${i}`) }, target, truth };
  };
}

/**
 * People with a lasting level and a passing mood, who are prompted at random when available. `fatigue` is the cost of a fading
 * average of prompts, `persistence` the mood's correlation from step to step, and `noise` that of the measured activity.
 */
export function trial({ horizon = 210, fatigue = 0, persistence = 0.5, noise = 0 } = {}) {
  const [available, effect, kept] = [0.8, 0.15, 0.8];
  const trueValue = (p) =>
    sum(horizon, (step) => 2 + available * p * (effect - fatigue * (1 - kept ** step)));
  return (random, n) => {
    const rows = episodes(n, horizon, () => {
      const level = 0.4 * random.normal();
      let [mood, prompts] = [random.normal(), 0];
      return () => {
        const free = random.flip(available);
        const action = free * random.flip(0.6);
        const activity = level + mood + noise * random.normal();
        const reward = 2 + level + 0.4 * mood + effect * action - fatigue * prompts + random.normal();
        mood = persistence * mood + Math.sqrt(1 - persistence ** 2) * random.normal();
        prompts = kept * prompts + (1 - kept) * action;
        return { available: free, activity, action, reward, send_prob: 0.6 };
      };
    });
    const columns = { covariates: ["activity"], available: "available", treatmentProbability: "send_prob" };
    const target = { kind: "rules", rules: [], otherwise: treating(0.9) };
    return { rows, columns, target, truth: trueValue(0.9), logger: trueValue(0.6) };
  };
}

/** One step with no propensities, in which b has no effect. `confounder(x, y)` has a mean of 0, and drives both the action and the reward. */
const confounded =
  (confounder, strength = 1) =>
  (random, n) => {
    const rows = repeat(n, () => {
      const [x, y] = [random.normal(), random.normal()];
      const action = random.flip(logistic(confounder(x, y))) ? "b" : "a";
      return { x, y, action, reward: (strength * confounder(x, y) + random.normal()) / 2 };
    });
    return { rows, columns: { covariates: ["x", "y"] }, target: always("b"), truth: 0 };
  };

/** The logger favours the actions that pay, and each goes a little with every covariate. The target is uniform. */
const scattered = (actions, width) => (random, n) => {
  const slopes = repeat(actions * width, () => (0.7 * random.normal()) / Math.sqrt(width));
  const rows = repeat(n, () => {
    const x = repeat(width, random.normal);
    const means = repeat(actions, (action) => sum(width, (i) => slopes[action * width + i] * x[i]));
    // The largest of some log odds, each with Gumbel noise, is a draw from their softmax.
    const scores = means.map((mean) => mean - Math.log(-Math.log(random.uniform())));
    const action = scores.indexOf(Math.max(...scores));
    const columns = Object.fromEntries(x.map((value, i) => [`x${i}`, value]));
    return { ...columns, action, reward: means[action] + random.normal() };
  });
  return {
    rows,
    columns: { covariates: repeat(width, (i) => `x${i}`) },
    target: { kind: "uniform" },
    truth: 0,
  };
};

/** Survival at the last of 20 steps, which each treatment helps by the same amount. */
function survival(random, n) {
  const rows = episodes(n, 20, () => {
    let treated = 0;
    return (step) => {
      const action = random.flip(0.5);
      treated += action;
      return {
        x: random.normal(),
        action,
        action_prob: 0.5,
        reward: step === 19 ? random.flip(0.1 + 0.04 * treated) : 0,
      };
    };
  });
  return {
    rows,
    columns: { covariates: ["x"] },
    target: { kind: "rules", otherwise: treating(0.9) },
    truth: 0.82,
  };
}

/** The logger's odds of action 1 are tripled. `odds(x)` gives them all, for x from −2 to 2. Only a logged action's probability is ever known. */
function tilted(odds, isLogged) {
  const scaled = (weights) => weights.map((weight) => weight / sum(weights.length, (i) => weights[i]));
  const mean = (x, action) => x + (action === 1 ? 3 + 2 * (Math.abs(x) > 1) : -action);
  const value = (x) => {
    const target = scaled(odds(x).map((odds, action) => (action === 1 ? 3 * odds : odds)));
    return sum(target.length, (action) => target[action] * mean(x, action));
  };
  const truth = sum(4000, (i) => value((i + 0.5) / 1000 - 2)) / 4000;
  return (random, n) => ({
    rows: repeat(n, () => {
      const x = 4 * random.uniform() - 2;
      const logger = scaled(odds(x));
      let left = random.uniform();
      const action = logger.findIndex((p) => {
        left -= p;
        return left < 0;
      });
      return {
        x,
        action,
        reward: mean(x, action) + random.normal(),
        ...(isLogged && { action_prob: logger[action] }),
      };
    }),
    columns: { covariates: ["x"] },
    target: { kind: "tilted", odds: { 1: 3 } },
    truth,
  });
}
const curved = (x) => [1, Math.abs(x) > 1 ? 3 : 0.3, Math.exp(x * x - 1.5)];

/** `reference` is the error of an independent implementation at the larger size, on a system like this one. */
const long = (name, sizes, draw, reference) => ({
  name,
  sizes,
  draw,
  reference,
  isLong: true,
  mustAnswer: true,
  mostMissed: 0.15,
});
const ONE_STEP_SIZES = [1000, 2000, 5000];

export const MEASURED = [
  long("Clinic", [200, 500], clinic(), 0.63),
  long("Clinic, 8 states", [200, 500], clinic({ states: 8 }), 0.6),
  long(
    "Clinic, correlated and skewed columns",
    [200, 500],
    clinic({ states: 5, shared: 0.5, shape: Math.exp }),
  ),
  long("Clinic, blanks and no propensities", [200, 500], clinic({ logged: false, blank: 0.2 })),
  long("Trial", [20, 37], trial(), 7),
  long("Trial with fatigue", [20, 37], trial({ fatigue: 0.4 }), 7.1),
  long(
    "Trial with fatigue and a slow, hidden mood",
    [20, 37],
    trial({ fatigue: 0.4, persistence: 0.7, noise: 0.5 }),
  ),
  { name: "Numeric confounder", sizes: ONE_STEP_SIZES, draw: confounded((x) => 2 * x), mustAnswer: true },
  { name: "Curved confounder", sizes: ONE_STEP_SIZES, draw: confounded((x) => x * x - 1) },
  { name: "Product of confounders", sizes: ONE_STEP_SIZES, draw: confounded((x, y) => x * y) },
  {
    name: "Confounder with a corner and a wave",
    sizes: [500, 1500],
    draw: confounded((x, y) => 2 * ((x > 0 && y > 0) - 0.25) + Math.sin(2 * y), 4),
    mustAnswer: true,
  },
  { name: "5 actions, 30 weak confounders", sizes: [500, 1500], draw: scattered(5, 30), mustAnswer: true },
  {
    name: "40 actions, 20 weak confounders",
    sizes: [4000, 10_000],
    draw: scattered(40, 20),
    mustAnswer: true,
  },
  { name: "100 actions, 10 weak confounders", sizes: [10_000], draw: scattered(100, 10), mustAnswer: true },
  ...[
    ["Tilted, with no propensities", tilted((x) => [1, Math.exp(x)], false)],
    ["Tilted, three actions", tilted(curved, true)],
    ["Tilted, three actions and no propensities", tilted(curved, false)],
  ].map(([name, draw]) => ({ name, sizes: [1000, 2000], draw, mustAnswer: true })),
  { name: "Survival, with a covariate", sizes: [200, 500], draw: survival },
];
