// Each limiting case over the whole range of its slider.
import type { LimitsData } from "#wasm";
import { lineChart, panels } from "../../charts/index.ts";

const height = 220;

export const charts = ({ tree, sample, lock, tiger }: LimitsData, samples: number, width: number): unknown =>
  panels(width, [
    (width) =>
      lineChart({
        width,
        height,
        title: "The tree",
        description: "On the tree, there are as many balls as histories",
        x: { label: "Horizon H", whole: true },
        y: { label: "Count so far", scale: "log" },
        series: [
          { label: "histories", tone: "history", points: tree.histories },
          { label: "balls", tone: "abstract", mark: "dots", points: tree.balls },
        ],
      }),
    (width) =>
      lineChart({
        width,
        height,
        title: "A growing sample",
        description: "The size of the cover whose radius suits n samples, against n",
        x: { label: "Samples n", scale: "log" },
        y: { label: "Count", scale: "log" },
        series: [{ label: "balls", tone: "abstract", points: sample.bySamples }],
        rules: [{ y: sample.beliefs, label: "every belief", tone: "history" }, { x: samples }],
      }),
    (width) =>
      lineChart({
        width,
        height,
        title: "The lock",
        description: "On the lock, coverage on windows grows exponentially with the horizon",
        x: { label: "Horizon H", whole: true },
        y: { label: "L∞ coverage", scale: "log" },
        series: [{ label: "windows", tone: "abstract", points: lock.coverage }],
        rules: [{ y: lock.count, label: "Table 1’s worst case", tone: "bound" }],
      }),
    (width) =>
      lineChart({
        width,
        height,
        title: "Tiger, beside a model that mixes",
        description:
          "The distance between beliefs that share a window stays at 2 on Tiger, and falls on a ring",
        x: { label: "Window T", whole: true },
        y: { label: "Largest distance within a window", min: 0, max: 2 },
        series: [
          { label: "Tiger", tone: "ink", mark: "line-dots", points: tiger.diameter },
          { label: "ring of two", tone: "muted", mark: "line-dots", points: tiger.ringDiameter },
        ],
      }),
  ]);
