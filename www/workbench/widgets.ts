// Small parts of the page that both tabs use.
import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { ref } from "lit/directives/ref.js";

/** Something that has just happened, with buttons for what the user may want to do about it. */
export type Notice = { text: string; actions?: [label: string, act: () => unknown][]; isError?: boolean };

export const step = (title: string, content: unknown): TemplateResult =>
  html`<section class="step" aria-label=${title}><h2 tabindex="-1">${title}</h2>${content}</section>`;

export const button = (label: unknown, click: () => unknown, style = ""): TemplateResult =>
  html`<button type="button" class=${style} @click=${click}>${label}</button>`;

export const messages = (texts: string[]): TemplateResult[] =>
  texts.map((text) => html`<p class="message">${text}</p>`);

const widths = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const scroller = target.closest(".scroller");
    if (!scroller?.isConnected) widths.unobserve(target);
    else {
      const overflows = scroller.scrollWidth > scroller.clientWidth + 1;
      requestAnimationFrame(() => scroller.toggleAttribute("data-overflows", overflows));
    }
  }
});

function watchWidth(scroller?: Element): void {
  // The table is not yet inside when this is called.
  queueMicrotask(() => {
    for (const box of scroller ? [scroller, ...scroller.children] : []) widths.observe(box);
  });
}

/** A table that may be wider than the screen, and then says so: phones show no scroll bar. */
export const wideTable = (label: string, table: unknown): TemplateResult =>
  html`<div class="scroller wide" tabindex="0" role="group" aria-label=${label} ${ref(watchWidth)}>${table}</div>
    <p class="small scroll-hint">Scroll the table sideways for more columns →</p>`;

export const checkBox = (
  label: unknown,
  checked: boolean,
  change: (checked: boolean) => void,
): TemplateResult =>
  html`<label class="check"><input type="checkbox" .checked=${live(checked)}
    @change=${(event: Event) => change((event.target as HTMLInputElement).checked)} />${label}</label>`;
