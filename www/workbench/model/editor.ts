// <model-editor>: plain text with numbered lines, one of which can be marked as at fault.
import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";

/** These match model.css. */
const LINE_PX = 22;
const SHOWN_LINES = 16;

class ModelEditor extends LitElement {
  static override properties = { text: { attribute: false }, marked: { attribute: false } };

  declare text: string;
  /** The line at fault, from 1. */
  declare marked?: number;
  #scrolled = 0;

  get #area(): HTMLTextAreaElement {
    return this.querySelector("textarea") as HTMLTextAreaElement;
  }

  /** Puts the caret at the start of the marked line. */
  goToMark(): void {
    const before = this.#area.value.split("\n", (this.marked ?? 1) - 1);
    const offset = before.reduce((sum, line) => sum + line.length + 1, 0);
    this.#area.setSelectionRange(offset, offset);
    this.#area.focus();
    this.#showMark();
  }

  #showMark(): void {
    if (this.marked) this.#area.scrollTop = (this.marked - SHOWN_LINES / 2) * LINE_PX;
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override updated(changed: PropertyValues): void {
    // The text must not jump under someone who is typing.
    if (changed.has("marked") && document.activeElement !== this.#area) this.#showMark();
  }

  protected override render(): TemplateResult {
    const first = Math.floor(this.#scrolled / LINE_PX) + 1;
    const last = this.text.split("\n", first + SHOWN_LINES).length;
    const lines = Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => first + i);
    const follow = (): void => {
      this.#scrolled = this.#area.scrollTop;
      this.requestUpdate();
    };
    return html`<div class="lines" aria-hidden="true" .style=${`top: ${-(this.#scrolled % LINE_PX)}px`}>${lines.map(
      (line) => html`<div class=${line === this.marked ? "marked" : ""}><span>${line}</span></div>`,
    )}</div>
      <textarea aria-label="The model’s text" wrap="off" spellcheck="false" autocapitalize="off" autocomplete="off"
        aria-invalid=${Boolean(this.marked)} aria-describedby=${this.marked ? "model-fault" : nothing}
        .value=${live(this.text.replaceAll("\r\n", "\n"))} @scroll=${follow}></textarea>`;
  }
}

customElements.define("model-editor", ModelEditor);

declare global {
  interface HTMLElementTagNameMap {
    "model-editor": ModelEditor;
  }
}
