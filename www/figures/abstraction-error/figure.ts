import { css, html, nothing } from "lit";
import type { CoverCost, AbstractionErrorData as Data, Quantity } from "#wasm";
import {
  type Bar,
  count,
  formatNumber,
  lineChart,
  quantity,
  type Series,
  tex,
  toNumber,
} from "../../charts/index.ts";
import { builtIn, choice, defineFigure, integer, real } from "../../element/figure.ts";
import { againstRange, notes, ownDiscount } from "../theory-parts.ts";
import { GAPS, type Theorem, VALUES, type Value } from "./gaps.ts";
import { values } from "./values.ts";

const ORDER: Value[] = ["true", "lifted", "binned"];

/** Until the world is binned, the only gap to show is the policy's. */
const gapShown = ({ upTo, theorem }: { upTo: Value; theorem: Theorem }): Theorem | undefined =>
  (({ true: undefined, lifted: "12", binned: theorem }) as const)[upTo];

const byRadius = (
  { covers }: Data,
  pick: (cover: CoverCost) => Quantity | null | undefined,
): Series["points"] => covers.map((cover) => ({ x: cover.epsilon, y: pick(cover) }));

/** With more than two states there is no line of beliefs to draw. */
function valuesAtStart(data: Data, shown: Value[], width: number): unknown {
  const points = {
    true: byRadius(data, () => data.value),
    lifted: byRadius(data, (cover) => cover.liftedValue),
    binned: byRadius(data, (cover) => cover.binnedValue),
  };
  return lineChart({
    width,
    description: "The true, lifted and binned value at the start of an episode, against the radius",
    x: { label: "Radius ε", scale: "log" },
    y: { label: "Value at the start of an episode" },
    series: shown.map((name) => ({
      label: VALUES[name].label,
      tone: VALUES[name].tone,
      dash: name === "lifted" ? "dotted" : undefined,
      mark: name === "true" ? "line" : "line-dots",
      points: points[name],
    })),
    rules: [{ x: data.covers[data.chosen].epsilon }],
  });
}

function ruler(data: Data, theorem: Theorem, width: number): unknown {
  const cover = data.covers[data.chosen];
  const { measured, bound } = cover[GAPS[theorem].gap];
  const bars: Bar[] = [
    { label: "the measured gap", value: measured, tone: "gap" },
    { label: "a bound for this model", value: theorem === "2" ? cover.certificate : null, tone: "bound" },
    { label: `Theorem ${theorem}’s bound`, value: bound, tone: "bound" },
  ];
  return againstRange(
    width,
    bars.filter(({ value }) => value),
    data.trivial,
    [0.001, 30],
  );
}

function aboutBounds(data: Data, theorem: Theorem): unknown {
  const cover = data.covers[data.chosen];
  const { measured, bound } = cover[GAPS[theorem].gap];
  const constant =
    theorem === "12"
      ? html`with ${tex`L_\pi`} ${quantity(data.policyLipschitz)}`
      : html`from the true value’s slope in ${tex`L_1`} distance (${quantity(data.valueLipschitz)})`;
  const vacuous =
    toNumber(bound) > toNumber(data.trivial)
      ? ". The bound exceeds the range of values, and so says nothing"
      : nothing;
  return html`With ${count(cover.balls, data.curves ? "bin" : "ball")} the gap is ${quantity(measured)}.
    Theorem ${theorem} gives ${bound.basis === "infinite" ? "no bound" : html`${quantity(bound)}, ${constant}${vacuous}`}.`;
}

function sweep(data: Data, theorem: Theorem, width: number, onPick: (epsilon: number) => void): unknown {
  const { gap } = GAPS[theorem];
  const ours: Series[] = [
    {
      label: "slope of V alone",
      tone: "bound",
      dash: "dotted",
      points: byRadius(data, (cover) => cover.atCenters),
    },
    {
      label: "our certificate",
      tone: "bound",
      dash: "dashed",
      points: byRadius(data, (cover) => cover.certificate),
    },
  ];
  return lineChart({
    width,
    description: `The measured gap and the bound of Theorem ${theorem}, against the radius`,
    x: { label: "Radius ε", scale: "log" },
    y: { label: "Gap in value", scale: "log" },
    series: [
      { label: `Theorem ${theorem}`, tone: "bound", points: byRadius(data, (cover) => cover[gap].bound) },
      ...ours.filter(({ points }) => theorem === "2" && points.some(({ y }) => y)),
      {
        label: "measured",
        tone: "gap",
        mark: "line-dots",
        points: byRadius(data, (cover) => cover[gap].measured),
      },
    ],
    rules: [{ x: data.covers[data.chosen].epsilon }, { y: data.trivial, label: "range of all values" }],
    onPick,
  });
}

