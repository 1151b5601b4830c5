// Form fields whose names and choices come from the user's file.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";

export const typed = (event: Event): string => (event.target as HTMLInputElement).value;

/** A menu of [value, label] pairs. `name` labels it where no <label> does. */
export const menu = (
  options: string[][],
  value: string,
  change: (value: string) => void,
  name?: string,
): TemplateResult =>
  html`<select aria-label=${name ?? nothing} @change=${(event: Event) => change(typed(event))}>
    ${options.map(([key, label = key]) => html`<option value=${key} .selected=${live(key === value)}>${label}</option>`)}
  </select>`;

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

export const checkBox = (
  label: unknown,
  checked: boolean,
  change: (checked: boolean) => void,
): TemplateResult =>
  html`<label class="check"><input type="checkbox" .checked=${live(checked)}
    @change=${(event: Event) => change((event.target as HTMLInputElement).checked)} />${label}</label>`;
