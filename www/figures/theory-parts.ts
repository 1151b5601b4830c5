// What the figures about the theorems share: settings, notes, and parts of their drawings.
import { html, nothing, svg } from "lit";
import type { Constant, Family, Guarantee, Norm, Quantity } from "#wasm";
import {
  type Axis,
  type Bar,
  barChart,
  formatNumber,
  svgText,
  type Tone,
  textWidth,
  toNumber,
} from "../charts/index.ts";
import { builtIn, choice, integer, type Names, real } from "../element/figure.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";

export const FAMILIES: Record<Family, string> = { "workshop-2": "Machine (good, worn)", ring: "Ring of two" };

export const onCovers = ({ theorem }: { theorem?: string }): boolean => theorem === "7";
export const onWindows = (settings: { theorem?: string }): boolean => !onCovers(settings);

/** A user's model brings its own discount, so it has a slider that starts there. */
export const ownDiscount = (when: (settings: object) => boolean = () => true) =>
  real({
    label: "Discount",
    symbol: "γ",
    value: 0,
    min: 0,
    max: 0.99,
    stops: [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99],
    format: (discount) => (discount === 0 ? "the model’s" : String(discount)),
    control: "more",
    when: (settings, own) => own && when(settings),
  });

export const samples = { label: "Data", symbol: "n", min: 2, max: 12, step: 0.5 } as const;
export const samplesAt = (power: number): string => formatNumber(Math.round(10 ** power));

/** One norm serves histories and covers alike. */
export const norm = (when: (settings: object) => boolean) =>
  choice<Norm>({
    label: "Measure of coverage",
    value: "l2",
    options: { l2: "Mean square", linf: "Largest" },
    when,
  });

export const NORMS: Record<Norm, string> = { l2: "the mean squared weight", linf: "the largest weight" };

/** The settings of the problem that `guarantees` and `pipeline` analyse. `control` places the three that matter most. */
export const problemSettings = (control: "main" | "more") => ({
  horizon: integer({
    label: "Horizon",
    symbol: "H",
    value: 60,
    min: 10,
    max: 100,
    step: 10,
    control,
  }),
  discount: real({
    label: "Discount",
    symbol: "γ",
    value: 0.9,
    min: 0.3,
    max: 0.95,
    step: 0.05,
    control,
    when: (settings, own) => onCovers(settings) && !own,
  }),
  ownDiscount: ownDiscount(onCovers),
  norm: norm(onCovers),
  keep: real({
    label: "Share of its memory that the target keeps",
    value: 0.01,
    min: 0.005,
    max: 0.8,
    scale: "log",
    control,
    when: (settings, own) => onWindows(settings) && !own,
  }),
  model: choice<Family>({
    label: "Model",
    value: "workshop-2",
    options: FAMILIES,
    control: "more",
    when: builtIn,
  }),
  mixing: real({
    label: "Model’s mixing",
    symbol: "ρ",
    value: 0.1,
    min: 0.1,
    max: 0.9,
    step: 0.1,
    control: "more",
    when: builtIn,
  }),
  beta: real({
    label: "Target’s sharpness",
    symbol: "β",
    value: 3,
    min: 0.5,
    max: 8,
    step: 0.5,
    control: "more",
    when: builtIn,
  }),
});

/** The built-in policies of that problem, for downloads. */
export const policyNames = (settings: { theorem: string; beta: number; keep: number }): Names => ({
  target: `${onCovers(settings) ? "softmax" : `leaky memory, keeping ${settings.keep}`}, β = ${settings.beta}`,
  behavior: "uniform",
});

/** Theorems 9 and 10 take no discount. */
export const discountOf = (constants: Constant[]): number =>
  constants.find(({ name }) => name === "gamma")?.value.value ?? 1;

/** An estimate to three digits. A large one would otherwise be printed with every digit before the point. */
export const rounded = (figure: Quantity): Quantity =>
  figure.basis === "estimate" && figure.value
    ? { ...figure, value: Number(figure.value.toPrecision(3)) }
    : figure;

