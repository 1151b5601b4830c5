import { css, html, nothing } from "lit";
import type { PipelineData, Route, Theorem } from "#wasm";
import { count, formatNumber, quantity, tex, toNumber } from "../../charts/index.ts";
import { ask, choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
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
import { square } from "./square.ts";

const RADII = Array.from({ length: 15 }, (_, i) => 2 ** (i - 14));

type Choice = { theorem: Theorem; epsilon: number; windowLength: number };

/** The index of the computed abstraction that is nearest to the slider. */
function chosen({ routes }: PipelineData, settings: Choice): number {
  const distance = ({ guarantee: { epsilon, size } }: Route): number =>
    Math.abs(onCovers(settings) ? Math.log(epsilon / settings.epsilon) : (size ?? 0) - settings.windowLength);
  return routes.reduce((best, route, i) => (distance(route) < distance(routes[best]) ? i : best), 0);
}

const describe = ({ guarantee: { epsilon, size } }: Route, settings: Choice): unknown =>
  onCovers(settings)
    ? html`${tex`\varepsilon`} = ${formatNumber(epsilon, 2)} (${count(size ?? 0, "ball")})`
    : `a window of ${size}`;

export default defineFigure({
  title: "The proof takes a detour through a simpler system",
  hint: html`Slide from fine to coarse. A fine abstraction leaves <span class="behavior">too little data</span> in each state, and a coarse one
    <span class="abstract">blurs histories that differ</span>.`,
  more: "the model and the amount of data",
  settings: {
    theorem: choice<Theorem>({
      label: "Simplify by (the paper’s Figures 1 and 2)",
      value: "7",
      options: { "7": "Balls", "9": "Windows", "10": "Policy only" },
    }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0.0625,
      min: 0.00006,
      max: 2,
      stops: RADII,
      format: (epsilon) => formatNumber(epsilon, 2),
      drawOnly: true,
      when: onCovers,
    }),
    windowLength: integer({
      label: "Window",
      symbol: "T",
      value: 3,
      min: 1,
      max: 5,
      drawOnly: true,
      when: onWindows,
    }),
    power: real({ ...samples, value: 5, format: samplesAt, control: "more" }),
    ...problemSettings("more"),
    seed: seed(),
  },
  takesModel: true,
  styles: css`
    @container (max-width: 620px) {
      .main-controls .control { grid-column: 1 / -1; }
    }
  `,
  compute: (job) => job.call<PipelineData>(),
  names: ({ settings, inputs }) => (inputs.model ? {} : policyNames(settings)),
  panels: {
    chart: {
      draw({ data, settings, width }) {
        const route = data.routes[chosen(data, settings)];
        return html`${route ? square(data, route, settings.theorem, width) : nothing}${notes(data.notes)}`;
      },
    },
  },
  actions(view) {
    const { data, settings } = view;
    if (!onCovers(settings) || data.best == null) return nothing;
    const best = data.routes[data.best];
    return ask(view, {
      id: "best",
      question: "Which radius gives the smallest sum?",
      options: { finest: "The finest", between: "One in between", coarsest: "The coarsest" },
      answer: data.best === 0 ? "finest" : data.best === data.routes.length - 1 ? "coarsest" : "between",
      explanation: html`Of those computed, it is ${describe(best, settings)}, for a bound of ${quantity(best.guarantee.bound)}.`,
    });
  },
  caption({ data, settings, revealed, inputs }) {
    const index = chosen(data, settings);
    const route = data.routes[index];
    const direct = html`On whole histories, the best bound is ${quantity(data.direct)}${
      onCovers(settings) && route
        ? html`; that may use ${tex`L_2`} coverage, while the detour uses the larger ${tex`L_\infty`}, as the paper does`
        : nothing
    }.`;
    if (!route) return html`There is no detour for this target. ${direct}`;
    const failed = route.guarantee.conditions.filter(({ met }) => !met).map(({ name }) => name);
    const best =
      data.best == null
        ? `None of the ${onCovers(settings) ? "covers" : "windows"} that are computed here gives a bound.`
        : data.best === index
          ? "That is the best of those computed."
          : html`The best of those computed is ${describe(data.routes[data.best], settings)}.`;
    const vacuous = [route.guarantee.bound, data.direct].every(
      (bound) => toNumber(bound) > toNumber(data.trivial),
    );
    return html`With ${formatNumber(data.samples)} ${onCovers(settings) ? "logged steps" : "episodes"}${discountUsed(data.constants, inputs.model)}${memoryKept(settings, inputs)}, at
      ${describe(route, settings)}, the three steps of Theorem ${settings.theorem} add up to ${quantity(route.guarantee.bound)}${
        failed.length > 0
          ? `. That is no promise, since it fails ${new Intl.ListFormat("en-GB").format(failed)}`
          : nothing
      }. ${sampledCaveat(route.guarantee)} ${onWindows(settings) || revealed("best") ? best : nothing} ${direct}
      ${vacuous ? "The trivial bound is lower than both routes drawn here." : nothing}`;
  },
  table: ({ data }) => ({
    columns: ["figure", "ε", "balls or window", "value"],
    rows: [
      ...data.constants.map(({ meaning, value }) => [meaning, null, null, value]),
      ["bound on histories", 0, null, data.direct],
      ["trivial bound", null, null, data.trivial],
      ...data.routes.flatMap(({ guarantee: { epsilon, size, coverage, bound }, steps, halves, applies }) =>
        Object.entries({
          coverage,
          "step 1": steps[0],
          "step 1, for the policy": halves[0],
          "step 1, for the model": halves[1],
          "step 2": steps[1],
          "step 3": steps[2],
          [applies ? "sum" : "sum, which is no bound here"]: bound,
        }).map(([name, value]) => [name, epsilon, size, value]),
      ),
    ],
  }),
});
