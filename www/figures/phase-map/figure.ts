import { html, nothing } from "lit";
import type { BeliefSource, BoundsMap, ErrorsMap, Family } from "#wasm";
import { count, formatNumber, panels, tex } from "../../charts/index.ts";
import { choice, defineFigure, integer, seed } from "../../element/figure.ts";
import { METHODS } from "../estimators/methods.ts";
import { measure } from "../experiment.ts";
import { FAMILIES } from "../theory-parts.ts";
import { boundsMap, errorsMap, RIVALS, type Rival } from "./maps.ts";

type Data = { bounds?: BoundsMap; errors?: ErrorsMap };

const showsErrors = ({ maps }: { maps?: string }): boolean => maps !== "bounds";

function aboutBounds({ whenCursed, otherwise, beatTrivial, cells }: BoundsMap): unknown {
  if (cells.length === 0) return nothing;
  const useful = cells.filter(({ coverWins, beatsTrivial }) => coverWins && beatsTrivial).length;
  return html`Theorem 7’s bound is the smaller in ${whenCursed[0]} of the ${count(whenCursed[1], "cell")} where
    the weights outgrow the discount (${tex`\gamma\lambda > 1`}), and in ${otherwise[0]} of the other ${otherwise[1]}. It beats the trivial bound in
    ${beatTrivial ? html`${count(beatTrivial, "cell")}, and in ${useful || "none"} of those that it wins` : "none"}.`;
}

function aboutErrors(map: ErrorsMap, rival: Rival, beliefs: BeliefSource): unknown {
  if (map.cells.length === 0) return nothing;
  const { wins, losses, close } = map.scores[RIVALS[rival].index];
  const logs = Math.min(...map.cells.map(({ runs }) => runs));
  return html`On ${count(logs, "log")} of ${formatNumber(map.case.episodes)} episodes, ten balls of
    ${beliefs === "true" ? "the true model’s" : "fitted"} beliefs beat ${RIVALS[rival].name} in ${count(wins, "cell")}, lose in
    ${losses || "none"}, and are within noise of it in ${close || "none"}.`;
}

export default defineFigure({
  title: "Covers win when the far future counts, and when the hidden state changes slowly",
  hint: html`Each cell is one problem, and <span class="abstract">blue</span> is where the cover wins. Press one to open it.`,
  more: "the model, and the number of logs",
  settings: {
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
    maps: choice({
      label: "Maps",
      value: "both",
      options: { both: "Both", bounds: "Bounds", errors: "Errors" },
      control: "more",
    }),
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
    const { maps, model, ...experiment } = job.settings;
    const data: Data = {};
    if (maps !== "bounds")
      data.errors = await job.call({ model, ...experiment, parts: [] }, "phase-map-errors");
    if (maps !== "errors") {
      const show = (bounds: BoundsMap): void => job.show({ ...data, bounds });
      data.bounds = await measure(job, "phase-map-bounds", show, { settings: { model } });
    }
    if (maps !== "bounds") {
      const show = (errors: ErrorsMap): void => job.show({ ...data, errors });
      data.errors = await measure(job, "phase-map-errors", show, { settings: { model, ...experiment } });
    }
    return data;
  },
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
          "Theorem 7": cover,
          "bound on histories, with L2 coverage": histories,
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
