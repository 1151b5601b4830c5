// Results as files: CSV, studies that repeat them, and what the core writes.

import { html, nothing, type TemplateResult } from "lit";
import { csvFile, type DataTable } from "../charts/index.ts";
import { download } from "../controls/download.ts";
import { type Study, studyFile } from "../controls/study.ts";
import type { Export } from "../engine/operations/model.ts";
import type { RunOptions } from "../engine/pool.ts";
import { type Run, Task } from "../engine/task.ts";
import { taskStatus } from "./task-view.ts";
import { messages, type Notice } from "./widgets.ts";
import { stemOf } from "./work/names.ts";

/** A file that is made when its button is pressed. Its name is the stem of the user's own file, and then `suffix`. */
export type Offer = {
  label: string;
  suffix: string;
  /** Whether it is the one that most users want, and so stands out. */
  isChief?: boolean;
  /** Whether it is made from the user's input alone, and so waits for no result. */
  isInput?: boolean;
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

/** What downloads need of their tab. */
type Page = {
  requestUpdate(): void;
  /** Waits for a redraw after which `isMet` holds. */
  until(isMet: () => boolean, signal: AbortSignal): Promise<void>;
  notify(notice: Notice): void;
  readonly isComputing: boolean;
  readonly redraws: number;
};

/**
 * One session's rows of downloads. A press records only which button it was. The file is made by that button as it is
 * drawn once every result is up to date, so it never holds the result of earlier settings.
 */
export class Downloads {
  readonly task: Task<string[]>;
  /** The row that was used last, which shows the progress and the warnings. */
  #used = "";
  #asked: { what: string; label: string }[] = [];
  readonly #rows = new Map<string, { offers: Offer[]; redraw: number }>();
  readonly #page: Page;
  readonly #fileName: () => string | undefined;

  constructor(page: Page, fileName: () => string | undefined) {
    this.task = new Task(() => page.requestUpdate());
    this.#page = page;
    this.#fileName = fileName;
  }

  /** `what` is like "the model", and differs from row to row. */
  row(what: string, offers: Offer[]): TemplateResult {
    const { task } = this;
    this.#rows.set(what, { offers, redraw: this.#page.redraws });
    const isUsed = this.#used === what;
    return html`<div class="row downloads">
        <span aria-hidden="true">Download ${what}</span>
        ${offers.map(
          (
            offer,
          ) => html`<button type="button" class=${offer.isChief ? "primary" : "quiet"} aria-label="Download ${what}: ${offer.label}"
            @click=${() => this.#ask(what, offer.label)}>${offer.label}</button>`,
        )}
      </div>
      ${isUsed ? taskStatus(task, "Preparing the file") : nothing}
      <div role="status">${isUsed ? messages(task.result ?? []) : nothing}</div>`;
  }

  #ask(what: string, label: string): void {
    const isBusy = this.task.status === "busy";
    if (!isBusy) this.#asked = [];
    if (!this.#asked.some((other) => other.what === what && other.label === label))
      this.#asked.push({ what, label });
    this.#used = what;
    if (isBusy) return;
    this.task.clear();
    this.task.run((run) => this.#deliver(run));
  }

  #offerOnView(what: string, label: string): Offer | undefined {
    const row = this.#rows.get(what);
    return row?.redraw === this.#page.redraws ? row.offers.find((offer) => offer.label === label) : undefined;
  }

  /** Gives the warnings of the files. */
  async #deliver(run: Run<string[]>): Promise<string[]> {
    const [page, said]: [Page, string[]] = [this.#page, []];
    while (this.#asked.length > 0) {
      const [{ what, label }] = this.#asked;
      await page.until(() => this.#offerOnView(what, label)?.isInput || !page.isComputing, run.signal);
      const offer = this.#offerOnView(what, label);
      if (offer) {
        const name = stemOf(this.#fileName() ?? "") + offer.suffix;
        const { blob, warnings } = await offer.make(run);
        run.signal.throwIfAborted();
        download(name, blob);
        said.push(...warnings);
      } else
        page.notify({
          text: `Nothing was downloaded for ${what}, since these settings have no such result.`,
        });
      this.#asked.shift();
    }
    return said;
  }
}
