// The control for each kind of setting.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { isMove } from "../charts/drag.ts";
import { formatNumber } from "../charts/format.ts";
import { pool } from "../engine/pool.ts";
import { attributeName, type Setting } from "./settings.ts";
import { nearestStop, stopsOf } from "./stops.ts";

/** Options whose labels are together no longer than this sit side by side; longer ones go in a menu. */
const SEGMENTED_LETTERS = 26;

type Change = (value: unknown) => void;
type Of<K> = Setting & { kind: K };

const input = (event: Event): HTMLInputElement => event.target as HTMLInputElement;

const caption = ({ label, symbol }: Setting): TemplateResult =>
  html`<span class="control-name">${label}${symbol ? html` <var>${symbol}</var>` : nothing}</span>`;

/** The sliders under a finger that may be scrolling, each with the stop that the browser has moved it to. */
const touched = new WeakMap<HTMLInputElement, { stop?: number }>();

/** A slider with no name is a copy of another, and the Tab key skips it. */
export function slider(
  name: string | undefined,
  setting: Of<"slider">,
  value: number,
  change: Change,
): TemplateResult {
  const stops = stopsOf({ ...setting, value: setting.value as number });
  const index = nearestStop(stops, value);
  const text = setting.format?.(value) ?? formatNumber(value, 4);
  // A browser moves a slider to where a finger lands. That is held back until the finger taps or drags sideways.
  const move = (event: Event): void => {
    const touch = touched.get(input(event));
    if (touch) [touch.stop, input(event).valueAsNumber] = [input(event).valueAsNumber, index];
    else change(stops[input(event).valueAsNumber]);
  };
  const release = (event: Event): void => void touched.delete(input(event));
  const track = (event: PointerEvent): void => {
    if (event.pointerType !== "touch") return;
    if (event.type === "pointerdown") touched.set(input(event), {});
    if (!isMove(event, "x", true)) return;
    const stop = touched.get(input(event))?.stop;
    release(event);
    if (stop !== undefined) change(stops[stop]);
  };
  return html`<label>
    ${caption(setting)}<span class="control-value" aria-hidden="true">${text}</span>
    <input type="range" name=${name ?? nothing} tabindex=${name ? nothing : -1} min="0" max=${stops.length - 1} aria-valuetext=${text}
      .value=${live(String(index))} .style=${`--filled: ${index / (stops.length - 1)}`}
      @input=${move} @pointerdown=${track} @pointermove=${track} @pointerup=${track} @pointercancel=${track}
      @touchend=${release} @touchcancel=${release} />
  </label>`;
}

function oneOf(
  name: string,
  setting: Of<"choice" | "choices">,
  value: string,
  change: Change,
): TemplateResult {
  const options = Object.entries(setting.options);
  if (
    setting.menu ||
    options.length > 4 ||
    options.map(([, label]) => label).join("").length > SEGMENTED_LETTERS
  ) {
    return html`<label>${caption(setting)}
      <select name=${name} @change=${(event: Event) => change(input(event).value)}>
        ${options.map(([key, label]) => html`<option value=${key} .selected=${live(key === value)}>${label}</option>`)}
      </select>
    </label>`;
  }
  return html`<fieldset><legend>${caption(setting)}</legend><div class="segments">
    ${options.map(
      ([key, label]) => html`<label><input type="radio" name=${name} value=${key}
        .checked=${live(key === value)} @change=${() => change(key)} /><span>${label}</span></label>`,
    )}
  </div></fieldset>`;
}

function someOf(
  name: string,
  setting: Of<"choice" | "choices">,
  value: string[],
  change: Change,
): TemplateResult {
  const flip = (key: string): string[] =>
    Object.keys(setting.options).filter((other) => value.includes(other) !== (other === key));
  return html`<fieldset><legend>${caption(setting)}</legend><div class="checks">
    ${Object.entries(setting.options).map(
      ([key, label]) => html`<label class="check"><input type="checkbox" name=${name} value=${key}
        .checked=${live(value.includes(key))} @change=${() => change(flip(key))} />${label}</label>`,
    )}
  </div></fieldset>`;
}

function seedField(name: string, setting: Setting, value: number, change: Change): TemplateResult {
  return html`<div class="seed">
    <label>${caption(setting)}<input type="number" name=${name} min="0" max=${2 ** 32 - 1}
      required .value=${String(value)} @change=${(event: Event) => input(event).reportValidity() && change(input(event).value)} /></label>
    <button type="button" @click=${() => pool.run("freshSeed", undefined).then(change, reportError)}>New seed</button>
  </div>`;
}

function widget(name: string, setting: Setting, value: unknown, change: Change): unknown {
  switch (setting.kind) {
    case "slider":
      return slider(name, setting, value as number, change);
    case "choice":
      return oneOf(name, setting, value as string, change);
    case "choices":
      return someOf(name, setting, value as string[], change);
    case "seed":
      return seedField(name, setting, value as number, (seed) =>
        change(setting.parse(String(seed)) ?? value),
      );
    case "toggle":
      return html`<label class="check"><input type="checkbox" name=${name} .checked=${live(value as boolean)}
        @change=${(event: Event) => change(input(event).checked)} />${caption(setting)}</label>`;
    case "numbers":
      return nothing;
  }
}

/** The control for one setting. `key` names its input, and must be unique in its form or shadow root. */
export const control = <T>(
  key: string,
  setting: Setting<T>,
  value: T,
  change: (value: T) => void,
): TemplateResult =>
  html`<div class="control control-${setting.kind}">
    ${widget(attributeName(key), setting, value, change as Change)}
    ${setting.help ? html`<p class="control-help">${setting.help}</p>` : nothing}
  </div>`;
