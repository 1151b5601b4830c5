// The part of a figure above its drawing: title, presets, controls, and the reader's own model.
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { control } from "../controls/control.ts";
import { attributeName, defaults, type Setting } from "../controls/settings.ts";
import type { Session } from "./session.ts";

type Change = (changes: object) => void;

function presets({ figure, values }: Session, change: Change): unknown {
  if (!figure.presets) return nothing;
  const matching = figure.presets.filter(({ settings }) =>
    Object.entries({ ...defaults(figure.settings), ...settings }).every(
      ([key, value]) => figure.settings[key].drawOnly || String(value) === String(values[key]),
    ),
  );
  return html`<div class="presets" role="group" aria-label="Examples">${figure.presets.map(
    (preset) => html`<button type="button" class="chip" aria-pressed=${preset === matching[0]}
      @click=${() => change({ ...defaults(figure.settings), ...preset.settings })}>${preset.label}</button>`,
  )}</div>`;
}

function modelPicker(session: Session): TemplateResult {
  const choose = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const file = input.files?.[0];
    input.value = "";
    if (file) void session.useModel(file);
  };
  const { model } = session.inputs;
  return html`<div class="own-model">
    ${model ? html`<span>Model: <strong>${model.name}</strong></span>` : nothing}
    ${session.dropped ? html`<button type="button" class="quiet" @click=${() => session.removeModel()}>Remove</button>` : nothing}
    <label class="quiet file"><input type="file" class="unseen" @change=${choose} />${model ? "Use another model…" : "Use your own model…"}</label>
  </div>`;
}

/** Whether the `controls` attribute allows a control: it is absent for all, "none", or the names of those to show. */
const allows = (allowed: string | null, name: string): boolean =>
  allowed?.split(/[\s,]+/).includes(name) ?? true;

/** The settings that have a control at present. */
export const offeredSettings = (
  { figure, values, inputs }: Session,
  allowed: string | null,
): [string, Setting][] =>
  Object.entries(figure.settings).filter(
    ([key, setting]) =>
      setting.control !== "none" &&
      allows(allowed, attributeName(key)) &&
      (setting.when?.(values, Boolean(inputs.model)) ?? true),
  );

export function panel(
  session: Session,
  allowed: string | null,
  offersModel: boolean,
  change: Change,
): TemplateResult {
  const { figure, values } = session;
  const visible = offeredSettings(session, allowed);
  // A control that the author asked for by name is never folded away.
  const folded = visible.filter(([, setting]) => allowed === null && setting.control === "more");
  const main = visible.filter((entry) => !folded.includes(entry));
  const grid = (entries: typeof visible): TemplateResult =>
    html`<div class="controls">${repeat(
      entries,
      ([key]) => key,
      ([key, setting]) => control(key, setting, values[key], (value) => change({ [key]: value })),
    )}</div>`;

  const { title, hint } = (session.inputs.model && figure.own) || figure;
  return html`<div class="panel ${visible.length > 0 ? "with-controls" : ""}">
    <div class="heading">
      <div class="title" id="title">${title}</div>
      <p class="hint">${hint}</p>
      ${allows(allowed, "presets") ? presets(session, change) : nothing}
    </div>
    <div class="settings">
      ${main.length > 0 ? grid(main) : nothing}
      ${folded.length > 0 ? html`<details class="more"><summary>More settings</summary>${grid(folded)}</details>` : nothing}
      ${offersModel && allows(allowed, "file") ? modelPicker(session) : nothing}
    </div>
  </div>`;
}
