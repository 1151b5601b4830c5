// What <model-workbench> and <log-workbench> have in common.
import { html, LitElement, nothing, type TemplateResult } from "lit";

export type HalfName = "model" | "log";

/** Restores its draft before it shows anything or takes a file, and tells its condition in `data-state`. */
export abstract class Half extends LitElement {
  #restoring?: Promise<void>;
  #isRestored = false;

  protected abstract restore(): Promise<void>;
  protected abstract take(files: File[]): unknown;
  protected abstract get condition(): "busy" | "ready" | "error";
  protected abstract steps(): unknown;

  readonly open = async (...files: File[]): Promise<void> => {
    await this.#restoring;
    this.take(files);
  };

  override connectedCallback(): void {
    super.connectedCallback();
    this.#restoring ??= this.restore().then(() => {
      this.#isRestored = true;
      this.requestUpdate();
    });
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override updated(): void {
    this.dataset.state = this.#isRestored ? this.condition : "busy";
  }

  protected override render(): unknown {
    return this.#isRestored ? this.steps() : nothing;
  }
}

/** Asks the shell to show the other half, and to give it a file. */
export function handOver(to: HalfName, file: File): void {
  dispatchEvent(new CustomEvent(`open-${to}`, { detail: file }));
}

export const step = (title: string, content: unknown): TemplateResult =>
  html`<section class="step" aria-label=${title}><h2>${title}</h2>${content}</section>`;

export const button = (label: unknown, click: () => unknown, style = ""): TemplateResult =>
  html`<button type="button" class=${style} @click=${click}>${label}</button>`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
