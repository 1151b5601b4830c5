// The foot of a figure: its numbers, Reset, sharing and downloads.
import { html, type LitElement, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { csvFile, dataTable } from "../charts/data-table.ts";
import { latexFile } from "../charts/latex.ts";
import { afterLayout } from "../charts/pieces.ts";
import { download } from "../controls/download.ts";
import { explain } from "../engine/protocol.ts";
import { embedCode } from "./embed-code.ts";
import type { AnyView } from "./figure.ts";
import { phrases, provenance, withFacts } from "./provenance.ts";
import type { Session } from "./session.ts";

const NOTICE_MS = 6000;

export type Host = LitElement & { link: string };

/** What the toolbar needs of the figure above it. */
type Shown = { title: string; view?: AnyView; isDrawn: boolean; showResult(): void; reset(): void };

export class Toolbar {
  readonly #host: Host;
  readonly #session: Session;
  readonly #shown: Shown;
  /** What the last button did. */
  #notice = "";
  #timer?: ReturnType<typeof setTimeout>;
  /** Text that the browser would not copy, shown for the reader to copy. */
  #uncopied = "";

  constructor(host: Host, session: Session, shown: Shown) {
    this.#host = host;
    this.#session = session;
    this.#shown = shown;
  }

  #say(text: string): void {
    this.#notice = text;
    this.#host.requestUpdate();
    clearTimeout(this.#timer);
    if (text) this.#timer = setTimeout(() => this.#say(""), NOTICE_MS);
  }

  async #copy(what: string, text: string): Promise<void> {
    const caveat = this.#session.sources.isPrivate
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

  async #awaitResult(needsAll: boolean): Promise<boolean> {
    const isWaiting = this.#session.state === "busy";
    if (isWaiting) this.#say("The download will start when the figure is ready.");
    const hasResult = await this.#session.awaitResult({ needsAll });
    if (!hasResult) this.#say("Nothing was downloaded, since these settings have no result.");
    else if (isWaiting) this.#say("");
    return hasResult;
  }

  async #savePicture(format: "svg" | "png"): Promise<void> {
    try {
      const { snapshot } = await import("./snapshot.ts");
      do {
        if (!(await this.#awaitResult(false))) return;
        this.#shown.showResult();
        await afterLayout();
      } while (this.#session.state === "busy" || !this.#shown.isDrawn);
      const source = provenance(this.#session, this.#shown.view as AnyView);
      const panels = [
        ...this.#host.renderRoot.querySelectorAll<HTMLElement>(".stage, .folded-panels > .panel"),
      ];
      const about = { title: this.#shown.title, credits: phrases(source), description: source.settings };
      download(`${source.stem}.${format}`, await snapshot(panels, about, format));
    } catch (error) {
      this.#say(`The picture could not be made. ${explain(error)}`);
    }
  }

  async #saveTable(format: "csv" | "tex"): Promise<void> {
    const session = this.#session;
    if (!(await this.#awaitResult(true))) return;
    const view = this.#shown.view as AnyView;
    const source = provenance(session, view);
    const latex = format === "tex" && session.figure.latex?.(view);
    const file = latex
      ? latexFile(latex, [this.#shown.title, ...phrases(source), source.settings])
      : csvFile(withFacts(session.figure.table(view), source));
    download(`${source.stem}.${format}`, file);
    if (view.partial) this.#say("The computation had not finished, and the file says so.");
  }

  #numbers(): unknown {
    const { figure, computation, values, showsNumbers } = this.#session;
    const { view } = this.#shown;
    if (!showsNumbers || !view || computation.result?.omitted.size) return nothing;
    return html`<div class="numbers">
      ${view.partial ? html`<p class="small">These numbers are unfinished.</p>` : nothing}
      ${guard([computation.result, values], () => dataTable(figure.table(view), `The numbers of ${figure.title}`))}
    </div>`;
  }

  render(): TemplateResult {
    const session = this.#session;
    const action = (label: string, act: () => unknown): TemplateResult =>
      html`<button type="button" class="quiet" @click=${act}>${label}</button>`;
    const saver = (label: string, save: () => unknown): TemplateResult =>
      html`<button type="button" class="quiet" aria-label="Download ${label}"
        ?disabled=${!session.computation.result} @click=${save}>${label}</button>`;
    const flipNumbers = (): void => {
      session.showsNumbers = !session.showsNumbers;
      session.refresh();
    };
    const reset = (): void => {
      this.#uncopied = "";
      this.#shown.reset();
    };

    return html`<div class="toolbar">
        <span class="tools">
          <button type="button" class="quiet" aria-expanded=${session.showsNumbers} @click=${flipNumbers}>Show numbers</button>
          ${action("Reset", reset)}
        </span>
        <span class="said" role="status">${this.#notice}</span>
        <span class="tools">
          ${action("Copy link", () => this.#copy("Link", this.#host.link))}
          ${action("Copy embed code", () => this.#copy("Embed code", embedCode(session, this.#host)))}
        </span>
        <span class="tools">
          <span aria-hidden="true">Download</span>
          ${saver("SVG", () => this.#savePicture("svg"))}
          ${saver("PNG", () => this.#savePicture("png"))}
          ${saver("CSV", () => this.#saveTable("csv"))}
          ${session.figure.latex ? saver("LaTeX", () => this.#saveTable("tex")) : nothing}
        </span>
      </div>
      ${this.#uncopied ? html`<textarea class="uncopied" readonly rows="3" aria-label="Text to copy" .value=${this.#uncopied}></textarea>` : nothing}
      ${this.#numbers()}`;
  }
}
