// Seeded draws for the calibration study's logs, apart from the core's own generator.
import { randomLcg, randomNormal } from "d3-random";

/** @param {number} seed */
export function seeded(seed) {
  // Consecutive seeds of a linear congruential generator give correlated streams, so they are spread out first.
  const uniform = randomLcg(Math.abs(Math.sin(seed) * 1e4) % 1);
  return {
    uniform,
    normal: randomNormal.source(uniform)(),
    /** 1 with probability p, and otherwise 0. */
    flip: (p) => Number(uniform() < p),
    below: (count) => Math.floor(count * uniform()),
  };
}
