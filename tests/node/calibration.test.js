// A slice of `npm run bench -- calibration`: each family at its smallest size.
import { beforeAll, expect, test } from "vitest";
import { csv } from "../../benches/lib/calibration/logs.mjs";
import { ONE_STEP } from "../../benches/lib/calibration/one-step.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";
import { SEQUENTIAL } from "../../benches/lib/calibration/sequential.mjs";
import {
  FAMILIES,
  headlineOf,
  LEAST_ANSWERED,
  MOST_MISSED,
  runFamily,
  share,
} from "../../benches/lib/calibration/study.mjs";
import init, { evaluate, readLog } from "../../dist/package/node.js";

const RUNS = 10;

beforeAll(() => init());

test.each(FAMILIES)("$name seldom misses @slow", { timeout: 120_000 }, (family) => {
  const runs = runFamily(family, family.sizes[0], RUNS);
  expect(share(runs, "missed")).toBeLessThanOrEqual(family.mostMissed ?? MOST_MISSED);
  if (family.mustAnswer) expect(share(runs, "answered")).toBeGreaterThanOrEqual(LEAST_ANSWERED);
});

test.each([...ONE_STEP, ...SEQUENTIAL].filter(({ mustAnswer }) => mustAnswer))(
  "the study quotes the default headline on $name",
  (family) => {
    const { rows, columns, target } = family.draw(seeded(1), family.sizes[0]);
    const [log, request] = [readLog(csv(rows), { columns }), { target, discount: 1 }];
    const { estimates, headline } = evaluate(log, request);
    expect(headlineOf(log, request).interval).toEqual(estimates[headline.index].interval);
  },
);
