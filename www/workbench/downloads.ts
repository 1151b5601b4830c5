// Results as files: CSV, studies that repeat them, and what the core writes.

import { html, nothing, type TemplateResult } from "lit";
import { csvFile, type DataTable } from "../charts/index.ts";
import { download } from "../controls/download.ts";
import { type Study, studyFile } from "../controls/study.ts";
import type { Export } from "../engine/operations/model.ts";
import type { RunOptions } from "../engine/pool.ts";
import { Task } from "../engine/task.ts";
import { taskStatus } from "./task-view.ts";
import { messages } from "./widgets.ts";
import { stemOf } from "./work/names.ts";

/** A file that is made when its button is pressed. Its name is the stem of the user's own file, and then `suffix`. */
export type Offer = {
  label: string;
  suffix: string;
  /** Whether it is the one that most users want, and so stands out. */
  isChief?: boolean;
  make(options: RunOptions): Promise<Export>;
};

export const csvOffer = (suffix: string, table: () => DataTable): Offer => ({
  label: "CSV",
  suffix: `${suffix}.csv`,
  make: async () => ({ blob: csvFile(table()), warnings: [] }),
});

export const studyOffer = (
  suffix: string,
  study: (options: RunOptions) => Promise<Study>,
  warnings: string[] = [],
): Offer => ({
  label: "Study",
  suffix: `${suffix}.study.json`,
  make: async (options) => ({ blob: studyFile(await study(options)), warnings }),
});

/** One session's rows of downloads. The row that was used last shows its progress and its warnings. */
export class Downloads {
  readonly task: Task<Export>;
  #used = "";
  readonly #fileName: () => string | undefined;

  constructor(onChange: () => void, fileName: () => string | undefined) {
    this.task = new Task(onChange);
    this.#fileName = fileName;
  }

  /** `what` is like "the model", and differs from row to row. */
  row(what: string, offers: Offer[]): TemplateResult {
    const { task } = this;
    const start = ({ suffix, make }: Offer): void => {
      const name = stemOf(this.#fileName() ?? "") + suffix;
      this.#used = what;
      task.clear();
      task.run(make, ({ blob }) => download(name, blob));
    };
    const isUsed = this.#used === what;
    return html`<div class="row downloads">
        <span aria-hidden="true">Download ${what}</span>
        ${offers.map(
          (
            offer,
          ) => html`<button type="button" class=${offer.isChief ? "primary" : "quiet"} aria-label="Download ${what}: ${offer.label}"
            @click=${() => start(offer)}>${offer.label}</button>`,
        )}
      </div>
      ${isUsed ? taskStatus(task, "Writing") : nothing}
      <div role="status">${isUsed ? messages(task.result?.warnings ?? []) : nothing}</div>`;
  }
}
