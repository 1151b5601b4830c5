// Bringing a model: by file, from the gallery, or typed.

import { html, nothing, type TemplateResult } from "lit";
import { formatNumber } from "../../charts/index.ts";
import { pool } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import { dropZone, stemOf } from "../files.ts";
import { button, counted } from "../half.ts";
import { taskStatus } from "../task-view.ts";
import type { Bench, Subject } from "./bench.ts";
import "./editor.ts";
import { exhibitNotes, gallery } from "./gallery.ts";
import { newSource, type Source } from "./state.ts";

const TEMPLATE = `# A small POMDP to start from. The results below follow as you type.
discount: 0.9
values: reward
states: dry wet
actions: wait water
observations: wilted fresh
start: uniform

# T: action, then a row for each state and a column for each next state.
T: wait
1.0 0.0
0.3 0.7
T: water : * : wet 1.0

# O: action, then a row for each next state and a column for each observation.
O: *
0.7 0.3
0.2 0.8

# R: action : state : next state : observation, where * stands for any.
R: wait : wet : * : * 2
R: water : * : * : * -1
`;

function facts({ source, summary }: Subject): TemplateResult {
  const [least, most] = summary.rewards.map((reward) => formatNumber(reward));
  const list = [
    counted(summary.states, "state"),
    counted(summary.actions.length, "action"),
    counted(summary.observations, "observation"),
    `discount ${summary.discount}`,
    `expected rewards from ${least} to ${most}`,
  ];
  return html`<p class="facts"><strong>${source.name}</strong> ${list.map((fact) => html`<span>${fact}</span> `)}</p>
    ${summary.warnings.map((warning) => html`<p class="message">${warning}</p>`)}`;
}

function fault(bench: Bench, source: Source): unknown {
  const { fault: error, model } = bench.loaded;
  if (!error) return nothing;
  const goToLine = async (): Promise<void> => {
    bench.set({ editing: true });
    await bench.drawn;
    document.querySelector("model-editor")?.goToMark();
  };
  const kept = model?.source.name === source.name ? "the last text that could be read" : model?.source.name;
  return html`<p class="message error" id="model-fault">
    <strong>${source.name}</strong> could not be read. ${explain(error)}
    ${error.line && typeof source.content === "string" ? button(`Go to line ${error.line}`, goToLine, "quiet") : nothing}
    ${kept ? html`<br />The results below are for ${kept}.` : nothing}
  </p>`;
}

function editor(bench: Bench, { name, content }: Source): TemplateResult {
  if (typeof content !== "string")
    return html`<p class="small">The text is too long to edit here. Change the file, and drop it again.</p>`;
  const { editing } = bench.state;
  const toggled = ({ target }: Event): void => {
    const { open } = target as HTMLDetailsElement;
    if (open !== bench.state.editing) bench.set({ editing: open });
  };
  const typed = ({ target }: Event): void => bench.edit((target as HTMLTextAreaElement).value);
  return html`<details .open=${editing} @toggle=${toggled}>
    <summary>Edit the text of ${name}</summary>
    ${editing ? html`<model-editor .text=${content} .marked=${bench.loaded.fault?.line} @input=${typed}></model-editor>` : nothing}
  </details>`;
}

const asItStands = ({ file }: Subject) => ({
  label: "Its own text",
  suffix: file.name.slice(stemOf(file.name).length),
  make: async () => ({ blob: file.blob, warnings: [] }),
});

export function sourceStep(bench: Bench, open: (...files: File[]) => unknown): TemplateResult {
  const { source, earlier, policies } = bench.state;
  const { subject } = bench;
  const write = (): void => {
    bench.set({ editing: true });
    bench.use(newSource("untitled.pomdp", TEMPLATE));
  };
  const formats = (model: Subject["file"]) =>
    (["pomdp", "json"] as const).map((format) => ({
      label: format === "json" ? "JSON" : ".pomdp",
      suffix: `.${format}`,
      make: (options: object) => pool.run("exportModel", { model, format }, options),
    }));
  return html`<div class="beside">
      ${dropZone("Choose files", "A model (.pomdp, MDP, POMDPX or JSON), with any policies (.alpha, .pg or .policy)", open)}
      <div class="gallery">
        ${gallery(bench)}
        <div class="row" role="group" aria-label="Your own"><span class="row-name">Your own</span>
          ${button("Write one", write, "chip")}
          ${earlier.map((old) => button(`Back to ${old.name}`, () => bench.use(old), "chip"))}
        </div>
      </div>
    </div>
    <div role="status">
      ${subject ? facts(subject) : nothing}
      ${!subject && policies.length > 0 ? html`<p class="message">${policies.map(({ name }) => name).join(", ")}: a policy needs its model. Drop that too.</p>` : nothing}
    </div>
    ${exhibitNotes(bench)} ${source ? editor(bench, source) : nothing}
    <div role="alert">${source ? fault(bench, source) : nothing}</div>
    ${taskStatus(bench.task("opening"), "Opening")} ${taskStatus(bench.task("reading"), "Reading")}
    ${subject ? bench.downloads.row("the model", [...formats(subject.file), asItStands(subject)]) : nothing}`;
}
