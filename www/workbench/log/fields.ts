// Form fields whose names and choices come from the user's file.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";

export const typed = (event: Event): string => (event.target as HTMLInputElement).value;

/** Whether a key moves through a closed menu, which reports a change at every option that it passes. */
export const isBrowsingKey = ({ key, altKey }: KeyboardEvent): boolean =>
  /^(Arrow\w+|Home|End|Page\w+|\S)$/.test(key) && !altKey;

const optionsOf = (options: string[][], value: string): TemplateResult[] =>
  options.map(
    ([key, label = key]) => html`<option value=${key} .selected=${live(key === value)}>${label}</option>`,
  );

/** A menu of [value, label] pairs. `name` labels it where no <label> does. */
export const menu = (
  options: string[][],
  value: string,
  change: (value: string) => void,
  name?: string,
): TemplateResult =>
  html`<select aria-label=${name ?? nothing} @change=${(event: Event) => change(typed(event))}>
    ${optionsOf(options, value)}
  </select>`;

const browsed = new WeakSet<HTMLSelectElement>();

/** A menu whose choice takes something from elsewhere, so an option reached by the keyboard waits for Enter or Tab. */
export const confirmedMenu: typeof menu = (options, value, change, name) => {
  const handle = (event: Event): void => {
    const select = event.currentTarget as HTMLSelectElement;
    const { key } = event as KeyboardEvent;
    if (key && isBrowsingKey(event as KeyboardEvent)) browsed.add(select);
    else if (event.type === "change" && !browsed.has(select)) change(select.value);
    else if (key === "Enter" || event.type === "blur") {
      const chosen = select.value;
      if (!browsed.delete(select) || chosen === value) return;
      // Enter would also open the menu, and a blur can come in the middle of a redraw.
      event.preventDefault();
      queueMicrotask(() => change(chosen));
    } else if ((key === "Escape" || event.type === "pointerdown") && browsed.delete(select))
      select.value = value;
  };
  return html`<select aria-label=${name ?? nothing} @keydown=${handle} @change=${handle} @blur=${handle} @pointerdown=${handle}>
    ${optionsOf(options, value)}
  </select>`;
};

/** Options for these names, and for the chosen one even if the log has lost it: another must not take its place unseen. */
export const withChosen = (names: string[], chosen: string | undefined): string[][] => [
  ...names.map((name) => [name]),
  ...(chosen && !names.includes(chosen) ? [[chosen, `${chosen} (not usable)`]] : []),
];

export const field = (label: unknown, input: unknown, help?: unknown): TemplateResult =>
  html`<div class="control">
    <label><span class="control-name">${label}</span>${input}</label>
    ${help ? html`<p class="control-help">${help}</p>` : nothing}
  </div>`;

export const numberInput = (
  value: string,
  change: (text: string) => void,
  placeholder = "",
): TemplateResult =>
  html`<input type="text" inputmode="decimal" autocomplete="off" placeholder=${placeholder}
    .value=${live(value)} @input=${(event: Event) => change(typed(event))} />`;
