// A slice of `npm run bench -- calibration`: each family at its smallest size.
import { beforeAll, describe, expect, test } from "vitest";
import {
  FAMILIES,
  given,
  LEAST_ANSWERED,
  MOST_WIDTH,
  runFamily,
  share,
  width,
} from "../../benches/lib/calibration/study.mjs";
import init from "../../dist/package/node.js";

const RUNS = 10;

beforeAll(() => init());

// Ten runs can show only that a family is badly wrong. A bound of one miss would fail exact intervals in 9% of families, and
// so would reward wide ones. The rate of misses and the width are therefore tested on all the runs together.
describe("calibration @slow", () => {
  const all = [];

  test.each(FAMILIES)("$name misses no more than chance allows", { timeout: 120_000 }, (family) => {
    const runs = runFamily(family, family.sizes[0], RUNS);
    all.push(...runs);
    expect(given(runs).filter((run) => run.missed).length).toBeLessThanOrEqual(3);
    if (family.mustAnswer) expect(share(runs, "answered")).toBeGreaterThanOrEqual(LEAST_ANSWERED);
  });

  test("together, the intervals seldom miss and are not too wide", () => {
    expect(share(given(all), "missed")).toBeLessThanOrEqual(0.08);
    expect(width(all)).toBeLessThanOrEqual(MOST_WIDTH);
  });
});
