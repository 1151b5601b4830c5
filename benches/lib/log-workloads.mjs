// The workloads on logs with covariates. workloads.mjs says what each gives.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as api from "../../dist/package/node.js";
import * as internal from "../../dist/wasm/beliefcover.js";
import { drifting, observational } from "./data.mjs";
import { count } from "./report.mjs";

const [STATES, ROUNDS] = [3, 30];

function saveLog(folder, columns) {
  const names = Object.keys(columns);
  const rows = columns.reward.map((_, row) => names.map((name) => columns[name][row]).join());
  const file = join(folder, "log.csv");
  writeFileSync(file, `${names.join()}\n${rows.join("\n")}\n`);
  const covariates = names.filter((name) => name.startsWith("x"));
  return { file, covariates, log: api.logFromColumns(columns, { columns: { covariates } }) };
}

export function em(folder, episodes, steps) {
  const { file, covariates, log } = saveLog(folder, drifting(episodes, steps, STATES));
  const data = episodes > 1 ? `${episodes} episodes of ${steps}` : `one sequence of ${count(steps)}`;
  return {
    title: () =>
      `${ROUNDS} rounds of EM, ${STATES} states, ${covariates.length + 1} Gaussian columns, ${data} steps`,
    job: { kind: "em", log: file, covariates, states: STATES, rounds: ROUNDS },
    call: () => internal.emRounds(log, { states: STATES, rounds: ROUNDS }),
    // Our normal scores come from a sample of each column. A fit that missed a state would be 0.1 worse in each row.
    agrees: ({ logLikelihood }, [theirs]) => Math.abs(logLikelihood - theirs) <= 0.03 * log.rows,
    log,
  };
}

export function comparing(folder) {
  const { log } = saveLog(folder, observational(20_000, 10));
  const treatAbove = (above) => ({
    kind: "rules",
    rules: [{ when: { x0: { above } }, probabilities: { 1: 1 } }],
    otherwise: { 0: 1 },
  });
  const targets = Object.fromEntries(
    Array.from({ length: 10 }, (_, i) => [`rule ${i}`, treatAbove(i / 5 - 1)]),
  );
  return {
    title: () => `\`compare\` with ten targets, ${count(log.rows)} rows of 10 covariates`,
    call: () => api.compare(log, { targets, discount: 1 }),
    ownPeer: {
      name: "our `evaluate`, with one",
      call: () => api.evaluate(log, { target: targets["rule 0"], discount: 1 }),
    },
    agrees({ estimator, targets: [first] }, { estimates }) {
      const alone = estimates.find(
        (estimate) => JSON.stringify(estimate.estimator) === JSON.stringify(estimator),
      );
      return Math.abs(alone?.value.value - first.value.value) <= 1e-9;
    },
    log,
  };
}
