import { html, svg } from "lit";
import type { AbstractionErrorData as Data } from "#wasm";
import {
  type Axes,
  formatNumber,
  formatQuantity,
  lineChart,
  panels,
  quantity,
  type Series,
  svgText,
  tex,
} from "../../charts/index.ts";
import { choice, defineFigure, integer, real } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";

const GAPS = {
  "2": { gap: "theorem2", between: ["true", "binned"] },
  "11": { gap: "theorem11", between: ["lifted", "binned"] },
  "12": { gap: "theorem12", between: ["true", "lifted"] },
} as const;
type Theorem = keyof typeof GAPS;

const VALUES = {
  true: { key: "trueValues", label: "true", tone: "ink" },
  lifted: { key: "liftedValues", label: "lifted", tone: "teal" },
  binned: { key: "binnedValues", label: "binned", tone: "abstract" },
} as const;

const word = (name: keyof typeof VALUES): unknown => html`<span class=${VALUES[name].tone}>${name}</span>`;

function values(data: Data, theorem: Theorem, width: number): unknown {
  const { gap, between } = GAPS[theorem];
  const { widest, measured } = data[gap];
  const line = (name: keyof typeof VALUES): Series => ({
    ...VALUES[name],
    points: data[VALUES[name].key].map((y, i) => ({ x: data.probabilities[i], y })),
    faint: !between.some((other) => other === name),
  });
  const markGap = ({ x, y }: Axes): unknown => {
    const at = x(data.probabilities[widest]);
    const [first, second] = between.map((name) => y(data[VALUES[name].key][widest]));
    const flip = data.probabilities[widest] > 0.5;
    return svg`<g class="rose"><path class="whisker" d="M${at},${first}V${second}m-4,0h8M${at - 4},${first}h8" />
      <text class="label halo" x=${at + (flip ? -10 : 10)} y=${flip ? Math.min(first, second) - 6 : Math.max(first, second) + 14}
        text-anchor=${flip ? "end" : "start"}>${svgText(`gap ${formatQuantity(measured[data.chosen].y, 2)}`)}</text></g>`;
  };
  return lineChart({
    width,
    title: "The value of each belief",
    description:
      "The true value, the lifted policy’s value and the abstract model’s value, against the belief",
    x: { label: `Belief that the state is “${data.state}”`, min: 0, max: 1 },
    y: { label: "Value V" },
    series: [line("binned"), line("lifted"), line("true")],
    overlay: markGap,
  });
}

function gaps(data: Data, theorem: Theorem, width: number, onPick: (epsilon: number) => void): unknown {
  const { measured, bound } = data[GAPS[theorem].gap];
  const ours: Series = { label: "our bound", tone: "purple", dash: "dashed", points: data.atCenters };
  return lineChart({
    width,
    title: "The largest gap, and its bound",
    description: `The measured gap and the bound of Theorem ${theorem}, against the radius`,
    x: { label: "Radius ε", scale: "log" },
    y: { label: "Gap in value", scale: "log" },
    series: [
      { label: `Theorem ${theorem}`, tone: "purple", points: bound },
      ...(theorem === "2" ? [ours] : []),
      { label: "measured", tone: "rose", mark: "line-dots", points: measured },
    ],
    rules: [{ x: data.epsilon }, { y: data.trivial, label: "trivial bound" }],
    onPick,
  });
}

export default defineFigure({
  title: "What a bin costs",
  hint: html`Add bins, and the <span class="abstract">staircase</span> closes in on the true value: the
    <span class="rose">gap</span> shrinks in proportion to ${tex`\varepsilon`}, as its <span class="purple">bound</span> does.`,
  settings: {
    bins: integer({ label: "Bins", symbol: "N", value: 8, min: 1, max: 200, scale: "log" }),
    theorem: choice({
      label: "Theorem",
      menu: true,
      value: "2",
      options: { "2": "2: model and policy", "11": "11: model", "12": "12: policy" },
      drawOnly: true,
    }),
    model: choice({
      label: "Model",
      menu: true,
      value: "B",
      options: { B: "Ring of two", machine: "Machine", tiger: "Tiger" },
    }),
    discount: real({ label: "Discount", symbol: "γ", value: 0.9, min: 0.1, max: 0.98, step: 0.02 }),
    sharpness: real({
      label: "Target’s sharpness",
      value: 1,
      min: 0.25,
      max: 10,
      scale: "log",
      format: (factor) => `× ${factor}`,
      control: "more",
    }),
  },
  presets: [
    { label: "Twenty bins", settings: { bins: 20 } },
    { label: "A sharp policy", settings: { model: "machine", sharpness: 5, bins: 5, theorem: "12" } },
    { label: "A model that never forgets", settings: { model: "tiger", sharpness: 5, bins: 12 } },
  ],
  compute: (job) => job.call<Data>(),
  draw: ({ data, settings: { theorem }, width, set }) =>
    panels(width, [
      (w) => values(data, theorem, w),
      (w) => gaps(data, theorem, w, (epsilon) => set({ bins: 1 / epsilon })),
    ]),
  caption({ data, settings: { theorem } }) {
    const { gap, between } = GAPS[theorem];
    const at = (curve: Data["atCenters"]): unknown => quantity(curve[data.chosen].y);
    const constants =
      theorem === "12"
        ? html`${tex`L_\pi`} ${quantity(data.policyLipschitz)}`
        : html`the measured slope of ${tex`V`}, ${quantity(data.valueLipschitz)}, in place of ${tex`L_V`}`;
    return html`With ${tex`\varepsilon`} = ${formatNumber(data.epsilon)}, the ${word(between[0])} and the ${word(between[1])} value
      differ by up to ${at(data[gap].measured)}. Theorem ${theorem} gives ${at(data[gap].bound)}, with ${constants}.
      ${theorem === "2" ? html`Our shorter argument, for bins that stand at their centres, gives ${at(data.atCenters)}.` : ""}`;
  },
  table: ({ data }) => ({
    columns: ["curve", "at", "value"],
    rows: [
      ["value of the policy", null, data.value],
      ["its value in the abstract model", data.epsilon, data.binnedValue],
      ["Lipschitz constant of the policy", null, data.policyLipschitz],
      ["slope of V", null, data.valueLipschitz],
      ["trivial bound", null, data.trivial],
      ...Object.entries(GAPS).flatMap(([theorem, { gap, between }]) =>
        curveRows({
          [`${between.join(" against ")}, by ε`]: data[gap].measured,
          [`Theorem ${theorem}, by ε`]: data[gap].bound,
        }),
      ),
      ...curveRows({ "bound at the centres, by ε": data.atCenters }),
      ...Object.values(VALUES).flatMap(({ key, label }) =>
        data[key].flatMap((value, i) =>
          i % 30 ? [] : [[`${label} value (estimate), by belief`, data.probabilities[i], value]],
        ),
      ),
    ],
  }),
});
