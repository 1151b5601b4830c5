// Results as files: CSV, studies that repeat them, and what the core writes.
import { html, nothing, type TemplateResult } from "lit";
import { type DataTable, toCsv } from "../../charts/index.ts";
import { download } from "../../controls/download.ts";
import { type Study, studyFile } from "../../controls/study.ts";
import type { Export } from "../../engine/operations/model.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import type { Bench, Subject } from "./bench.ts";
import { stemOf } from "./state.ts";

/** A model of up to this many bytes is written into its studies, which then need no other file. */
const EMBEDDED_BYTES = 1e6;

type Make = (options: RunOptions) => Promise<Export>;
type Offer = { label: string; name: string; make: Make };

export const csvOffer = (name: string, table: () => DataTable): Offer => ({
  label: "CSV",
  name: `${name}.csv`,
  // The mark tells a spreadsheet that the text is UTF-8.
  make: async () => ({ blob: new Blob(["\uFEFF", toCsv(table())], { type: "text/csv" }), warnings: [] }),
});

export const studyOffer = (
  { source, file, summary }: Subject,
  name: string,
  study: () => Omit<Study, "model">,
): Offer => ({
  label: "Study",
  name: `${name}.study.json`,
  async make(options) {
    const written = (model: Study["model"], ...warnings: string[]): Export => ({
      blob: studyFile({ ...study(), model }),
      warnings,
    });
    if (source.preset) return written({ preset: source.preset });
    if (file.blob.size > EMBEDDED_BYTES || summary.states > 1000)
      return written(
        source.name,
        `The model is too large to go inside the study. Keep ${source.name} beside it.`,
      );
    const { blob } = await pool.run("exportModel", { model: file }, options);
    return written(JSON.parse(await blob.text()));
  },
});

/** A row of downloads, with the progress and the warnings of the last one. `what` is like "the model". */
export function downloads(bench: Bench, what: string, offers: Offer[]): TemplateResult {
  const task = bench.task<Export>("exporting");
  const start =
    ({ name, make }: Offer) =>
    (): void => {
      const stem = stemOf(bench.loaded.model?.source.name ?? "model");
      bench.exporting = what;
      task.clear();
      task.run(make, ({ blob }) => download(stem + name, blob));
    };
  const isOurs = bench.exporting === what;
  return html`<div class="row downloads">
      <span aria-hidden="true">Download ${what}</span>
      ${offers.map(
        (offer) => html`<button type="button" class="quiet" aria-label="Download ${what}: ${offer.label}"
          @click=${start(offer)}>${offer.label}</button>`,
      )}
    </div>
    ${isOurs ? task.view("Writing") : nothing}
    <div role="status">${isOurs ? task.result?.warnings.map((text) => html`<p class="message">${text}</p>`) : nothing}</div>`;
}
