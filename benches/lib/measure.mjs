// Times a call in this process. benches/native.rs and benches/peers/run.py follow the same rule.

/** A call runs at least this often, and then until its runs have taken this long. */
export const REPEATS = { runs: 3, seconds: 0.7 };

export function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** The CPU time of one call, with what it returned. */
export function timeOnce(call) {
  const started = cpuSeconds();
  const result = call();
  return { seconds: cpuSeconds() - started, result };
}

/** The least CPU time of several calls, with what the last returned. */
export function timeBest(call) {
  const best = { seconds: Infinity };
  for (let runs = 0, spent = 0; runs < REPEATS.runs || spent < REPEATS.seconds; runs++) {
    best.result?.free?.();
    const { seconds, result } = timeOnce(call);
    Object.assign(best, { seconds: Math.min(best.seconds, seconds), result });
    spent += seconds;
  }
  return best;
}
