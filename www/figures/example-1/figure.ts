import { html, nothing } from "lit";
import type { Curve, Example1Data, Example1Rings, Measured } from "#wasm";
import { type AxisSpec, formatQuantity, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { builtIn, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { curveRows, errorRate } from "../curves.ts";
import { errorAgainstEpisodes, errorRows, measure, measureOwn } from "../experiment.ts";
import { sensorAccuracy, sharpness } from "../ring-settings.ts";

type Data = Example1Data & { rings?: Example1Rings; measured?: Measured };

const HEIGHT = 220;

const balls =
  (title: unknown, x: AxisSpec, points: Curve, y: AxisSpec, chosen?: number) =>
  (width: number): unknown =>
    lineChart({
      width,
      height: HEIGHT,
      title,
      description: `The number of balls in the cover, against ${x.label}`,
      x,
      y: { label: "Balls N", ...y },
      series: [{ label: "cover", tone: "abstract", mark: "line-dots", points }],
      rules: chosen === undefined ? [] : [{ x: chosen }],
    });

const byHorizon =
  (data: Data) =>
  (width: number): unknown =>
    lineChart({
      width,
      height: HEIGHT,
      title: "Against the horizon",
      description: "The number of histories, and of balls that cover their beliefs, against the horizon",
      x: { label: "Horizon H", whole: true },
      y: { label: "Count", scale: "log", min: 1, max: 1e6 },
      series: [
        { label: "histories", tone: "history", points: data.histories },
        { label: "cover", tone: "abstract", points: data.byHorizon },
      ],
      rules: data.enumerated < data.byHorizon.length ? [{ x: data.enumerated, label: "sampled →" }] : [],
    });

const coverage =
  (data: Data) =>
  (width: number): unknown =>
    lineChart({
      width,
      height: HEIGHT,
      title: html`Coverage at ${tex`H`} = ${data.coverageHorizon}${data.exponent ? html`: slope ${tex`\alpha`} ${formatQuantity(data.exponent, 2)}` : nothing}`,
      description: "Bellman coverage on the cover, against the number of balls",
      x: { label: "Balls N", scale: "log" },
      y: { label: "Bellman coverage", scale: "log", include: [1] },
      series: [{ label: "cover", tone: "abstract", mark: "line-dots", points: data.coverage }],
      rules: [
        {
          y: data.historyCoverage,
          label: `histories ${formatQuantity(data.historyCoverage)}`,
          tone: "history",
        },
      ],
    });

export default defineFigure({
  title: "Example 1: beliefs of few dimensions",
  hint: html`The <span class="abstract">cover</span> grows with the precision ${tex`1/\varepsilon`} and the dimension
    ${tex`m`}, but hardly with the horizon, and not at all with the number of states.`,
  own: {
    title: "Covering numbers",
    hint: html`How many <span class="abstract">balls</span> of radius ${tex`\varepsilon`} hold this model’s beliefs? The
      fewer, the better its <span class="history">histories</span> compress.`,
  },
  settings: {
    horizon: integer({ label: "Horizon", symbol: "H", value: 20, min: 2, max: 200, scale: "log" }),
    epsilon: real({ label: "Radius", symbol: "ε", value: 0.1, min: 0.025, max: 1.6, scale: "log" }),
    blocks: integer({ label: "Dimension", symbol: "m", value: 3, min: 2, max: 5, when: builtIn }),
    beta: sharpness,
    accuracy: sensorAccuracy(0.6),
    measureOwn,
    seed: seed(),
  },
  takesModel: true,
  async compute(job): Promise<Data> {
    const rings = job.inputs.model ? undefined : job.call<Example1Rings>(job.settings, "example-1-rings");
    const [data, others] = await Promise.all([job.call<Example1Data>(), rings]);
    if (job.inputs.model && !job.settings.measureOwn) return data;
    const joined = (measured: Measured): Data => ({ ...data, rings: others, measured });
    const options = { ignore: ["epsilon"], patient: true };
    return joined(await measure(job, "example-1-error", (measured) => job.show(joined(measured)), options));
  },
  draw({ data, settings, width }) {
    const { rings, dimension } = data;
    const slope = dimension ? html`: slope ${tex`d`} ${formatQuantity(dimension, 2)}` : nothing;
    const byRadius = balls(
      html`Against precision${slope}`,
      { label: "Precision 1/ε", scale: "log" },
      data.byRadius,
      { scale: "log" },
      1 / settings.epsilon,
    );
    const error = data.measured
      ? [errorAgainstEpisodes(data.measured, "double sampling", "−1/8", HEIGHT)]
      : [];
    if (!rings) return panels(width, [byHorizon(data), byRadius, coverage(data), ...error]);
    return html`${panels(width, [
      byHorizon(data),
      byRadius,
      balls(
        "Against the dimension",
        { label: "Dimension m", whole: true },
        rings.byBlocks,
        { scale: "log" },
        settings.blocks,
      ),
    ])}${panels(width, [
      balls(
        html`Against the states, at ${tex`H`} = ${rings.statesHorizon}`,
        { label: "States |S|", scale: "log" },
        rings.byStates,
        { include: [0] },
      ),
      coverage(data),
      ...error,
    ])}`;
  },
  caption: ({ data, settings }) =>
    html`At step ${settings.horizon} there are ${quantity(data.histories.at(-1)?.y)} <span class="history">histories</span>, and
      ${quantity(data.byHorizon.at(-1)?.y)} <span class="abstract">balls</span> of radius ${settings.epsilon}.
      ${data.saturatedSample ? html`<b>The curves level off because the sample runs out</b>: it holds only ${quantity(data.saturatedSample)} beliefs. Try a larger radius.` : nothing}
      ${
        data.exponent
          ? html`Coverage grows as ${tex`N^\alpha`} with ${tex`\alpha`} ${quantity(data.exponent, { digits: 2 })}${
              data.assumedExponent
                ? html`, where the paper assumes ${tex`1/(2m)`} = ${quantity(data.assumedExponent, { digits: 2 })}`
                : nothing
            }.`
          : data.coverage.some(({ y }) => y.basis === "atLeast")
            ? "Coverage on the cover is known only from below, so no exponent can be measured."
            : "The cover’s size hardly changes, so no exponent can be measured."
      }
      ${data.rate ? html`The bound then falls as about ${errorRate(data.rate)}; the paper’s case gives ${tex`n^{-1/8}`}.` : data.exponent ? "These slopes promise no rate." : nothing}`,
  table: ({ data }) => ({
    columns: ["curve", "at", "value"],
    rows: [
      ["dimension d", null, data.dimension],
      ["exponent of coverage α", null, data.exponent],
      ["exponent of the rate", null, data.rate],
      ["Bellman coverage on histories, by H", data.coverageHorizon, data.historyCoverage],
      ...(data.measured ? errorRows(data.measured) : []),
      ...curveRows({
        "Bellman coverage, by balls": data.coverage,
        "balls, by 1/ε": data.byRadius,
        "balls, by m": data.rings?.byBlocks ?? [],
        "balls, by states": data.rings?.byStates ?? [],
        "balls, by H": data.byHorizon,
        "histories, by H": data.histories,
      }),
    ],
  }),
});
