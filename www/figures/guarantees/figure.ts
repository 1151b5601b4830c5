import { css, html, nothing } from "lit";
import type { GuaranteesAt, GuaranteesData, Measured, Quantity } from "#wasm";
import { formatNumber, panels, quantity, tex } from "../../charts/index.ts";
import { choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { curveRows } from "../curves.ts";
import { measure } from "../experiment.ts";
import { sharpness } from "../ring-settings.ts";
import { againstSamples, type Data, rivals, sweep } from "./charts.ts";
import { CONSTANTS, constants } from "./constants.ts";

/** What only the bounds depend on. */
const CONVENTIONS = ["goal", "logClass", "failure", "slack", "firstConstant", "secondConstant"];

const onCovers = ({ theorem }: { theorem?: string }): boolean => theorem === "7";
const onWindows = (settings: { theorem?: string }): boolean => !onCovers(settings);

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

export default defineFigure({
  title: "One estimator, many analyses",
  hint: html`A wider radius eases <span class="teal">coverage</span> and adds <span class="purple">abstraction</span> error. Their
    <span class="abstract">best sum</span> is far below the bound on <span class="history">histories</span>.`,
  settings: {
    theorem: choice({
      label: "Theorem",
      value: "7",
      options: { "7": "7: double sampling", "9": "9: FDVF", "10": "10: FDVF, policy only" },
    }),
    power: real({
      label: "Samples",
      symbol: "n",
      value: 5,
      min: 2,
      max: 12,
      step: 0.5,
      format: (power) => formatNumber(Math.round(10 ** power)),
      drawOnly: true,
    }),
    horizon: integer({ label: "Horizon", symbol: "H", value: 40, min: 10, max: 100, step: 10 }),
    discount: real({
      label: "Discount",
      symbol: "γ",
      value: 0.7,
      min: 0.3,
      max: 0.95,
      step: 0.05,
      when: onCovers,
    }),
    keep: real({
      label: "Policy’s memory",
      symbol: "k",
      value: 0.01,
      min: 0.005,
      max: 0.8,
      scale: "log",
      when: onWindows,
    }),
    goal: real({ label: "Error wanted", value: 3, min: 0.1, max: 1000, scale: "log" }),
    mixing: real({
      label: "Model’s mixing",
      symbol: "ρ",
      value: 0.4,
      min: 0.1,
      max: 0.9,
      step: 0.1,
      control: "more",
    }),
    beta: sharpness,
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
      label: "Chance of failure",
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
    seed: seed(),
  },
  presets: [
    { label: "Double sampling", settings: {} },
    { label: "Enough data to say something", settings: { power: 8, discount: 0.5, goal: 1 } },
    { label: "FDVF on windows", settings: { theorem: "10", horizon: 10, power: 8, mixing: 0.1, goal: 10 } },
    {
      label: "When the model must forget too",
      settings: { theorem: "9", horizon: 10, power: 4, mixing: 0.9 },
    },
  ],
  styles: css`
    table.constants :is(th, td) {
      padding: 3px 6px;
      font-size: 13.5px;
      font-weight: 400;
    }
  `,
  async compute(job): Promise<Data> {
    const bounds = await job.call<GuaranteesData>();
    const joined = ({ methods }: Measured): Data => ({ ...bounds, errors: methods[0].errors });
    const options = { ignore: CONVENTIONS, patient: true };
    return joined(await measure(job, "guarantees-error", (measured) => job.show(joined(measured)), options));
  },
  draw({ data, settings, width, set }) {
    const at = nearest(data, settings.power);
    const [corollary, unit] = onCovers(settings)
      ? ["Corollary 1", "Logged steps"]
      : ["Corollary 2", "Episodes"];
    const pick = (samples: number): void => set({ power: nearest(data, Math.log10(samples)).power });
    return html`${panels(width, [(w) => sweep(data, at, w), (w) => againstSamples(data, at, unit, w, pick)])}
      ${panels(width, [(w) => rivals(data, at, corollary, w), () => constants(data, at)])}`;
  },
  caption({ data, settings }) {
    const at = nearest(data, settings.power);
    const size = formatNumber(data.sizes[at.best]);
    return html`The best ${tex`\varepsilon`} ${at.best === 0 ? "that is computed here " : nothing}is ${formatNumber(at.total[at.best].x, 2)}
      (${onCovers(settings) ? `${size} bins` : `a window of ${size}`}), where coverage is ${quantity(data.coverage[at.best].y)},
      against ${quantity(data.historyCoverage)} on <span class="history">histories</span>.
      ${at.conditions.some(({ met }) => !met) ? "No window here meets every condition, so the theorem promises nothing." : nothing}
      ${onCovers(settings) ? "An" : "Conditions aside, an"} error of ${formatNumber(settings.goal)}
      ${cost(data.needed, "is out of reach of the radii computed here")}; on histories it
      ${cost(data.neededOnHistories, "is never reached")}.`;
  },
  table({ data, settings }) {
    const at = nearest(data, settings.power);
    return {
      columns: ["figure", "at", "value"],
      rows: [
        ...data.constants.map(({ name, value }) => [CONSTANTS[name][1], null, value]),
        ...at.conditions.map(({ name, met }) => [
          `${name} is ${met ? "met" : "not met"}`,
          at.total[at.best].x,
          null,
        ]),
        ["trivial bound", null, data.trivial],
        ["coverage on histories", null, data.historyCoverage],
        ["the corollary’s ε, at n", at.samples, at.corollaryEpsilon],
        ["the corollary’s bound, at n", at.samples, at.corollary],
        ["n needed, for this error", settings.goal, data.needed],
        ["n needed on histories, for this error", settings.goal, data.neededOnHistories],
        ...curveRows({
          "coverage, by ε": data.coverage,
          "coverage term, by ε": at.coverageTerm,
          "abstraction term, by ε": at.abstractionTerm,
          "bound, by ε": at.total,
          "measured error, by n": data.errors,
        }),
        ...data.bySamples.map((each) => ["best bound, by n", each.samples, each.total[each.best].y]),
        ...data.bySamples.map((each) => ["bound on histories, by n", each.samples, each.history]),
      ],
    };
  },
});
