import { html } from "lit";
import type { LimitsData } from "#wasm";
import { formatNumber, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { defineFigure, integer, real } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";

const height = 220;

const explained = (chart: unknown, text: unknown): unknown => html`${chart}<p class="small">${text}</p>`;

const tree =
  (data: LimitsData) =>
  (width: number): unknown =>
    explained(
      lineChart({
        width,
        height,
        title: "Nothing to merge: a revealed tree",
        description: "On the tree, there are as many balls as histories",
        x: { label: "Horizon H", whole: true },
        y: { label: "Count so far", scale: "log" },
        series: [
          { label: "histories", tone: "history", points: data.treeHistories },
          { label: "balls", tone: "abstract", mark: "dots", points: data.treeBalls },
        ],
      }),
      html`Every history has a state of its own, so at any ${tex`\varepsilon < 2`} it has a ball of its own. Coverage is
      ${quantity(data.treeCoverage[0], { digits: 4 })} on histories and ${quantity(data.treeCoverage[1], { digits: 4 })} on the cover.`,
    );

const sample =
  (data: LimitsData, samples: number) =>
  (width: number): unknown =>
    explained(
      lineChart({
        width,
        height,
        title: "So much data that the cover grows back",
        description: "The size of the cover whose radius suits n samples, against n",
        x: { label: "Samples n", scale: "log" },
        y: { label: "Count", scale: "log" },
        series: [{ label: "balls", tone: "abstract", points: data.sampleBalls }],
        rules: [{ y: data.sampleBeliefs, label: "every belief", tone: "history" }, { x: samples }],
      }),
      html`The best radius shrinks as ${tex`n^{-1/2}`}. At ${tex`n`} = ${formatNumber(samples)}, that takes
      ${quantity(data.sampleChosen)} balls for the ${quantity(data.sampleBeliefs)} beliefs of ${data.sampleHorizon} steps on the ring of three.`,
    );

const lock =
  (data: LimitsData) =>
  (width: number): unknown =>
    explained(
      lineChart({
        width,
        height,
        title: "Poor data: a combination lock",
        description: "On the lock, coverage on windows grows exponentially with the horizon",
        x: { label: "Horizon H", whole: true },
        y: { label: "L∞ coverage", scale: "log" },
        series: [
          { label: "windows", tone: "abstract", points: data.lockCoverage },
          {
            label: "“worst case”",
            tone: "ink",
            dash: "dashed",
            points: data.lockCoverage.map(({ x }) => ({ x, y: data.lockCount })),
          },
        ],
      }),
      html`Random actions almost never open the lock. Table 1’s worst case is only ${quantity(data.lockCount)}, yet coverage
      on windows reaches ${quantity(data.lockCoverage.at(-1)?.y)}: that count assumes ideal data.`,
    );

const tiger =
  (data: LimitsData) =>
  (width: number): unknown =>
    explained(
      lineChart({
        width,
        height,
        title: "No forgetting: Tiger",
        description:
          "The distance between beliefs that share a window stays at 2 on Tiger, and falls on a ring",
        x: { label: "Window T", whole: true },
        y: { label: "Largest distance within a window", min: 0, max: 2 },
        series: [
          { label: "Tiger", tone: "rose", mark: "line-dots", points: data.tigerDiameter },
          { label: "ring of two", tone: "teal", mark: "line-dots", points: data.ringDiameter },
        ],
      }),
      html`Listening never moves the tiger, so old evidence never fades. Beliefs that share their last
      ${data.tigerDiameter.length} observations can be ${quantity(data.tigerDiameter.at(-1)?.y)} apart, of a possible 2.`,
    );

export default defineFigure({
  title: "Four places where it stops working",
  hint: "Each panel breaks one of the conditions under which an abstraction helps.",
  settings: {
    depth: integer({ label: "Depth of the tree", value: 6, min: 2, max: 9 }),
    samples: real({ label: "Samples", symbol: "n", value: 10000, min: 1, max: 1e8, scale: "log" }),
    lockLength: integer({ label: "Length of the lock", value: 20, min: 2, max: 60 }),
    windowLength: integer({
      label: "Window on the lock",
      symbol: "T",
      value: 1,
      min: 1,
      max: 5,
      control: "more",
    }),
  },
  compute: (job) => job.call<LimitsData>(),
  draw: ({ data, settings, width }) =>
    panels(width, [tree(data), sample(data, settings.samples), lock(data), tiger(data)]),
  caption: () =>
    html`An abstraction helps only when many <span class="history">histories</span> share nearly one
      <span class="abstract">belief</span>, and the data visits those beliefs. Numbers without a ≥, ≤ or ≈ are exact.`,
  table: ({ data }) => ({
    columns: ["curve", "at", "value"],
    rows: curveRows({
      "tree: histories, by H": data.treeHistories,
      "tree: balls, by H": data.treeBalls,
      "ring: balls, by n": data.sampleBalls,
      "lock: L∞ coverage, by H": data.lockCoverage,
      "Tiger: diameter, by T": data.tigerDiameter,
      "ring: diameter, by T": data.ringDiameter,
    }),
  }),
});
