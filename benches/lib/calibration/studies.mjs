// Ordinary studies as they are exported, each of a kind whose design must be worked out. Every true value is a closed form.
// `asks` is the question that the file should get, and `answer` the choice that is right.
import { flatRollup, sum } from "d3-array";
import { always, repeat } from "./logs.mjs";

const SIZES = [1000, 4000];
const EVEN = { behaviorProbability: 0.5 };
const logistic = (x) => 1 / (1 + Math.exp(-x));
const armOf = (random, p = 0.5) => (random.flip(p) ? "b" : "a");
const rate = (arm) => (arm === "b" ? 0.3 : 0.2);

/** `rowsOf(random, index, n)` gives the row or the rows of one person. */
const study = (
  name,
  truth,
  rowsOf,
  { columns = EVEN, arrange = (rows) => rows, sizes = SIZES, ...asked } = {},
) => ({
  name,
  sizes,
  mustAnswer: true,
  ...asked,
  draw: (random, n) => ({
    rows: arrange(
      repeat(n, (index) => rowsOf(random, index, n)),
      random,
    ),
    columns,
    target: always("b"),
    truth,
  }),
});

const shuffled = (rows, random) =>
  rows
    .map((row) => [random.uniform(), row])
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);

/** A row for each kind of row, with how many there were. */
const grouped = (rows) =>
  flatRollup(
    rows,
    (some) => some.length,
    (row) => JSON.stringify(row),
  ).map(([row, users]) => ({ ...JSON.parse(row), users }));

/** A row for each day and arm, with its totals. */
const totalled = (rows) =>
  flatRollup(
    rows,
    (some) => [some.length, sum(some, (row) => row.converted)],
    (row) => row.date,
    (row) => row.variant,
  ).map(([date, variant, [sent, converted]]) => ({ date, variant, sent, converted }));

const visits = (id) => (random, user) => {
  const variant = armOf(random);
  return repeat(1 + random.below(3), () => ({ [id]: user, variant, converted: random.flip(rate(variant)) }));
};

