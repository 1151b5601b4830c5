// What the families of the calibration study share.

/** A target that always takes one action. */
export const always = (action) => ({ kind: "table", rules: [], otherwise: { [action]: 1 } });

/** A target that takes b with probability p, and otherwise a. */
export const leaning = (p) => ({ kind: "table", rules: [], otherwise: { a: 1 - p, b: p } });

/** Action b with probability p, and otherwise a: the row's `action` and `action_prob`. */
export function choose(random, p = 0.5) {
  return random.flip(p) ? { action: "b", action_prob: p } : { action: "a", action_prob: 1 - p };
}

/** `count` rows, or lists of rows, as one list. */
export const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

/** Episodes of up to `horizon` steps. `start()` gives a function from the step to its row, which may end the episode. */
export function episodes(count, horizon, start) {
  return repeat(count, (episode) => {
    const [next, rows] = [start(), []];
    while (rows.length < horizon && !rows.at(-1)?.terminated && !rows.at(-1)?.truncated)
      rows.push({ episode, step: rows.length, ...next(rows.length) });
    return rows;
  });
}

/** The sum of a series' first terms. */
export const sum = (count, term) => repeat(count, term).reduce((total, value) => total + value, 0);

/** Rows as the text of a CSV file, so that the reader's guesses are part of the study. */
export function csv(rows) {
  const names = Object.keys(rows[0]);
  return [names, ...rows.map((row) => names.map((name) => row[name]))].join("\n");
}
