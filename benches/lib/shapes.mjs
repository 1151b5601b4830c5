// Seeded models and logs for `functions`, in shapes that no other test or benchmark has.
import { repeat } from "./calibration/logs.mjs";
import { seeded } from "./calibration/random.mjs";

/** A distribution over at most `size` of `count` items, as pairs of an index and a probability. */
function scattered(random, count, size) {
  const items = [...new Set(repeat(size, () => random.below(count)))].sort((a, b) => a - b);
  const weights = items.map(() => 0.1 + random.uniform());
  const total = weights.reduce((sum, weight) => sum + weight);
  return items.map((item, index) => [item, weights[index] / total]);
}

/** A .pomdp file with names, in which each state leads to up to `fan` others anywhere, and shows up to 4 observations. */
export function scatteredModel({ states, actions = 5, observations = 7, fan = 6 }) {
  const random = seeded(states + actions);
  const names = (word, count) => repeat(count, (index) => `${word}${index}`).join(" ");
  const lines = [
    `discount: 0.9\nvalues: reward\nstates: ${names("s", states)}`,
    `actions: ${names("a", actions)}\nobservations: ${names("o", observations)}`,
  ];
  for (let state = 0; state < states; state++) {
    for (let action = 0; action < actions; action++) {
      for (const [next, p] of scattered(random, states, 1 + random.below(fan)))
        lines.push(`T: a${action} : s${state} : s${next} ${p}`);
      lines.push(`R: a${action} : s${state} : * : * ${random.normal().toFixed(2)}`);
    }
    for (const [seen, p] of scattered(random, observations, 4))
      lines.push(`O: * : s${state} : o${seen} ${p}`);
  }
  return `${lines.join("\n")}\n`;
}

/** A .pomdpx file of one variable, which moves in a cycle or stays, and is seen through noise. */
export function cycleModel(states) {
  const entry = (instance, table, tag = "ProbTable") =>
    `<Entry><Instance>${instance}</Instance><${tag}>${table}</${tag}></Entry>`;
  const factor = (variable, parents, entries, tag = "CondProb") =>
    `<${tag}><Var>${variable}</Var><Parent>${parents}</Parent><Parameter type="TBL">${entries.join("\n")}</Parameter></${tag}>`;
  const moves = repeat(states, (s) => entry(`a0 s${s} s${(s + 1) % states}`, 1) + entry(`a1 s${s} s${s}`, 1));
  const sights = repeat(states, (s) => entry(`s${s} -`, s % 3 ? "0.7 0.3" : "0.1 0.9"));
  return `<pomdpx version="1.0"><Discount>0.9</Discount><Variable>
<StateVar vnamePrev="x" vnameCurr="y"><NumValues>${states}</NumValues></StateVar>
<ObsVar vname="o"><NumValues>2</NumValues></ObsVar><ActionVar vname="a"><NumValues>2</NumValues></ActionVar>
<RewardVar vname="r"/></Variable>
<InitialStateBelief>${factor("x", "null", [entry("-", "uniform")])}</InitialStateBelief>
<StateTransitionFunction>${factor("y", "a x", moves)}</StateTransitionFunction>
<ObsFunction>${factor("o", "y", sights)}</ObsFunction>
<RewardFunction>${factor("r", "x", [entry("s0", 1, "ValueTable")], "Func")}</RewardFunction></pomdpx>`;
}

/** `count` rows of `width` normal numbers. */
export function normalRows(count, width) {
  const random = seeded(count);
  return Array.from({ length: count }, () => repeat(width, () => random.normal()));
}

export const softmax = (states, actions = 5) => ({
  kind: "softmax",
  weights: normalRows(actions, states),
  beta: 2,
});

/** Row-major beliefs that are far from uniform. */
export function peakedBeliefs(count, states) {
  return normalRows(count, states).flatMap((row) => {
    const masses = row.map((score) => Math.exp(2 * score));
    const total = masses.reduce((sum, mass) => sum + mass);
    return masses.map((mass) => mass / total);
  });
}

/** Columns of episodes that end at random, with ids as text, six actions, and numbers and a category as covariates. */
export function tickets(rows) {
  const random = seeded(rows);
  let [episode, step, load] = [0, 0, 0];
  const all = repeat(rows, () => {
    const [action, queue] = [random.below(6), random.below(9)];
    load = (step ? 0.7 * load : 0) + random.normal();
    const row = {
      episode: `ticket-${episode}`,
      step: step++,
      observation: load > 0.5 ? "busy" : "calm",
      load: Number(load.toFixed(3)),
      age: 18 + random.below(60),
      queue: `queue ${queue}`,
      action: `a${action}`,
      behavior_prob: 1 / 6,
      reward: Number((Math.sin(load * action) + queue / 9 + random.normal()).toFixed(2)),
    };
    if (step === 7 || random.flip(0.25)) [episode, step] = [episode + 1, 0];
    return row;
  });
  return Object.fromEntries(Object.keys(all[0]).map((name) => [name, all.map((row) => row[name])]));
}
