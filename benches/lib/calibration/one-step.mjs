// Logs of single decisions, each of a kind that can mislead. Every true value is a closed form.
import { always, choose, leaning, repeat } from "./logs.mjs";

const SIZES = [300, 1000, 5000];
const logistic = (x) => 1 / (1 + Math.exp(-x));

/** A row of an A/B test, whose reward is `reward(action)`. */
function trial(random, reward, p = 0.5) {
  const choice = choose(random, p);
  return { ...choice, reward: reward(choice.action) };
}

const byArm = (random, a, b) => (action) => random.flip(action === "b" ? b : a);

export const ONE_STEP = [
  {
    name: "A/B test",
    mustAnswer: true,
    sizes: [100, ...SIZES],
    draw: (random, n) => ({
      rows: repeat(n, () => trial(random, byArm(random, 0.1, 0.15))),
      target: always("b"),
      truth: 0.15,
    }),
  },
  {
    name: "Arms in turn",
    mustAnswer: true,
    sizes: [100, ...SIZES],
    draw(random, n) {
      const row = (i) => ({
        user_id: i,
        action: "ab"[i % 2],
        reward: random.flip(i % 2 ? 0.9 : 0.1),
        action_prob: 0.5,
      });
      return { rows: repeat(n, row), target: always("b"), truth: 0.9 };
    },
  },
  {
    name: "Repeat users",
    mustAnswer: true,
    sizes: [400, 1000, 5000],
    draw(random, n) {
      const sessions = (user) => {
        const [choice, level] = [choose(random), 5 + random.normal()];
        return repeat(20, (visit) => ({
          session: 20 * user + visit,
          user: `u${user}`,
          ...choice,
          reward: level + random.normal(),
        }));
      };
      return { rows: repeat(n / 20, sessions), target: always("b"), truth: 5 };
    },
  },
  {
    name: "50 actions",
    mustAnswer: true,
    sizes: [1000, 2000, 10000],
    draw(random, n) {
      const row = () => {
        const [context, action] = [random.below(4), random.below(50)];
        return { context, action, reward: random.flip(0.1 + action / 100 + context / 10), action_prob: 0.02 };
      };
      return { rows: repeat(n, row), target: always("30"), truth: 0.55 };
    },
  },
  {
    name: "Rare purchase",
    sizes: SIZES,
    draw(random, n) {
      const rows = repeat(n, () => trial(random, () => random.uniform() + 100 * random.flip(0.002)));
      // A log with no purchase at all can't show that purchases exist.
      return rows.some(({ reward }) => reward > 1) ? { rows, target: always("b"), truth: 0.7 } : undefined;
    },
  },
  {
    name: "Log-normal revenue",
    sizes: SIZES,
    draw(random, n) {
      const revenue = () => random.flip(0.05) * Math.exp(3 + 2 * random.normal());
      return {
        rows: repeat(n, () => trial(random, revenue)),
        target: always("b"),
        truth: 0.05 * Math.exp(5),
      };
    },
  },
  {
    name: "Deterministic logger",
    sizes: SIZES,
    draw(random, n) {
      // In one context of twenty, the target departs from the logger, and earns nothing.
      const row = () => {
        const context = random.below(500);
        return {
          context: `c${context}`,
          action: "ab"[context % 2],
          reward: random.flip(0.8),
          action_prob: 1,
          target_prob: Number(context >= 25),
        };
      };
      return { rows: repeat(n, row), target: { kind: "column", name: "target_prob" }, truth: 0.76 };
    },
  },
  {
    name: "Adaptive logger",
    sizes: SIZES,
    draw(random, n) {
      // Thompson sampling by a normal approximation, while both arms' rates rise.
      const arms = { a: [1, 2], b: [1, 2] };
      const row = (i) => {
        const [a, b] = [arms.a, arms.b].map(([wins, pulls]) => [
          wins / pulls,
          (wins * (pulls - wins)) / pulls ** 3,
        ]);
        const p = Math.min(0.99, Math.max(0.01, logistic((1.7 * (b[0] - a[0])) / Math.sqrt(a[1] + b[1]))));
        const made = trial(
          random,
          (action) => random.flip((action === "a" ? 0.15 : 0.1) + (0.4 * (i + 0.5)) / n),
          p,
        );
        arms[made.action] = [arms[made.action][0] + made.reward, arms[made.action][1] + 1];
        return made;
      };
      return { rows: repeat(n, row), target: always("b"), truth: 0.3 };
    },
  },
  {
    name: "Binned confounder",
    mustAnswer: true,
    sizes: SIZES,
    draw(random, n) {
      const row = () => {
        const context = random.normal();
        return {
          context,
          action: choose(random, logistic(2 * context)).action,
          reward: context + random.normal() / 2,
        };
      };
      const columns = { observation: [{ name: "context", bins: 4 }] };
      return { rows: repeat(n, row), columns, target: always("b"), estimateBehavior: true, truth: 0 };
    },
  },
  {
    name: "Roll-out",
    mustAnswer: true,
    sizes: SIZES,
    draw(random, n) {
      const row = (i) => {
        const time = (i + 0.5) / n;
        return {
          timestamp: 1.7e9 + 60 * i,
          action: choose(random, 0.1 + 0.8 * time).action,
          reward: random.flip(0.15 + 0.4 * time),
        };
      };
      return { rows: repeat(n, row), target: always("b"), estimateBehavior: true, truth: 0.35 };
    },
  },
  {
    name: "Probability of treatment",
    sizes: SIZES,
    draw(random, n) {
      const row = () => {
        const context = random.below(2);
        const [p, treated] = [0.2 + 0.5 * context, random.flip(0.2 + 0.5 * context)];
        return {
          context,
          action: treated,
          reward: 4 + 2 * context + 2 * treated + random.normal(),
          action_prob: p,
        };
      };
      return {
        rows: repeat(n, row),
        target: { kind: "table", rules: [], otherwise: { 0: 0.9, 1: 0.1 } },
        truth: 5.2,
      };
    },
  },
  {
    name: "Misspelt rule",
    sizes: SIZES,
    draw(random, n) {
      const rows = repeat(n, () => ({
        obs: random.flip(0.5) ? "low" : "high",
        ...trial(random, byArm(random, 0.1, 0.9)),
      }));
      const rules = ["low", "hihg"].map((name) => ({ window: [name], probabilities: leaning(1).otherwise }));
      return { rows, target: { kind: "table", rules }, truth: 0.9 };
    },
  },
];
