// A figure's controls: the few under its picture, and the rest under "More".
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { keyed } from "lit/directives/keyed.js";
import { repeat } from "lit/directives/repeat.js";
import { control } from "../controls/control.ts";
import { attributeName, defaults, type Setting } from "../controls/settings.ts";
import type { Preset } from "./figure.ts";
import type { Session } from "./session.ts";

type Change = (changes: object) => void;
type Entry = [key: string, setting: Setting];

/** The settings that choose a built-in policy, and so do nothing while the user's is in use. */
const POLICY_SETTINGS: Record<string, "target" | "behavior" | undefined> = {
  target: "target",
  behavior: "behavior",
  exploration: "behavior",
};

/** Whether the user's own model or policies make a setting pointless. */
export function isOverruled({ figure, values, sources: { inputs } }: Session, key: string): boolean {
  const role = POLICY_SETTINGS[key];
  // A user's policy was read against one model, and would not fit another.
  if (key === "model" && Object.values(inputs).some(Boolean)) return true;
  const { when = () => true } = figure.settings[key];
  return (
    Boolean(role && inputs[role]) || (Boolean(inputs.model) && when(values, false) && !when(values, true))
  );
}

/** The settings that have a control at present. */
export const offeredSettings = (session: Session): Entry[] =>
  Object.entries(session.figure.settings).filter(
    ([key, setting]) =>
      setting.control !== "none" &&
      session.allows(attributeName(key)) &&
      !isOverruled(session, key) &&
      (setting.when?.(session.values, Boolean(session.sources.inputs.model)) ?? true),
  );

function grid(session: Session, entries: Entry[], change: Change): unknown {
  if (entries.length === 0) return nothing;
  const { values } = session;
  // Reset makes the controls anew, which clears what was typed in them. An animation's frames leave them alone.
  const draw = (): unknown =>
    keyed(
      session.resets,
      html`<div class="controls">${repeat(
        entries,
        ([key]) => key,
        ([key, setting]) => control(key, setting, values[key], (value) => change({ [key]: value })),
      )}</div>`,
    );
  return guard([session, values, entries.map(([key]) => key).join()], draw);
}

function presets(session: Session, change: Change): unknown {
  const { figure, values, sources } = session;
  const fits = ({ settings, builtIn }: Preset<object>): boolean =>
    !(builtIn && sources.inputs.model) && !Object.keys(settings).some((key) => isOverruled(session, key));
  const offered = session.allows("presets") ? (figure.presets ?? []).filter(fits) : [];
  if (offered.length === 0) return nothing;
  const changesOf = ({ settings }: Preset<object>): [string, unknown][] =>
    Object.entries({ ...defaults(figure.settings), ...settings }).filter(
      ([key]) => !isOverruled(session, key),
    );
  const chosen = offered.find((preset) =>
    changesOf(preset).every(
      ([key, value]) => figure.settings[key].drawOnly || String(value) === String(values[key]),
    ),
  );
  return html`<div class="presets" role="group" aria-label="Examples">${offered.map(
    (preset) => html`<button type="button" class="chip" aria-pressed=${preset === chosen}
      @click=${() => change(Object.fromEntries(changesOf(preset)))}>${preset.label}</button>`,
  )}</div>`;
}

export const offersModel = ({ figure, sources }: Session): boolean =>
  Boolean(figure.takesModel) && !sources.isLent;

function modelPicker(session: Session): unknown {
  if (!offersModel(session) || !session.allows("file")) return nothing;
  const choose = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    const file = input.files?.[0];
    input.value = "";
    if (file) void session.sources.drop(file);
  };
  const label = session.sources.inputs.model ? "Use another model…" : "Use your own model…";
  return html`<label class="quiet file"><input type="file" class="unseen" @change=${choose} />${label}</label>`;
}

/** Says whose model and policies are shown. The workbench says so itself. */
export function ownFiles(session: Session): unknown {
  const { names, dropped, isLent } = session.sources;
  const parts = Object.entries({
    Model: names.model,
    Target: names.target,
    Behaviour: names.behavior,
  }).filter(([, name]) => name);
  if (isLent || parts.length === 0) return nothing;
  const remove = (): void => {
    session.sources.removeDropped();
    session.set({});
  };
  return html`<div class="own-model">
    ${parts.map(([role, name]) => html`<span>${role}: <strong>${name}</strong></span> `)}
    ${dropped ? html`<button type="button" class="quiet" @click=${remove}>Remove</button>` : nothing}
  </div>`;
}

/** A control that the drawing places. If the author listed the controls, they all stand under the picture instead. */
export const placedControl = (session: Session, key: string, change: Change): unknown =>
  session.listsControls ? nothing : grid(session, [[key, session.figure.settings[key]]], change);

/** The controls under the picture. One that the author asked for by name is never folded away. */
export function mainControls(session: Session, change: Change): TemplateResult {
  const entries = offeredSettings(session).filter(
    ([, { control }]) => session.listsControls || (control !== "more" && control !== "placed"),
  );
  return html`<div class="main-controls">${grid(session, entries, change)}${
    session.listsControls ? [presets(session, change), modelPicker(session)] : nothing
  }</div>`;
}

/** The controls under "More", or undefined if there are none. */
export function foldedControls(session: Session, change: Change): TemplateResult | undefined {
  if (session.listsControls) return undefined;
  const entries = offeredSettings(session).filter(([, { control }]) => control === "more");
  const parts = [presets(session, change), grid(session, entries, change), modelPicker(session)];
  return parts.some((part) => part !== nothing) ? html`${parts}` : undefined;
}