export default defineFigure({
  title: "Narrow bins shift the value only a little",
  hint: html`Add bins, and the <span class="abstract">staircase</span> closes in on the true value. Drag the
    <span class="target">policy</span> steeper, and watch the <span class="gap">gap</span>.`,
  own: {
    title: "What binning beliefs costs",
    hint: html`Add bins, and watch the <span class="gap">gap</span>. Its <span class="bound">bounds</span> are under “More”.`,
  },
  more: "the bounds on the gap",
  settings: {
    upTo: choice<Value>({
      label: "What is binned",
      value: "binned",
      options: { true: "Nothing", lifted: "Policy", binned: "Everything" },
      drawOnly: true,
    }),
    bins: integer({ label: "Bins", symbol: "N", value: 8, min: 1, max: 200, scale: "log" }),
    sharpness: real({
      label: "Policy’s steepness",
      value: 1,
      min: 0.25,
      max: 10,
      scale: "log",
      format: (factor) => `× ${factor}`,
    }),
    theorem: choice<Theorem>({
      label: "Theorem",
      menu: true,
      value: "2",
      options: { "2": "2: model and policy", "11": "11: model", "12": "12: policy" },
      drawOnly: true,
      control: "more",
    }),
    model: choice({
      label: "Model",
      menu: true,
      value: "workshop-2",
      options: {
        "workshop-2": "Machine (good, worn)",
        B: "Ring of two",
        machine: "Machine that breaks",
        tiger: "Tiger",
      },
      control: "more",
      when: builtIn,
    }),
    discount: real({
      label: "Discount",
      symbol: "γ",
      value: 0.9,
      min: 0.1,
      max: 0.98,
      step: 0.02,
      control: "more",
      when: builtIn,
    }),
    ownDiscount: ownDiscount(),
  },
  presets: [
    { label: "Twenty bins", settings: { bins: 20 } },
    { label: "A steep policy", settings: { sharpness: 5, bins: 5, theorem: "12" } },
    { label: "A past that does not fade", settings: { model: "tiger", sharpness: 5, bins: 12 } },
  ],
  styles: css`
    svg .line.beads { stroke-width: 5.5px; stroke-dasharray: 0.1 12; }
  `,
  takesModel: true,
  takesPolicies: ["target"],
  compute: (job) => job.call<Data>({ ...job.settings, sweep: job.shows("sweep") }),
  names: ({ inputs }) => (inputs.model ? {} : { target: "the model’s softmax" }),
  panels: {
    chart: {
      draw({ data, settings, live, width, set }) {
        const theorem = gapShown(settings);
        const shown: Value[] = theorem ? [...GAPS[theorem].between] : ["true"];
        const picture = data.curves
          ? values({
              curves: data.curves,
              width,
              shown,
              gap: theorem && { theorem, size: data.covers[data.chosen][GAPS[theorem].gap].measured },
              sharpness: live.sharpness,
              onSharpness: (sharpness) => set({ sharpness }),
            })
          : valuesAtStart(data, shown, width);
        return html`${picture}${notes(data.notes)}`;
      },
    },
    ruler: {
      title: "What pooling really costs is far below what the theorem allows",
      hint: "Add bins, until the theorem’s bound is small enough to be useful.",
      draw: ({ data, settings, width }) => ruler(data, settings.theorem, width),
      caption: ({ data, settings }) => aboutBounds(data, settings.theorem),
    },
    sweep: {
      title: "The gap and its bounds, at every radius",
      draw: ({ data, settings, width, set }) =>
        sweep(data, gapShown(settings) ?? settings.theorem, width, (epsilon) => set({ bins: 1 / epsilon })),
    },
  },
  caption({ data, settings }) {
    const theorem = gapShown(settings);
    if (!theorem)
      return html`From the start, with a discount of ${data.discount}, the target’s value is ${quantity(data.value)}.`;
    const [cover, { gap, between }] = [data.covers[data.chosen], GAPS[theorem]];
    const { measured } = cover[gap];
    const differ =
      measured.sign === 0
        ? "are equal, to the accuracy of the computation"
        : html`differ ${data.curves ? "by up to" : "at the start by"} ${quantity(measured, { basis: !data.curves })}`;
    return html`With ${count(cover.balls, data.curves ? "bin" : "ball")} (${tex`\varepsilon`} = ${formatNumber(cover.epsilon)}), the
      ${between[0]} and the ${between[1]} value ${differ}.`;
  },
  discount: ({ data }) => data.discount,
  table: ({ data }) => ({
    columns: ["curve", "at", "value"],
    rows: [
      ["value of the policy", null, data.value],
      ["discount", null, data.discount],
      ["Lipschitz constant of the policy", null, data.policyLipschitz],
      ["slope of V", null, data.valueLipschitz],
      ["trivial bound", null, data.trivial],
      ...data.covers.flatMap((cover) => [
        ["value of the lifted policy, by ε", cover.epsilon, cover.liftedValue],
        ["value in the abstract model, by ε", cover.epsilon, cover.binnedValue],
        ...Object.entries(GAPS).flatMap(([theorem, { gap, between }]) => [
          [`${between.join(" against ")}, by ε`, cover.epsilon, cover[gap].measured],
          [`Theorem ${theorem}, by ε`, cover.epsilon, cover[gap].bound],
        ]),
        ["certificate, by ε", cover.epsilon, cover.certificate],
        ["bound from the slope of V alone, by ε", cover.epsilon, cover.atCenters],
      ]),
      ...ORDER.flatMap(
        (name) =>
          data.curves?.[VALUES[name].key].flatMap((value, i) =>
            i % 30 ? [] : [[`${name} value (estimate), by belief`, data.curves?.beliefs[i], value]],
          ) ?? [],
      ),
    ],
  }),
});
