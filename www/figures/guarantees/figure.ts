import { css, html, nothing } from "lit";
import type { Curve, GuaranteesAt, GuaranteesData, Measured, Quantity, Theorem } from "#wasm";
import { formatNumber, quantity, tex, toNumber } from "../../charts/index.ts";
import { choice, defineFigure, real, seed, type View } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";
import { measure, measureOwn } from "../experiment.ts";
import {
  discountOf,
  memoryKept,
  notes,
  onCovers,
  onWindows,
  policyNames,
  problemSettings,
  rounded,
  sampledCaveat,
  samples,
  samplesAt,
} from "../theory-parts.ts";
import { againstSamples, againstSize, type Data } from "./charts.ts";
import { constants } from "./constants.ts";

/** What the bounds depend on, and the measured error doesn't. */
const CONVENTIONS = ["norm", "goal", "logClass", "failure", "slack", "firstConstant", "secondConstant"];

const unnamed = (symbol: string) =>
  real({
    label: "Unnamed constant",
    symbol,
    value: 1,
    min: 0.1,
    max: 100,
    scale: "log",
    control: "more",
    when: ({ theorem }) => theorem === "10",
  });

const nearest = ({ bySamples }: Data, power: number): GuaranteesAt =>
  bySamples.reduce((a, b) => (Math.abs(b.power - power) < Math.abs(a.power - power) ? b : a));

const cost = (needed: Quantity | null | undefined, otherwise: string): unknown =>
  needed ? html`needs <span class="number">${tex`n`} ${quantity(needed, { digits: 2 })}</span>` : otherwise;

function usefulFrom({ informativeFrom }: Data): unknown {
  const [cover, histories] = informativeFrom.map(
    (samples) =>
      samples && html`from <span class="number">${tex`n`} ${quantity(samples, { digits: 1 })}</span>`,
  );
  return html`It is useful ${cover ?? "at no radius computed here"} on a cover, and ${histories ?? "never"} on histories.`;
}

function verdict(data: Data, at: GuaranteesAt, windows: boolean): unknown {
  const { abstractions, histories, best, least } = at;
  const onHistories = html`${quantity(rounded(histories.bound))} on <span class="history">histories</span>`;
  if (best == null) {
    const reason =
      least == null
        ? `no ${windows ? "window" : "cover"} gives a finite bound`
        : "no window that is computed here meets every condition, so the theorem promises nothing";
    return html`${reason}. The bound is ${onHistories}.`;
  }
  const { bound, size } = abstractions[best];
  return html`the bound is ${onHistories}, and ${quantity(bound)} on the best
    <span class="abstract">${windows ? `window, of ${size}` : "cover"}</span>${
      toNumber(bound) < toNumber(histories.bound) ? nothing : ", so pooling gains nothing"
    }. ${windows ? nothing : usefulFrom(data)}
    ${sampledCaveat(abstractions[best])}`;
}

function bounds(
  { data, settings, width, partial, set }: View<{ power: number; theorem: string }, Data>,
  errors: Curve = [],
): unknown {
  const onPick = (samples: number): void => set({ power: nearest(data, Math.log10(samples)).power });
  const rough = partial && data.errors.length === 0;
  return againstSamples({
    data,
    at: nearest(data, settings.power),
    windows: onWindows(settings),
    rough,
    errors,
    width,
    onPick,
  });
}