export const STUDIES = [
  study("Assigned once, a row for each visit", 0.6, visits("user_id"), { arrange: shuffled }),
  study("Visits of customers, with no probability", 0.6, visits("customer_id"), {
    columns: {},
    arrange: shuffled,
  }),
  study(
    "A few users in both arms",
    0.303,
    (random, user_id) => {
      const version = armOf(random);
      const row = (shown) => ({ user_id, version: shown, converted: random.flip(rate(version)) });
      return user_id % 100 === 0 ? [row(version), row(user_id % 200 ? "a" : "b")] : row(version);
    },
    { asks: "assignment", answer: { assigned: "once" } },
  ),
  study(
    "Assigned by school",
    1,
    (random, school) => {
      const [arm, level] = [armOf(random), 1 + random.normal()];
      return repeat(20, () => ({ school, arm, outcome: level + random.normal() }));
    },
    { sizes: [60, 200] },
  ),
  study(
    "Assigned by a group with no usual name",
    1,
    (random, tutor) => {
      const [arm, level] = [armOf(random), 1 + random.normal()];
      return repeat(20, () => ({ tutor: `t${tutor}`, arm, outcome: level + random.normal() }));
    },
    { sizes: [60, 200], asks: "cluster", answer: { columns: { cluster: "tutor" } } },
  ),
  study("An event on every visit", 0.3, (random, patient) => {
    const arm = armOf(random);
    const outcome = random.flip(rate(arm));
    return repeat(2 + random.below(4), (visit) => ({ patient, visit, arm, outcome }));
  }),
  study(
    "A final score on every visit",
    5,
    (random, patient) => {
      const outcome = 5 + random.normal();
      return repeat(3, (step) => ({ patient, step, arm: armOf(random), outcome }));
    },
    { asks: "repeatedOutcome", answer: { outcome: "last" } },
  ),
  study(
    "An event carried forward",
    0.51,
    (random) => {
      const [A1, A2] = [armOf(random), armOf(random)];
      const Y1 = random.flip(rate(A1));
      return { A1, Y1, A2: Y1 ? "" : A2, Y2: Y1 || random.flip(rate(A2)) };
    },
    { asks: "repeatedOutcome", answer: { outcome: "last" } },
  ),
  study(
    "Duplicate rows",
    0.6,
    (random, user) => {
      const rows = visits("user_id")(random, user).map((row, visit) => ({
        visit_id: 10 * user + visit,
        ...row,
      }));
      return rows[0].variant === "b" && random.flip(0.2) ? [...rows, rows[0]] : rows;
    },
    { arrange: shuffled },
  ),
  study("The arm on one row and the outcome on another", 0.3, (random, record_id) => {
    const arm = armOf(random);
    const outcomes = ["", "", random.flip(rate(arm))];
    return outcomes.map((outcome, event) => ({
      record_id,
      event: `e${event}`,
      arm: event ? "" : arm,
      outcome,
    }));
  }),
  study(
    "Blank for no purchase",
    3,
    (random, user_id) => {
      const variant = armOf(random);
      return { user_id, variant, revenue: random.flip(rate(variant)) ? 20 * random.uniform() : "" };
    },
    { columns: { ...EVEN, reward: "revenue" }, asks: "blankOutcome", answer: { blank: "zero" } },
  ),
  study(
    "Lost to follow-up, by a covariate",
    5,
    (random) => {
      const [arm, x] = [armOf(random), random.normal()];
      return {
        x,
        arm,
        outcome: random.flip(arm === "b" ? 0.5 * logistic(2 * x) : 0.05) ? "" : 5 + x + random.normal(),
      };
    },
    { columns: { ...EVEN, covariates: ["x"] }, asks: "blankOutcome", answer: { blank: "unrecorded" } },
  ),
  study(
    "Drop-outs in a wide table",
    5,
    (random) => {
      const A1 = armOf(random);
      return random.flip(rate(A1))
        ? { A1, A2: "", y: "" }
        : { A1, A2: armOf(random), y: 5 + random.normal() };
    },
    { asks: "blankOutcome", answer: { blank: "unrecorded" } },
  ),
  study(
    "A code for a missing outcome",
    12,
    (random) => ({
      arm: armOf(random),
      outcome: random.flip(0.05) ? -99 : 12 + 2 * random.normal(),
    }),
    { asks: "missingCode", answer: { missing: [-99] } },
  ),
  study(
    "Short episodes with no flag",
    20,
    (random, patient) => {
      const rows = [];
      do rows.push({ patient, step: rows.length, arm: armOf(random), outcome: 5 + random.normal() });
      while (rows.length < 4 && !random.flip(rows.at(-1).arm === "b" ? 0.3 : 0.05));
      return rows;
    },
    { asks: "shortEpisodes", answer: { ends: "truncated" } },
  ),
  study(
    "Rows that are counts",
    0.3,
    (random) => {
      const variant = armOf(random);
      return { device: ["phone", "desk"][random.flip(0.5)], variant, converted: random.flip(rate(variant)) };
    },
    { arrange: grouped, asks: "count", answer: { columns: { count: "users" } } },
  ),
  study(
    "Counts of messages and of successes",
    0.3,
    (random, index) => {
      const variant = armOf(random, 0.5);
      return { date: `2025-03-0${1 + (index % 5)}`, variant, converted: random.flip(rate(variant)) };
    },
    { arrange: totalled, asks: "count", answer: { columns: { count: "sent" }, outcome: "successes" } },
  ),
  study(
    "Drop-outs from one arm, with a row for each visit",
    20,
    (random, id) => {
      const arm = armOf(random);
      return repeat(arm === "b" && random.flip(0.4) ? 2 : 4, (visit) => ({
        id,
        visit,
        arm,
        outcome: 5 + random.normal(),
      }));
    },
    { asks: "shortEpisodes", answer: { ends: "truncated" } },
  ),
  study("Sampling weights", 0.3, (random) => {
    const variant = armOf(random);
    const converted = random.flip(rate(variant));
    return converted || random.flip(0.25) ? { variant, converted, sample_weight: converted ? 1 : 4 } : [];
  }),
  study(
    "A ramp-up",
    0.4,
    (random, index, n) => {
      const day = Math.floor((8 * index) / n);
      const variant = armOf(random, day < 4 ? 0.15 : 0.85);
      return {
        date: `2025-03-0${day + 1}`,
        variant,
        converted: random.flip(rate(variant) + (day < 4 ? 0.2 : 0)),
      };
    },
    { asks: "changingSplit", answer: { columns: { strata: "date" } } },
  ),
  study(
    "A ramp-up with no dates",
    0.44,
    (random, index, n) => {
      const [share, lift] = index < 0.3 * n ? [0.1, 0] : index < 0.7 * n ? [0.5, 0.125] : [0.9, 0.3];
      const variant = armOf(random, share);
      return { variant, converted: random.flip(rate(variant) + lift) };
    },
    { asks: "changingSplit", answer: { chronological: true } },
  ),
  study(
    "A split that differs by country",
    0.4,
    (random) => {
      const isHome = random.flip(0.5);
      const variant = armOf(random, isHome ? 0.8 : 0.2);
      return { country: isHome ? "GB" : "FR", variant, converted: random.flip(rate(variant) + 0.2 * isHome) };
    },
    { asks: "changingSplit", answer: { columns: { strata: "country" } } },
  ),
  study(
    "A running total",
    9,
    (random, id) => {
      let [arm, outcome] = [armOf(random), 0];
      return repeat(3, (week) => {
        outcome += 20 * rate(arm) * random.uniform();
        return { id, week, arm, outcome };
      });
    },
    { asks: "repeatedOutcome", answer: { outcome: "last" } },
  ),
  study(
    "An uneven split, stated as even",
    0.3,
    (random) => {
      const group = armOf(random, 0.2);
      return { group, converted: random.flip(rate(group)) };
    },
    {
      asks: "sampleRatio",
      answer: { columns: { behaviorProbability: { a: 0.8, b: 0.2 }, treatmentProbability: null } },
    },
  ),
  study(
    "A confounder that was not named",
    0,
    (random) => {
      const severity = random.normal();
      return {
        age: 20 + random.below(60),
        severity,
        treatment: armOf(random, logistic(severity)),
        outcome: random.normal() - severity,
      };
    },
    { columns: {}, asks: "confounder", answer: { columns: { covariates: ["severity"] } } },
  ),
];

/** A draw's options for readLog, with the right answer to its question. */
export const answered = ({ answer = {} }, { columns }) => ({
  ...answer,
  columns: { ...columns, ...answer.columns },
});
