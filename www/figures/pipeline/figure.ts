import { css, html, nothing } from "lit";
import type { PipelineData, Route, Theorem } from "#wasm";
import { type Bar, formatNumber, quantity, toNumber } from "../../charts/index.ts";
import { choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import {
  againstRange,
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
  onCovers(settings) ? `balls of radius ${formatNumber(epsilon, 2)}` : `a window of ${size}`;

export default defineFigure({
  title: "The proof bounds the error by a detour through a simpler system",
  hint: html`Slide from fine to coarse, and find where the <span class="abstract">detour</span> is shortest.`,
  settings: {
    theorem: choice<Theorem>({
      label: "Simplify by",
      value: "7",
      options: { "7": "Balls", "9": "Windows", "10": "Policy’s window" },
    }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 2 ** -11,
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
  roughFirst: true,
  compute: (job) => job.call<PipelineData>(),
  names: ({ settings, inputs }) => (inputs.model ? {} : policyNames(settings)),
  panels: {
    chart: {
      draw({ data, settings, width }) {
        const route = data.routes[chosen(data, settings)];
        const bars: Bar[] = [
          { label: "the usual proof", tone: "history", value: rounded(data.direct) },
          {
            label: route?.applies ? "the detour, 1 + 2 + 3" : "the detour (no promise)",
            tone: "abstract",
            value: route?.guarantee.bound,
          },
        ];
        return html`${route ? square(data, route, settings.theorem, width) : nothing}
          ${againstRange(
            width,
            bars.filter(({ value }) => value),
            data.trivial,
            [0.3, 30],
          )}${notes(data.notes)}`;
      },
    },
  },
  discount: ({ data }) => discountOf(data.constants),
  caption({ data, settings, inputs }) {
    const route = data.routes[chosen(data, settings)];
    if (!route)
      return html`There is no detour for this target. On histories the bound is ${quantity(rounded(data.direct))}.`;
    const failed = route.guarantee.conditions.filter(({ met }) => !met).map(({ name }) => name);
    const least = Math.min(toNumber(route.guarantee.bound), toNumber(data.direct));
    const caveat =
      failed.length > 0
        ? `That is no promise, since it fails ${new Intl.ListFormat("en-GB").format(failed)}.`
        : least > toNumber(data.trivial)
          ? "Both are still too large to be useful."
          : nothing;
    return html`With ${formatNumber(data.samples)} ${onCovers(settings) ? "logged steps" : "episodes"} at a horizon of ${settings.horizon}${memoryKept(settings, inputs)},
      Theorem ${settings.theorem}’s detour through ${describe(route, settings)} bounds the error by ${quantity(route.guarantee.bound)},
      and the usual proof by ${quantity(rounded(data.direct))}. ${caveat} ${sampledCaveat(route.guarantee)}`;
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
