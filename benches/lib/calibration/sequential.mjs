// Logs of episodes, each of a kind that can mislead. Every true value is a closed form or a forward recursion.
import { bisect, cumsum } from "d3-array";
import { always, choose, episodes, leaning, repeat, sum } from "./logs.mjs";

const SIZES = [100, 500, 2000];
const FITTED_SIZES = [100, 300, 500];

/** The value of a hidden chain: `choices(state)` lists [probability, mean reward, [[next state, probability]]]. */
function chainValue(start, horizon, choices) {
  let masses = start;
  return sum(horizon, () => {
    const next = masses.map(() => 0);
    const reward = sum(masses.length, (state) =>
      choices(state).map(([p, mean, moves]) => {
        for (const [to, share] of moves) next[to] += masses[state] * p * share;
        return masses[state] * p * mean;
      }),
    );
    masses = next;
    return reward;
  });
}

/** Episodes of a hidden chain. `sensor(state)` gives the probability of each observation, and `logger` and `target` that of b after each. */
function hiddenChain(random, n, { states, horizon, sensor, logger, target, reward, moves }) {
  const pick = (probabilities) => bisect(cumsum(probabilities.slice(0, -1)), random.uniform());
  const rows = episodes(n, horizon, () => {
    let state = 0;
    return () => {
      const seen = pick(sensor(state));
      const choice = choose(random, logger[seen]);
      const row = { obs: `o${seen}`, ...choice, reward: random.flip(reward(state, choice.action)) };
      const next = moves(state, choice.action);
      state = next[pick(next.map((move) => move[1]))][0];
      return row;
    };
  });
  const truth = chainValue(
    repeat(states, (state) => Number(state === 0)),
    horizon,
    (state) => {
      const b = sum(target.length, (seen) => sensor(state)[seen] * target[seen]);
      return Object.entries({ a: 1 - b, b }).map(([action, p]) => [
        p,
        reward(state, action),
        moves(state, action),
      ]);
    },
  );
  const rules = target.map((p, seen) => ({ window: [`o${seen}`], probabilities: leaning(p).otherwise }));
  return { rows, target: { kind: "table", rules }, truth };
}

/** One reward at the last of 20 steps, with a probability that depends on the list of whether each action was b. */
const delayed = (probability) => (random, n) => {
  const rows = episodes(n, 20, () => {
    const taken = [];
    return (step) => {
      const choice = choose(random);
      taken.push(Number(choice.action === "b"));
      return {
        obs: "xy"[random.below(2)],
        ...choice,
        reward: step === 19 ? random.flip(probability(taken)) : 0,
      };
    };
  });
  return { rows, target: leaning(0.95), truth: 0.86 };
};

/** Action a wears a machine one state at a time, and pays `output(state)`; b mends it. The target drives it where the logger seldom does. */
const wearing =
  (output, fit = true) =>
  (random, n) => ({
    ...hiddenChain(random, n, {
      states: 12,
      horizon: 25,
      sensor: (state) => (state < 3 ? [0.8, 0.2, 0] : state < 7 ? [0.3, 0.67, 0.03] : [0.05, 0.65, 0.3]),
      logger: [0.4, 0.4, 0.4],
      target: [0.05, 0.05, 0.9],
      reward: (state, action) => (action === "b" ? 0.1 : output(state)),
      moves: (state, action) =>
        action === "b"
          ? [[Math.max(0, state - 2), 1]]
          : [
              [state, 0.3],
              [Math.min(11, state + 1), 0.7],
            ],
    }),
    fit,
  });

export const SEQUENTIAL = [
  {
    name: "Drop-out",
    mustAnswer: true,
    sizes: SIZES,
    draw(random, n) {
      const rows = episodes(n, 8, () => () => {
        const choice = choose(random);
        const isB = choice.action === "b";
        return { ...choice, reward: random.flip(isB ? 0.6 : 0.4), terminated: random.flip(isB ? 0.3 : 0.1) };
      });
      return { rows, target: leaning(0.7), truth: sum(8, (step) => 0.54 * 0.76 ** step), horizon: 8 };
    },
  },
  {
    name: "Censored",
    mustAnswer: true,
    sizes: SIZES,
    draw(random, n) {
      const rows = episodes(n, 5, () => (step) => {
        const choice = choose(random);
        const terminated = random.flip(0.1);
        const truncated = terminated ? 0 : random.flip(step === 4 ? 1 : 0.15);
        return { ...choice, reward: random.flip(choice.action === "b" ? 0.7 : 0.3), terminated, truncated };
      });
      return { rows, target: leaning(0.6), truth: sum(5, (step) => 0.54 * 0.9 ** step) };
    },
  },
  {
    name: "Censored by what was seen",
    sizes: SIZES,
    draw(random, n) {
      const rows = episodes(n, 4, () => {
        const keen = random.flip(0.5);
        return (step) => ({
          obs: keen ? "keen" : "idle",
          ...choose(random),
          reward: random.flip(keen ? 0.8 : 0.2),
          truncated: random.flip(step === 3 ? 1 : keen ? 0.05 : 0.3),
        });
      });
      return { rows, target: leaning(0.6), truth: 2 };
    },
  },
  {
    name: "Deterministic target, 10 steps",
    mustAnswer: true,
    sizes: SIZES,
    draw(random, n) {
      const rows = episodes(n, 10, () => () => {
        const choice = choose(random);
        return { ...choice, reward: random.flip(choice.action === "b" ? 0.7 : 0.3) };
      });
      return { rows, target: always("b"), truth: 7 };
    },
  },
  {
    name: "The same, with a hidden state",
    mustAnswer: true,
    sizes: SIZES,
    draw: (random, n) =>
      hiddenChain(random, n, {
        states: 2,
        horizon: 10,
        sensor: (worn) => (worn ? [0.2, 0.8] : [0.8, 0.2]),
        logger: [0.5, 0.5],
        target: [0, 1],
        reward: (worn, action) => (action === "b" ? 0.3 : worn ? 0.1 : 0.9),
        moves(worn, action) {
          const p = action === "b" ? 0.4 * worn : worn ? 1 : 0.2;
          return [
            [0, 1 - p],
            [1, p],
          ];
        },
      }),
  },
  {
    name: "Delayed reward, from every action",
    sizes: SIZES,
    draw: delayed((taken) => 0.1 + 0.04 * sum(20, (step) => taken[step])),
  },
  {
    name: "Delayed reward, from the first action",
    sizes: SIZES,
    draw: delayed(([first]) => 0.1 + 0.8 * first),
  },
  {
    name: "12 hidden states, slow decline",
    sizes: FITTED_SIZES,
    draw: wearing((state) => 1 - (state / 11) ** 2),
  },
  {
    name: "12 hidden states, sudden failure",
    sizes: FITTED_SIZES,
    draw: wearing((state) => Number(state < 7)),
  },
  {
    name: "12 hidden states, with no model given",
    sizes: FITTED_SIZES,
    draw: wearing((state) => 1 - (state / 11) ** 2, false),
  },
  {
    name: "Logger sees what the log omits",
    sizes: SIZES,
    draw(random, n) {
      const rows = episodes(n, 10, () => () => {
        const ill = random.flip(0.5);
        const choice = choose(random, ill ? 0.9 : 0.2);
        return { ...choice, reward: random.flip(0.7 - 0.5 * ill + (choice.action === "b" ? 0.1 : 0)) };
      });
      return { rows, target: always("b"), truth: 5.5 };
    },
  },
];
