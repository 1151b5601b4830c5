import { html, nothing } from "lit";
import type { BeliefSource, BoundsMap, ErrorsMap, Family } from "#wasm";
import { count, formatNumber, panels } from "../../charts/index.ts";
import { choice, defineFigure, integer, seed } from "../../element/figure.ts";
import { METHODS } from "../estimators/methods.ts";
import { measure } from "../experiment.ts";
import { FAMILIES, NORMS, norm, samplesAt } from "../theory-parts.ts";
import { boundsMap, errorsMap, RIVALS, type Rival } from "./maps.ts";

type Data = { bounds?: BoundsMap; errors?: ErrorsMap };

const TITLES: Record<string, string | undefined> = {
  bounds: "A cover lowers the bound most when the far future counts and the target is bold",
  both: "Covers pay when the far future counts, and when the hidden state changes slowly",
};

const showsErrors = ({ maps }: { maps?: string }): boolean => maps !== "bounds";

function aboutBounds({ whenCursed, otherwise, cells, case: { norm, power } }: BoundsMap): unknown {
  if (cells.length === 0) return nothing;
  const useful = cells.filter(({ gains, beatsTrivial }) => gains && beatsTrivial).length;
  return html`With ${NORMS[norm]} as the coverage on both sides, a cover lowers Theorem 7’s bound in ${whenCursed[0]} of the
    ${count(whenCursed[1], "cell")} past the dashed line, and in ${otherwise[0]} of the other ${otherwise[1]}. With ${samplesAt(power)} logged steps, the
    cover’s bound is inside the range of values in ${useful || "none"} of those.`;
}

function aboutErrors(map: ErrorsMap, rival: Rival, beliefs: BeliefSource): unknown {
  if (map.cells.length === 0) return nothing;
  const { wins, losses, close } = map.scores[RIVALS[rival].index];
  const logs = Math.min(...map.cells.map(({ runs }) => runs));
  return html`On ${count(logs, "log")} of ${formatNumber(map.case.episodes)} episodes, ten balls of
    ${beliefs === "true" ? "the true model’s" : "fitted"} beliefs beat ${RIVALS[rival].name} in ${count(wins, "cell")}, lose in
    ${losses || "none"}, and tie in ${close || "none"}.`;
}

export default defineFigure({
  title: "A cover beats the baselines, unless the hidden state changes fast",
  heading: ({ maps }) => TITLES[maps],
  hint: html`Each cell is one problem, and <span class="abstract">blue</span> is where the cover does better. Press one to open it.`,
  settings: {
    maps: choice({
      label: "Map of",
      value: "errors",
      options: { errors: "Errors", bounds: "Bounds", both: "Both" },
    }),
    norm: norm(({ maps }: { maps?: string }) => maps !== "errors"),
    beliefs: choice<BeliefSource>({
      label: "The cover’s beliefs",
      value: "true",
      options: { true: "True model’s", fitted: "Fitted to log" },
      when: showsErrors,
    }),
    rival: choice<Rival>({
      label: "Baseline",
      value: "best",
      options: { wpdis: RIVALS.wpdis.option, window: RIVALS.window.option, best: RIVALS.best.option },
      drawOnly: true,
      when: showsErrors,
    }),
    model: choice<Family>({ label: "Model", value: "ring", options: FAMILIES, control: "more" }),
    runs: integer({
      label: "Logs for each cell",
      value: 20,
      min: 2,
      max: 200,
      scale: "log",
      control: "more",
      when: showsErrors,
    }),
    seed: seed({ when: showsErrors }),
  },
  async compute(job): Promise<Data> {
    const { maps, model, norm, ...experiment } = job.settings;
    const data: Data = {};
    if (maps !== "bounds")
      data.errors = await job.call({ model, ...experiment, parts: [] }, "phase-map-errors");
    if (maps !== "errors") {
      const show = (bounds: BoundsMap): void => job.show({ ...data, bounds });
      data.bounds = await measure(job, "phase-map-bounds", show, { settings: { model, norm } });
    }
    if (maps !== "bounds") {
      const show = (errors: ErrorsMap): void => job.show({ ...data, errors });
      data.errors = await measure(job, "phase-map-errors", show, { settings: { model, ...experiment } });
    }
    return data;
  },
  discount: ({ data }) => (data.bounds ? undefined : data.errors?.case.discount),
  names: () => ({ target: "softmax", behavior: "uniform" }),
  panels: {
    chart: {
      draw: ({ data: { bounds, errors }, settings, width, open }) =>
        panels(width, [
          ...(bounds ? [(wide: number) => boundsMap(bounds, wide, open)] : []),
          ...(errors
            ? [(wide: number) => errorsMap(errors, settings.rival, settings.beliefs, wide, open)]
            : []),
        ]),
    },
  },
  caption: ({ data: { bounds, errors }, settings, partial }) =>
    html`${partial ? "So far: " : nothing}${bounds ? aboutBounds(bounds) : nothing}
      ${errors ? aboutErrors(errors, settings.rival, settings.beliefs) : nothing}`,
  table: ({ data: { bounds, errors } }) => ({
    columns: ["figure", "discount", "sharpness", "mixing", "accuracy", "value"],
    rows: [
      ...(bounds?.cells.flatMap(({ column, row, cover, histories, growth }) =>
        Object.entries({
          "Theorem 7, on the best cover": cover,
          "Theorem 7, on histories": histories,
          "growth λ": growth,
        }).map(([name, value]) => [
          name,
          bounds.discounts[column],
          bounds.betas[row],
          bounds.case.mixing,
          null,
          value,
        ]),
      ) ?? []),
      ...(errors?.cells.flatMap((cell) =>
        errors.case.methods.map((method, i) => [
          `error of ${METHODS[method].label}`,
          errors.case.discount,
          errors.case.beta,
          errors.mixings[cell.column],
          errors.accuracies[cell.row],
          cell.errors[i],
        ]),
      ) ?? []),
    ],
  }),
});
