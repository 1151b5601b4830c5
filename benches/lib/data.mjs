// Seeded data for the benchmarks.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readModel } from "../../dist/package/node.js";

/** Uniform on (0, 1), by Park and Miller's generator. */
export function uniforms(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** Gamma with a shape under 1, by Jöhnk's method. */
function gamma(shape, uniform) {
  for (;;) {
    const [x, y] = [uniform() ** (1 / shape), uniform() ** (1 / (1 - shape))];
    if (x + y <= 1) return (-Math.log(uniform()) * x) / (x + y);
  }
}

/** Row-major draws from Dirichlet(0.3). @param {number} rows @param {number} dimension */
export function dirichlet(rows, dimension) {
  const uniform = uniforms(20_260_101);
  const beliefs = new Float64Array(rows * dimension);
  for (let start = 0; start < beliefs.length; start += dimension) {
    let sum = 0;
    for (let i = start; i < start + dimension; i++) {
      beliefs[i] = gamma(0.3, uniform);
      sum += beliefs[i];
    }
    for (let i = start; i < start + dimension; i++) beliefs[i] /= sum;
  }
  return beliefs;
}

const normal = (uniform) => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

/** Rows as an object of columns. */
const byColumn = (rows) =>
  Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]));

const named = (numbers) => Object.fromEntries(numbers.map((number, index) => [`x${index}`, number]));

/** A log with one action, whose hidden level drifts, and shows through noise in the reward and in five measurements. */
export function drifting(episodes, steps, states) {
  const [uniform, rows] = [uniforms(20_260_103), []];
  for (let episode = 0; episode < episodes; episode++) {
    let state;
    for (let step = 0; step < steps; step++) {
      if (step === 0 || uniform() < 0.15) state = Math.floor(states * uniform());
      const measure = (loading) => loading * state + normal(uniform);
      rows.push({
        episode,
        step,
        action: "wait",
        reward: measure(1.5),
        ...named([1, -1, 0.8, 0.5, -0.3].map(measure)),
      });
    }
  }
  return byColumn(rows);
}

/** A log of one step with no propensities, in which the covariates drive both the treatment and the reward. */
export function observational(people, covariates) {
  const uniform = uniforms(20_260_104);
  const person = () => {
    const x = Array.from({ length: covariates }, () => normal(uniform));
    const risk = x.reduce((sum, value, index) => sum + value / (index + 1), 0);
    const action = Number(uniform() < 1 / (1 + Math.exp(-risk / 2)));
    return { action, reward: risk + action * (0.5 + x[0]) + normal(uniform), ...named(x) };
  };
  return byColumn(Array.from({ length: people }, person));
}

/** A .pomdp file: a circular corridor in which moves slip, and a sensor that reports one of 20 noisy landmarks. */
export function corridor(states) {
  const uniform = uniforms(20_260_102);
  const lines = [`discount: 0.95\nvalues: reward\nstates: ${states}\nactions: 4\nobservations: 20`];
  for (let state = 0; state < states; state++) {
    for (const [action, move] of [-3, -1, 1, 3].entries()) {
      for (const [slip, probability] of [0.1, 0.8, 0.1].entries())
        lines.push(`T: ${action} : ${state} : ${(state + move + slip - 1 + states) % states} ${probability}`);
    }
    const first = Math.floor(20 * uniform());
    for (const [offset, probability] of [0.1, 0.2, 0.4, 0.2, 0.1].entries())
      lines.push(`O: * : ${state} : ${(first + offset) % 20} ${probability}`);
  }
  return `${lines.join("\n")}\nR: * : 0 : * : * 1\n`;
}

/** A corridor whose sensor rules out no state, so that every belief is dense. */
export function dimCorridor(states) {
  const uniform = uniforms(20_260_106);
  const lines = [`discount: 0.95\nvalues: reward\nstates: ${states}\nactions: 2\nobservations: 2`];
  for (let state = 0; state < states; state++) {
    for (const [action, move] of [-1, 1].entries())
      lines.push(
        `T: ${action} : ${state} : ${state} 0.2\nT: ${action} : ${state} : ${(state + move + states) % states} 0.8`,
      );
    lines.push(`O: * : ${state} ${uniform() < 0.5 ? "0.8 0.2" : "0.2 0.8"}`);
  }
  return `${lines.join("\n")}\nR: * : 0 : * : * 1\n`;
}

/** A file of the corpus in the folder that BELIEFCOVER_DATA names, if it is there. @param {string} path */
export function fromCorpus(path) {
  const file = join(process.env.BELIEFCOVER_DATA ?? "", "corpus", path);
  return process.env.BELIEFCOVER_DATA && existsSync(file) ? readFileSync(file) : undefined;
}

/** A model of the corpus, or else a corridor with as many states. */
export function corpusModel(name, path, states) {
  const source = fromCorpus(path);
  return { name: source ? name : "corridor", model: readModel(source ?? corridor(states)) };
}
