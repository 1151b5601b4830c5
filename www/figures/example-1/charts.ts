// The cover's size against the horizon, the radius, the dimension and the states; and coverage against that size.
import { html, nothing } from "lit";
import type { Example1Data, Example1Rings, Example1Settings, Shortfall } from "#wasm";
import { formatQuantity, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { errorRate } from "../curves.ts";
import { SHORTFALLS } from "./picture.ts";

const height = 230;

const note = (text: unknown): unknown => html`<p class="small">${text}</p>`;

const stops = (shortfall?: Shortfall | null): unknown =>
  shortfall ? note(`The count says little from here on, because ${SHORTFALLS[shortfall]}.`) : nothing;

const byHorizon = (data: Example1Data, width: number): unknown =>
  html`${lineChart({
    width,
    height,
    title: "Against the horizon",
    description: "The number of histories, and of balls that cover their beliefs, against the horizon",
    x: { label: "Horizon H", whole: true },
    y: { label: "Count", scale: "log", min: 1, max: 1e6 },
    series: [
      { label: "histories", tone: "history", points: data.histories },
      { label: "cover", tone: "abstract", points: data.byHorizon },
    ],
  })}${
    data.enumerated < data.histories.length
      ? note(
          `Past step ${data.enumerated} beliefs are sampled, so a greedy cover of them all would be at least this large, and a level stretch proves nothing.`,
        )
      : nothing
  }${data.shortfall === "budget" ? stops(data.shortfall) : nothing}`;

const byRadius = (
  { byRadius }: Example1Data,
  { epsilon, horizon }: Example1Settings,
  width: number,
): unknown =>
  html`${lineChart({
    width,
    height,
    title: html`Against precision, at ${tex`H`} = ${horizon}`,
    description: "The number of balls in the cover, against the precision",
    x: { label: "Precision 1/ε", scale: "log" },
    y: { label: "Balls N", scale: "log" },
    series: [{ label: "cover", tone: "abstract", mark: "line-dots", points: byRadius.curve }],
    rules: [{ x: 1 / epsilon }],
  })}${stops(byRadius.shortfall)}`;

const byBlocks = (rings: Example1Rings, blocks: number, width: number): unknown =>
  lineChart({
    width,
    height,
    title: "Against the dimension",
    description: "The number of balls in the cover, against the dimension",
    x: { label: "Dimension m", whole: true },
    y: { label: "Balls N", scale: "log" },
    series: [{ label: "cover", tone: "abstract", mark: "line-dots", points: rings.byBlocks }],
    rules: [{ x: blocks }],
  });

const byStates = (rings: Example1Rings, width: number): unknown =>
  html`${lineChart({
    width,
    height,
    title: html`Against the states, at ${tex`H`} = ${rings.statesHorizon}`,
    description:
      "The number of balls in the cover, and the paper’s bound on it, against the number of states",
    x: { label: "States |S|", scale: "log" },
    y: { label: "Balls N", scale: "log", include: [1] },
    series: [
      { label: "paper", tone: "bound", mark: "line-dots", points: rings.boundByStates },
      { label: "cover", tone: "abstract", mark: "line-dots", points: rings.byStates },
    ],
  })}${note(html`The paper’s bound, ${tex`(C|\mathcal S|m/\varepsilon)^m`}, grows with the states. Here ${tex`C = 1`}.`)}`;

export function counts(
  data: Example1Data,
  rings: Example1Rings | undefined,
  settings: Example1Settings,
  width: number,
): unknown {
  const ofRings = rings
    ? [(wide: number) => byBlocks(rings, settings.blocks, wide), (wide: number) => byStates(rings, wide)]
    : [];
  return panels(width, [
    (wide) => byHorizon(data, wide),
    (wide) => byRadius(data, settings, wide),
    ...ofRings,
  ]);
}

function aboutExponent({ exponents, assumedExponent, rates, dimension, coverage }: Example1Data): unknown {
  const assumed = assumedExponent
    ? html`The paper assumes that coverage grows as ${tex`N^\alpha`}, with ${tex`\alpha = 1/(2m)`} = ${quantity(assumedExponent, { digits: 2 })}, which gives ${tex`n^{-1/8}`}.`
    : html`The paper assumes that coverage grows as a small power ${tex`\alpha`} of ${tex`N`}.`;
  if (!exponents) {
    const bounded = coverage.some(({ y }) => y.basis === "atLeast" || y.basis === "infinite");
    return html`${assumed} ${bounded ? "Here too few of the points are measured and finite" : "Here the cover’s size does not change"}, so no slope is given.`;
  }
  const [least, most] = exponents.map((slope) => formatQuantity(slope, 2));
  const falls = (index: number): unknown => {
    const rate = rates[index];
    return rate ? html`fall as about ${errorRate(rate)}` : "not fall at all";
  };
  if (least === most)
    return html`${assumed} Here the slope between the measured points is ${least}.
      ${dimension ? html`If it held at every radius, the bound would ${falls(0)}.` : nothing}`;
  return html`${assumed} Here the slope between neighbouring points runs from ${least} to ${most}, so no one power fits.
    ${dimension ? html`With the least of them the bound would ${falls(0)}; with the greatest it would ${falls(1)}.` : nothing}`;
}

export const coverage = (data: Example1Data, width: number): unknown =>
  panels(width, [
    (wide) =>
      lineChart({
        width: wide,
        height,
        description: "Bellman coverage on the cover, against the number of balls",
        x: { label: "Balls N", scale: "log" },
        y: { label: `Bellman coverage at H = ${data.coverageHorizon}`, scale: "log", include: [1] },
        series: [{ label: "cover", tone: "abstract", mark: "line-dots", points: data.coverage }],
        rules: [
          {
            y: data.historyCoverage,
            label: `histories ${formatQuantity(data.historyCoverage)}`,
            tone: "history",
          },
        ],
      }),
    () => html`<p class="exponent">${aboutExponent(data)}</p>`,
  ]);
