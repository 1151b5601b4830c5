// Under a figure: its numbers, reset, sharing and downloads.
import { html, nothing, type TemplateResult } from "lit";
import { csvFile, dataTable } from "../charts/data-table.ts";
import { download } from "../controls/download.ts";
import type { AnyValues } from "../controls/settings.ts";
import { explain } from "../engine/protocol.ts";
import type { BeliefCover } from "./belief-cover.ts";
import { embedCode } from "./embed-code.ts";
import type { View } from "./figure.ts";
import type { Session } from "./session.ts";
import { pinnedUrl } from "./site.ts";

const SAID_MS = 6000;

export class Toolbar {
  readonly #host: BeliefCover;
  #showsNumbers = false;
  #said = "";
  #timer?: ReturnType<typeof setTimeout>;
  /** Text that the browser would not copy, shown for the reader to copy. */
  #uncopied = "";

  constructor(host: BeliefCover) {
    this.#host = host;
  }

  #say(text: string): void {
    this.#said = text;
    this.#host.requestUpdate();
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.#say(""), SAID_MS);
  }

  async #copy(what: string, text: string, session: Session): Promise<void> {
    const caveat = session.isPrivate
      ? " It holds the settings, but not your model or policies: send those too."
      : "";
    try {
      await navigator.clipboard.writeText(text);
      this.#uncopied = "";
      this.#say(`${what} copied.${caveat}`);
    } catch {
      this.#uncopied = text;
      this.#say(`Copy it from the box below.${caveat}`);
    }
  }

  #embedCode({ name, figure, values }: Session): string {
    const src = this.#host.getAttribute("src");
    const address = src ? new URL(src, document.baseURI).href : undefined;
    return embedCode({
      name,
      title: figure.title,
      table: figure.settings,
      values,
      src: address,
      pinned: pinnedUrl,
    });
  }

  async #savePicture({ name, figure }: Session, format: "svg" | "png"): Promise<void> {
    try {
      const { snapshot } = await import("./snapshot.ts");
      const stage = this.#host.renderRoot.querySelector(".stage") as HTMLElement;
      download(`${name}.${format}`, await snapshot(stage, figure.title, format));
    } catch (error) {
      this.#say(`The picture could not be made. ${explain(error)}`);
    }
  }

  render(session: Session, view?: View<AnyValues, unknown>): TemplateResult {
    const { figure, name } = session;
    const action = (label: string, act: () => unknown, needsData = false): TemplateResult =>
      html`<button type="button" class="quiet" aria-label=${needsData ? `Download ${label}` : nothing}
        ?disabled=${needsData && !view} @click=${act}>${label}</button>`;
    const flipNumbers = (): void => {
      this.#showsNumbers = !this.#showsNumbers;
      this.#host.requestUpdate();
    };
    const reset = (): void => {
      session.values = session.opening;
      session.removeModel();
      this.#uncopied = "";
      this.#host.dispatchEvent(new Event("change", { bubbles: true }));
    };
    const saveCsv = (): void => view && download(`${name}.csv`, csvFile(figure.table(view)));

    return html`<div class="toolbar">
        <span class="tools">
          <button type="button" class="quiet" aria-expanded=${this.#showsNumbers} @click=${flipNumbers}>Show numbers</button>
          ${action("Reset", reset)}
        </span>
        <span class="said" role="status">${this.#said}</span>
        <span class="tools">
          ${action("Copy link", () => this.#copy("Link", this.#host.link, session))}
          ${action("Copy embed code", () => this.#copy("Embed code", this.#embedCode(session), session))}
        </span>
        <span class="tools">
          <span aria-hidden="true">Download</span>
          ${action("SVG", () => this.#savePicture(session, "svg"), true)}
          ${action("PNG", () => this.#savePicture(session, "png"), true)}
          ${action("CSV", saveCsv, true)}
        </span>
      </div>
      ${this.#uncopied ? html`<textarea class="uncopied" readonly rows="3" aria-label="Text to copy" .value=${this.#uncopied}></textarea>` : nothing}
      ${this.#showsNumbers && view ? html`<div class="numbers">${dataTable(figure.table(view), `The numbers of ${figure.title}`)}</div>` : nothing}`;
  }
}
