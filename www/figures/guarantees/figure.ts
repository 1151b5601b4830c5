import { css, html, nothing } from "lit";
import type { GuaranteesAt, GuaranteesData, Measured, Quantity, Theorem } from "#wasm";
import { count, formatNumber, quantity, tex } from "../../charts/index.ts";
import { choice, defineFigure, real, seed } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";
import { measure, measureOwn } from "../experiment.ts";
import {
  discountUsed,
  memoryKept,
  notes,
  onCovers,
  onWindows,
  policyNames,
  problemSettings,
  sampledCaveat,
  samples,
  samplesAt,
} from "../theory-parts.ts";
import { againstSamples, type Data, rivals, terms } from "./charts.ts";
import { constants } from "./constants.ts";
import { curve } from "./curve.ts";

/** What the bounds depend on, and the measured error doesn't. */
const CONVENTIONS = ["goal", "logClass", "failure", "slack", "firstConstant", "secondConstant"];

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

/** Compares like with like: both sides in L2 where that is computed. */
function verdict({ contest, abstractions, histories, least }: GuaranteesAt, windows: boolean): unknown {
  if (!contest) {
    const reason =
      least == null
        ? `No ${windows ? "window" : "cover"} gives a finite bound.`
        : "No window that is computed here meets every condition, so the theorem promises nothing.";
    return html`${reason} On <span class="history">histories</span> the bound is ${quantity(histories.l2Bound ?? histories.bound)}.`;
  }
  const { epsilon, size } = abstractions[contest.index];
  const best = windows
    ? html`${tex`T`} = ${size}`
    : html`${tex`\varepsilon`} = ${formatNumber(epsilon, 2)}, ${count(size ?? 0, "ball")}`;
  const norm = contest.bothL2 ? html`With ${tex`L_2`} coverage on both sides, the` : "The";
  return html`${norm} best <span class="abstract">${windows ? "window" : "cover"}</span>
    ${contest.index === 0 ? "that is computed here " : nothing}gives ${quantity(contest.abstraction)} (${best}), and
    <span class="history">histories</span> ${contest.abstractionWins ? "give" : "do better, with"} ${quantity(contest.histories)}.
    ${windows && contest.histories.basis === "infinite" ? "The FDVF ratio on histories is finite only for one-hot beliefs." : nothing}
    ${sampledCaveat(abstractions[contest.index])}
    ${contest.informative ? nothing : "Neither is below the trivial bound, so neither rules out any value."}`;
}

export default defineFigure({
  title: "Pooling can cut the error bound a great deal, yet often not below the trivial bound",
  hint: html`Raise the horizon, and compare the bounds on <span class="history">histories</span> with the lowest point of the
    <span class="abstract">curve</span>; then see whether a low discount lets histories win.`,
  own: {
    title: "The guarantee, for each abstraction",
    hint: html`Compare the lowest point of the <span class="abstract">curve</span> with the bounds on
      <span class="history">histories</span>, and with the trivial bound.`,
  },
  more: "constants, measured error, FDVF",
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
    { label: "Where histories win", settings: { discount: 0.3 } },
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
  async compute(job): Promise<Data> {
    const bounds = { ...(await job.call<GuaranteesData>()), errors: [] };
    const wanted = [job.shows("samples"), job.shows("rivals")].includes(true);
    if (!wanted || (job.inputs.model && !job.settings.measureOwn)) return bounds;
    const joined = ({ methods: [{ errors, unavailable }] }: Measured): Data => ({
      ...bounds,
      errors,
      unavailable,
    });
    const options = { ignore: CONVENTIONS, patient: true };
    return joined(await measure(job, "guarantees-error", (measured) => job.show(joined(measured)), options));
  },
  names: ({ settings, inputs }) => (inputs.model ? {} : policyNames(settings)),
  panels: {
    chart: {
      draw: ({ data, settings, width }) =>
        html`${curve(nearest(data, settings.power), data.trivial, onWindows(settings), width)}${notes(data.notes)}`,
    },
    terms: {
      title: "The two parts of the bound",
      draw: ({ data, settings, width }) => terms(data, nearest(data, settings.power), width),
    },
    samples: {
      title: "As the data grows",
      draw({ data, settings, width, set }) {
        const pick = (samples: number): void => set({ power: nearest(data, Math.log10(samples)).power });
        return html`${againstSamples(data, nearest(data, settings.power), onWindows(settings), width, pick)}
          <p class="small">${onCovers(settings) ? "As printed, an" : "Conditions aside, an"} error of ${formatNumber(settings.goal)}
            ${cost(data.needed, "is out of reach of the abstractions computed here")}; on histories it
            ${cost(data.neededOnHistories, "is never reached")}. The measured error is that of our own version of
            ${onCovers(settings) ? "double sampling, which has a guard against small samples" : "FDVF, which is shrunk towards FQE"}.
            ${data.unavailable ?? nothing}</p>`;
      },
    },
    rivals: {
      title: "Side by side",
      draw: ({ data, settings, width }) =>
        rivals(
          data,
          nearest(data, settings.power),
          onCovers(settings) ? "Corollary 1" : "Corollary 2",
          width,
        ),
    },
    constants: {
      title: "What goes into the bound",
      draw: ({ data, settings }) => constants(data, nearest(data, settings.power)),
    },
  },
  caption({ data, settings, inputs }) {
    const windows = onWindows(settings);
    const at = nearest(data, settings.power);
    return html`Theorem ${settings.theorem}, with ${formatNumber(at.samples)} ${windows ? "episodes" : "logged steps"}${discountUsed(data.constants, inputs.model)}${memoryKept(settings, inputs)}.
      ${verdict(at, windows)}`;
  },
  table({ data, settings }) {
    const at = nearest(data, settings.power);
    return {
      columns: ["figure", "at", "value"],
      rows: [
        ...data.constants.map(({ meaning, value }) => [meaning, null, value]),
        ["trivial bound", null, data.trivial],
        ["the corollary’s ε, at n", at.samples, at.corollary?.epsilon],
        ["the corollary’s bound, at n", at.samples, at.corollary?.bound],
        ["n needed, for this error", settings.goal, data.needed],
        ["n needed on histories, for this error", settings.goal, data.neededOnHistories],
        ...[at.histories, ...at.abstractions].flatMap(({ epsilon, conditions, ...each }) => [
          ["coverage, by ε (0 is histories)", epsilon, each.coverage],
          ["bound, by ε", epsilon, each.bound],
          ["L2 coverage, by ε", epsilon, each.l2Coverage],
          ["bound with L2 coverage, by ε", epsilon, each.l2Bound],
          ...conditions.map(({ name, met }) => [`${name} is ${met ? "met" : "not met"}`, epsilon, null]),
        ]),
        ...curveRows({
          "coverage term, by ε": at.coverageTerm,
          "abstraction term, by ε": at.abstractionTerm,
          "measured error of our version, by n": data.errors,
        }),
        ...data.bySamples.flatMap(({ samples, best, abstractions, histories }) => [
          ["best bound, by n", samples, best == null ? null : abstractions[best].bound],
          ["bound on histories, by n", samples, histories.bound],
          ["bound on histories with L2 coverage, by n", samples, histories.l2Bound],
        ]),
      ],
    };
  },
});