export default defineFigure({
  title: "Over a long horizon, the error bound on a cover needs far less data to be useful",
  heading(settings) {
    if (onWindows(settings)) return "The guarantee for FDVF, on the best window";
    return settings.discount < 0.9 ? "With a smaller discount, a cover has less to gain" : undefined;
  },
  hint: html`Raise the horizon: the bound on <span class="history">histories</span> runs away, and the
    <span class="abstract">cover’s</span> stays. Then lower the discount.`,
  own: {
    title: "The guarantee, as the data grows",
    hint: html`Compare the bounds on <span class="history">histories</span> and on the best <span class="abstract">abstraction</span>.`,
  },
  more: "every radius, measured error, constants and FDVF",
  settings: {
    power: real({ ...samples, value: 5, format: samplesAt, drawOnly: true }),
    theorem: choice<Theorem>({
      label: "Theorem",
      value: "7",
      options: { "7": "7: double sampling", "9": "9: FDVF", "10": "10: FDVF, policy only" },
      control: "more",
    }),
    ...problemSettings("main"),
    goal: real({ label: "Error wanted", value: 3, min: 0.1, max: 1000, scale: "log", control: "more" }),
    logClass: real({
      label: "Log size of the function class",
      value: 10,
      min: 1,
      max: 1000,
      scale: "log",
      help: "The theorems count functions. A linear class has no such count, so this is a convention.",
      control: "more",
    }),
    failure: real({
      label: "Probability of failure",
      symbol: "δ",
      value: 0.05,
      min: 0.001,
      max: 0.5,
      scale: "log",
      control: "more",
    }),
    slack: real({
      label: "Condition 3’s constant",
      symbol: "C",
      value: 1000,
      min: 1,
      max: 1e6,
      scale: "log",
      control: "more",
      when: onWindows,
    }),
    firstConstant: unnamed("c₁"),
    secondConstant: unnamed("c₂"),
    measureOwn: { ...measureOwn, control: "more" as const },
    seed: seed(),
  },
  presets: [
    { label: "Double sampling", settings: {} },
    { label: "Where pooling gains nothing", settings: { discount: 0.3 } },
    {
      label: "FDVF, for a target that forgets fast",
      settings: { theorem: "10", horizon: 10, keep: 0.01, power: 8, goal: 10 },
    },
    {
      label: "When the model must forget too",
      settings: { theorem: "9", horizon: 10, power: 4, mixing: 0.9 },
    },
  ],
  takesModel: true,
  styles: css`
    table.constants :is(th, td) {
      padding: 3px 6px;
      font-size: 13.5px;
      font-weight: 400;
    }
  `,
  roughFirst: true,
  async compute(job): Promise<Data> {
    const found = { ...(await job.call<GuaranteesData>()), errors: [] };
    if (!job.shows("samples") || (job.inputs.model && !job.settings.measureOwn)) return found;
    const joined = ({ methods: [{ errors, unavailable }] }: Measured): Data => ({
      ...found,
      errors,
      unavailable,
    });
    const options = { ignore: CONVENTIONS, patient: true };
    return joined(await measure(job, "guarantees-error", (measured) => job.show(joined(measured)), options));
  },
  names: ({ settings, inputs }) => (inputs.model ? {} : policyNames(settings)),
  panels: {
    chart: { draw: (view) => html`${bounds(view)}${notes(view.data.notes)}` },
    radii: {
      title: "Small balls hold little data, and large ones blur",
      draw: ({ data, settings, width }) =>
        againstSize(data, nearest(data, settings.power), onWindows(settings), width),
    },
    samples: {
      title: "The error that the estimator really makes",
      draw: (view) => bounds(view, view.data.errors),
      caption: ({ data, settings }) =>
        html`${onCovers(settings) ? "To promise an" : "Conditions aside, an"} error of ${formatNumber(settings.goal)}
          ${cost(data.needed[0], "is out of reach of the abstractions computed here")}; on histories it
          ${cost(data.needed[1], "is never reached")}. The measured error is that of our own version of
          ${onCovers(settings) ? "double sampling, which has a guard against small samples" : "FDVF, which is shrunk towards FQE"}.
          ${data.unavailable ?? nothing}`,
    },
    constants: {
      title: "What goes into the bound",
      draw: ({ data, settings }) => constants(data, nearest(data, settings.power)),
    },
  },
  caption({ data, settings, inputs }) {
    const windows = onWindows(settings);
    const at = nearest(data, settings.power);
    return html`With ${formatNumber(at.samples)} ${windows ? "episodes" : "logged steps"}${memoryKept(settings, inputs)},
      ${verdict(data, at, windows)}`;
  },
  discount: ({ data }) => discountOf(data.constants),
  table({ data, settings }) {
    const at = nearest(data, settings.power);
    return {
      columns: ["figure", "at", "value"],
      rows: [
        ...data.constants.map(({ meaning, value }) => [meaning, null, value]),
        ["trivial bound", null, data.trivial],
        ["the corollary’s ε, at n", at.samples, at.corollary?.epsilon],
        ["the corollary’s bound, at n", at.samples, at.corollary?.bound],
        ["n needed, for this error", settings.goal, data.needed[0]],
        ["n needed on histories, for this error", settings.goal, data.needed[1]],
        ...[at.histories, ...at.abstractions].flatMap(({ epsilon, conditions, ...each }) => [
          ["coverage, by ε (0 is histories)", epsilon, each.coverage],
          ["bound, by ε", epsilon, each.bound],
          ...conditions.map(({ name, met }) => [`${name} is ${met ? "met" : "not met"}`, epsilon, null]),
        ]),
        ...curveRows({
          "measured error of our version, by n": data.errors,
        }),
        ...data.bySamples.flatMap(({ samples, best, abstractions, histories }) => [
          ["best bound, by n", samples, best == null ? null : abstractions[best].bound],
          ["bound on histories, by n", samples, histories.bound],
        ]),
      ],
    };
  },
});