/** Errors and their bounds on one logarithmic axis, against the range of possible values. `reach` keeps the axis still. */
export const againstRange = (width: number, bars: Bar[], range: Quantity, reach: number[]): unknown =>
  barChart({
    width,
    description: "Bounds on an error, against the range of possible values",
    // A mark that says "estimate" would be read as the estimator's.
    unmarked: true,
    axis: {
      label: "Error in value (log scale)",
      scale: "log",
      include: reach.map((times) => times * toNumber(range)),
    },
    // A bar to the end of the axis would make an infinite bound look close to the others.
    bars: bars.map((bar) => (toNumber(bar.value) === Infinity ? { ...bar, value: null, text: "∞" } : bar)),
    rules: [
      {
        value: range,
        label: `a bound is useful only below ${formatNumber(range)}${width < 480 ? "" : ", the range of values"}`,
      },
    ],
  });

/** Whether Theorems 9 and 10 apply turns on this setting, so a caption states it. */
export const memoryKept = (settings: { theorem: string; keep: number }, inputs: FigureInputs): string =>
  onWindows(settings) && !inputs.model && !inputs.target
    ? `, for a target that keeps ${settings.keep} of its memory at each step`
    : "";

/** A sampled coverage is only a lower bound, and then so is the theorem's figure. */
export const sampledCaveat = ({ coverage }: Guarantee): string =>
  coverage.basis === "atLeast"
    ? "That cover’s coverage is only a lower bound, so the theorem’s own figure may be larger."
    : "";

/** The core's sentences about what it could not compute. */
export const notes = (sentences: string[]): unknown =>
  sentences.length > 0 ? html`<p class="small">${sentences.join(" ")}</p>` : nothing;

export type KeyEntry = { label: string; tone: Tone; mark?: "dashed" | "beads" | "block"; opacity?: number };

const KEY_ROW = 18;

/** A key inside an SVG, wrapped between `left` and `right`, with its first baseline at `top`. */
export function key(
  entries: KeyEntry[],
  left: number,
  right: number,
  top: number,
): { marks: unknown; height: number } {
  let [x, y] = [left, top];
  const marks = entries.map(({ label, tone, mark, opacity = 1 }) => {
    const wide = 24 + textWidth(label);
    if (x > left && x + wide > right) [x, y] = [left, y + KEY_ROW];
    const at = x;
    x += wide + 12;
    return svg`<g class=${tone}>${
      mark === "block"
        ? svg`<rect x=${at + 4} y=${y - 11} width="13" height="13" rx="2" fill="currentColor" fill-opacity=${opacity} />`
        : svg`<path class="line ${mark ?? ""}" d="M${at},${y - 4}h18" />`
    }<text class="label" x=${at + 23} y=${y}>${svgText(label)}</text></g>`;
  });
  return { marks, height: y - top + KEY_ROW };
}

/** Grid lines across a plot, with their values at its left. */
export const gridLines = (y: Axis, left: number, right: number): unknown =>
  y.ticks.map(
    ({ at, text }) => svg`<line class="grid" x1=${left} x2=${right} y1=${at} y2=${at} />
      <text class="tick" x=${left - 7} y=${at + 4} text-anchor="end">${svgText(text)}</text>`,
  );

/** A horizontal axis at the height `bottom`, with its name under it. */
export const bottomAxis = (x: Axis, bottom: number, name: string): unknown =>
  svg`<path class="axis" d="M${x.range[0]},${bottom}H${x.range[1]}${x.ticks.map(({ at }) => `M${at},${bottom}v4`).join("")}" />
    ${x.ticks.map(({ at, text }) => svg`<text class="tick" x=${at} y=${bottom + 18} text-anchor="middle">${svgText(text)}</text>`)}
    <text class="axis-name" x=${(x.range[0] + x.range[1]) / 2} y=${bottom + 36} text-anchor="middle">${svgText(name)}</text>`;

/** A path through those points that have a position. */
export const through = (points: [number, number][]): string =>
  points
    .filter(([x, y]) => Number.isFinite(x + y))
    .map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)},${y.toFixed(1)}`)
    .join("");

/** A user's name for a state or an action, short enough for a label. */
export const shortName = (name: string): string => (name.length > 16 ? `${name.slice(0, 15)}…` : name);
