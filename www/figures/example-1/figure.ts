import { css, html, nothing } from "lit";
import type { CoveringSlope, Example1Data, Example1Picture, Example1Rings, Measured } from "#wasm";
import { type Cell, plural, quantity, tex, toNumber } from "../../charts/index.ts";
import { builtIn, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";
import { errorAgainstEpisodes, errorRows, measure, measureOwn } from "../experiment.ts";
import { markStyles } from "../marks.ts";
import { reuse } from "../reuse.ts";
import { sensorAccuracy, sharpness } from "../ring-settings.ts";
import { counts, coverage } from "./charts.ts";
import { type Data, type Example1View, ownSlope, picture, SHAPES, SHORTFALLS } from "./picture.ts";

function caption(view: Example1View): unknown {
  const { histories, covers } = view.data.picture;
  const { balls, shortfall, epsilon } = covers[covers.length - 1];
  const { perHalving, steps } = ownSlope(view);
  const { horizon } = view.settings;
  const sampled = balls.basis !== "exact";
  return html`Step ${horizon} has ${quantity(histories)} <span class="history">${plural(histories, "history", "histories")}</span>.
    A greedy cover of ${sampled ? "a sample of " : nothing}the beliefs up to it has ${quantity(toNumber(balls))}
    <span class="abstract">${plural(balls, "ball")}</span> of radius ${epsilon}${
      shortfall ? html`. <b>All the beliefs may need far more</b>: ${SHORTFALLS[shortfall]}` : nothing
    }.
    ${
      perHalving
        ? html`${steps < horizon ? `Up to step ${steps}, where every belief can be listed, halving` : "Halving"} a small radius takes
          ${quantity(perHalving, { digits: 2 })} times as many.`
        : `Up to step ${steps} there are too few beliefs to say how fast the count grows.`
    }`;
}

const detailRows = (details: Example1Data): Cell[][] => [
  ["least slope of coverage on balls", null, details.exponents?.[0]],
  ["greatest slope of coverage on balls", null, details.exponents?.[1]],
  ["Bellman coverage on histories, by H", details.coverageHorizon, details.historyCoverage],
  ...curveRows({
    "Bellman coverage, by balls": details.coverage,
    "balls, by 1/ε": details.byRadius.curve,
    "balls, by H": details.byHorizon,
    "histories, by H": details.histories,
  }),
];

const slopeRows = ({ blocks, steps, curve, dimension }: CoveringSlope): Cell[][] => {
  const which = `${blocks ? `m = ${blocks}, ` : ""}to step ${steps}`;
  return [[`slope d, ${which}`, null, dimension], ...curveRows({ [`balls, ${which}, by 1/ε`]: curve })];
};

export default defineFigure({
  title: "The fewer dimensions the beliefs fill, the fewer balls cover them",
  hint: html`Drag the knob on the plot to shrink the balls, and see how fast their number climbs on a line, on a sheet and in a volume.`,
  own: {
    title: "The size of a greedy cover",
    hint: html`How many <span class="abstract">balls</span> of radius ${tex`\varepsilon`} does a greedy cover of this model’s beliefs have? The
      fewer, the better its <span class="history">histories</span> compress.`,
  },
  settings: {
    blocks: integer({
      label: "Basic beliefs",
      symbol: "m",
      format: (blocks) => `${blocks} (${SHAPES[blocks] ?? "4-D"})`,
      value: 3,
      min: 2,
      max: 5,
      when: builtIn,
    }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0.2,
      min: 0.025,
      max: 1.6,
      scale: "log",
    }),
    horizon: integer({
      label: "Horizon",
      symbol: "H",
      value: 5,
      min: 2,
      max: 200,
      scale: "log",
    }),
    turn: integer({
      label: "Turn the picture",
      format: (degrees) => `${degrees}°`,
      value: 70,
      min: 0,
      max: 360,
      step: 5,
      control: "more",
      drawOnly: true,
    }),
    beta: sharpness,
    accuracy: sensorAccuracy(0.6),
    measureOwn,
    seed: seed(),
  },
  takesModel: true,
  styles: css`
    ${markStyles}
    .edges { fill: none; stroke: var(--muted); }
    .span { fill: var(--wash); stroke: var(--edge); stroke-dasharray: 3 3; }
    .exponent { margin: 24px 0 0; }
  `,
  roughFirst: true,
  async compute(job): Promise<Data> {
    const { settings, inputs } = job;
    const [showsCounts, showsCoverage, showsError] = ["counts", "coverage", "error"].map((name) =>
      job.shows(name),
    );
    const [picture, slopes, details, rings] = await Promise.all([
      job.call<Example1Picture>(settings, "example-1-picture"),
      reuse<CoveringSlope[]>(job, "example-1-slopes", ["epsilon", "beta"]),
      showsCounts || showsCoverage ? job.call<Example1Data>() : undefined,
      showsCounts && !inputs.model ? job.call<Example1Rings>(settings, "example-1-rings") : undefined,
    ]);
    const joined = (measured?: Measured): Data => ({ picture, slopes, details, rings, measured });
    if (!showsError || (inputs.model && !settings.measureOwn)) return joined();
    const options = { ignore: ["epsilon"], patient: true };
    return joined(await measure(job, "example-1-error", (measured) => job.show(joined(measured)), options));
  },
  panels: {
    picture: { draw: picture },
    counts: {
      title: "What the size of the cover depends on",
      draw: ({ data, settings, width }) => data.details && counts(data.details, data.rings, settings, width),
    },
    coverage: {
      title: "Does coverage grow as a small power of the cover?",
      draw: ({ data, width }) => data.details && coverage(data.details, width),
    },
    error: {
      title: "The error that double sampling really makes",
      draw: ({ data, width }) =>
        data.measured
          ? errorAgainstEpisodes(data.measured, "double sampling", "−1/8", 240)(Math.min(width, 620))
          : html`<p class="small">Tick “${measureOwn.label}” to run it.</p>`,
    },
  },
  more: "other counts, coverage and measured error",
  player: {
    steps: ({ data }) => data.picture.covers.length - 1,
    seconds: 0.6,
    label: (step, { data }) => `ε = ${data.picture.covers[step].epsilon}`,
  },
  names: ({ settings }) => ({
    model: `Built from ${settings.blocks} basic beliefs`,
    target: `softmax, β = ${settings.beta}`,
  }),
  caption,
  table: ({ data: { picture, slopes, details, rings, measured } }) => ({
    columns: ["curve", "at", "value"],
    rows: [
      ...(details ? detailRows(details) : []),
      ["the paper’s bound on balls", null, picture.bound],
      ...slopes.flatMap(slopeRows),
      ...curveRows({
        "balls, by m": rings?.byBlocks ?? [],
        "balls, by states": rings?.byStates ?? [],
        "the paper’s bound on balls, by states": rings?.boundByStates ?? [],
      }),
      ...(measured ? errorRows(measured) : []),
    ],
  }),
});
