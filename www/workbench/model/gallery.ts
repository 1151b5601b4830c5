// The built-in models, with credit.
import { html, nothing, type TemplateResult } from "lit";
import type { PresetRequest } from "#wasm";
import { control } from "../../controls/control.ts";
import { type AnyValues, defaults, integer, real, type Table } from "../../controls/settings.ts";
import type { Tab } from "../tab.ts";
import { awaitedPreset, openPreset } from "./presets.ts";

type Exhibit = { name: PresetRequest["name"]; label: string; about: string; settings?: Table };

const CLASSICS: Exhibit[] = [
  {
    name: "tiger",
    label: "Tiger",
    about: "Listen, or open one of two doors. From Kaelbling, Littman and Cassandra (1998).",
  },
  {
    name: "maze",
    label: "Maze",
    about: "A mouse looks for cheese among cells that feel alike. From McCallum (1993).",
    settings: { slip: real({ label: "Probability of slipping", value: 0, min: 0, max: 0.5, step: 0.05 }) },
  },
  {
    name: "tMaze",
    label: "T-maze",
    about: "A sign at the start tells which way to turn at the end of a corridor. From Bakker (2001).",
    settings: { length: integer({ label: "Corridor’s length", value: 5, min: 1, max: 30 }) },
  },
  {
    name: "maintenance",
    label: "Maintenance",
    about: "Make a product, examine it, or open up the machine. From Smallwood and Sondik (1973).",
  },
  {
    name: "rockSample",
    label: "RockSample",
    about:
      "A rover checks rocks from afar, and samples the good ones. An illegal move costs 100 and ends the episode. From Smith and Simmons (2004), who give the layouts of (4, 4) and (7, 8).",
    settings: {
      size: integer({ label: "Grid’s side", symbol: "n", value: 4, min: 3, max: 7 }),
      rocks: integer({ label: "Rocks", symbol: "k", value: 4, min: 1, max: 8 }),
    },
  },
];

const OURS: Exhibit[] = [
  {
    name: "workshop",
    label: "Workshop",
    about: "The article’s machine: good, worn or broken, and known only by its sound.",
  },
  {
    name: "ring",
    label: "Ring",
    about: "Blocks of states in a ring, seen through a noisy sensor. Its beliefs span few dimensions.",
    settings: { blocks: integer({ label: "Blocks", symbol: "m", value: 3, min: 2, max: 6 }) },
  },
  {
    name: "machine",
    label: "Machine",
    about: "A machine that breaks and is repaired. It shows the curse of horizon.",
  },
  { name: "drift", label: "Drift", about: "A slow drift under a poor sensor. It shows the curse of memory." },
  { name: "wear", label: "Wear", about: "A wearing part, on which short windows mislead." },
  { name: "tree", label: "Tree", about: "A fully revealed binary tree, which no cover compresses." },
  { name: "lock", label: "Lock", about: "A combination lock, which uniform data almost never opens." },
];

function show(tab: Tab<"model">, exhibit: Exhibit, values: AnyValues, isSetting: boolean): void {
  const stem = [exhibit.name, ...Object.keys(exhibit.settings ?? {}).map((key) => values[key])].join("-");
  const preset = { ...values, name: exhibit.name };
  openPreset(tab, { preset, stem, withTarget: OURS.includes(exhibit) }, isSetting);
}

export function gallery(tab: Tab<"model">): TemplateResult {
  const shown = tab.piece?.source?.preset?.name;
  const group = (label: string, exhibits: Exhibit[]): TemplateResult =>
    html`<div class="row" role="group" aria-label=${label}><span class="row-name">${label}</span>${exhibits.map(
      (exhibit) => html`<button type="button" class="chip" aria-pressed=${exhibit.name === shown}
        @click=${() => show(tab, exhibit, defaults(exhibit.settings ?? {}), false)}>${exhibit.label}</button>`,
    )}</div>`;
  return html`${group("Classics", CLASSICS)}${group("The article’s", OURS)}`;
}

/** What the open built-in model is, and its settings. */
export function exhibitNotes(tab: Tab<"model">): unknown {
  const [open, awaited] = [tab.piece?.source?.preset, awaitedPreset()];
  const values: AnyValues | undefined = awaited?.name === open?.name ? awaited : open;
  const exhibit = [...CLASSICS, ...OURS].find(({ name }) => name === values?.name);
  if (!values || !exhibit) return nothing;
  return html`<p class="about">${exhibit.about}</p>
    <div class="controls">${Object.entries(exhibit.settings ?? {}).map(([key, setting]) =>
      control(`gallery-${key}`, setting, values[key], (value) =>
        show(tab, exhibit, { ...values, [key]: value }, true),
      ),
    )}</div>`;
}
