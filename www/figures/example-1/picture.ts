// The cover itself, beside the log-log plot on which each cover leaves a point.
import { html, svg } from "lit";
import type {
  CoveringSlope,
  Example1Data,
  Example1Picture,
  Example1Rings,
  Example1Settings,
  Measured,
  Shortfall,
} from "#wasm";
import {
  type Axes,
  count,
  formatNumber,
  handle,
  lineChart,
  panels,
  type Series,
  svgText,
  toNumber,
} from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { solid } from "./solid.ts";

/** The optional parts are computed only while their panels are on view. */
export type Data = {
  picture: Example1Picture;
  slopes: CoveringSlope[];
  details?: Example1Data;
  rings?: Example1Rings;
  measured?: Measured;
};
export type Example1View = View<Example1Settings & { turn: number }, Data>;

export const SHAPES: Record<number, string | undefined> = { 2: "line", 3: "sheet", 4: "volume" };

export const SHORTFALLS: Record<Shortfall, string> = {
  budget: "the work allowed ran out",
  sample: "too few beliefs were sampled for so small a radius",
};

/** The slope of the model on view. A user's model has the only one. */
export const ownSlope = ({ data, settings }: Example1View): CoveringSlope =>
  data.slopes.find(({ blocks }) => blocks === settings.blocks) ?? data.slopes[0];

function plot(view: Example1View, width: number, height: number): unknown {
  const { data, live, set, time } = view;
  const covers = data.picture.covers.slice(0, Math.floor(time) + 1);
  const own = ownSlope(view);
  const line = (slope: CoveringSlope): Series => ({
    label: slope.blocks ? (SHAPES[slope.blocks] ?? `m = ${slope.blocks}`) : `to step ${slope.steps}`,
    tone: slope === own ? "abstract" : "muted",
    dash: "dotted",
    points: slope.curve,
  });
  const resize = (precision: number): void => set({ epsilon: Number((1 / precision).toPrecision(2)) });
  const last = covers[covers.length - 1];
  const radius = covers.length < data.picture.covers.length ? last.epsilon : live.epsilon;
  const knob = ({ x, y }: Axes): unknown =>
    svg`${handle({
      x: x(1 / radius),
      y: y.clamped(last.balls),
      tone: "abstract",
      label: "Precision of the cover",
      value: (x(1 / radius) - x.range[0]) / (x.range[1] - x.range[0]),
      valueText: `radius ${formatNumber(radius)}`,
      onDrag: (to) => resize(x.invert(to)),
      onKey: (right, up) => resize(1.15 ** (right + up) / live.epsilon),
    })}`;
  return lineChart({
    width,
    height,
    title: "Smaller balls: how many more?",
    description: "The number of balls against their radius, both on logarithmic axes",
    x: {
      label: "Radius ε: smaller balls →",
      scale: "log",
      min: 0.5,
      max: 42,
      ticks: [1.25, 2.5, 5, 10, 20, 40],
      format: (precision) => formatNumber(1 / precision, 2),
    },
    y: {
      label: "Balls in a greedy cover",
      scale: "log",
      min: 1,
      include: [10, data.picture.covers.at(-1)?.balls],
    },
    series: [
      ...data.slopes.filter(({ curve }) => curve.length > 0).map(line),
      {
        tone: "abstract",
        mark: "line-dots",
        points: covers.map(({ precision, balls }) => ({ x: precision, y: balls })),
      },
    ],
    overlay: knob,
  });
}

export function picture(view: Example1View): unknown {
  const { data, settings, live, inputs, width, time } = view;
  const cover = data.picture.covers[Math.floor(time)];
  const height = width < 620 ? 270 : 380;
  const shape = inputs.model ? undefined : SHAPES[settings.blocks];
  const some = cover.centers.length < toNumber(cover.balls) ? ` (${cover.centers.length} drawn)` : "";
  const where = shape ? `, all ${settings.blocks < 4 ? "on" : "in"} a ${shape}` : "";
  // The count changes as the picture plays, so it is in an SVG, where it can't wrap.
  const heading = (wide: number): unknown => html`<svg width=${wide} height="44" viewBox="0 0 ${wide} 44">
    <text class="label history" font-size="14.5" x="0" y="14">Each dot is one history’s belief${where}</text>
    <text class="label abstract" font-size="14.5" x="0" y="34">${svgText(`${cover.balls.basis === "exact" ? "Covered" : "A sample, covered"} by ${count(toNumber(cover.balls), "ball")} of radius ${cover.epsilon}${some}`)}</text>
  </svg>`;
  return panels(width, [
    (wide) =>
      html`<div class="chart">${heading(wide)}${solid(data.picture, cover, live.turn, wide, height - 20)}</div>`,
    (wide) => plot(view, wide, height - (width < 620 ? 30 : 0)),
  ]);
}
