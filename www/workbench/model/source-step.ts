// Bringing a model: by file, from the gallery, or typed.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { count, formatNumber } from "../../charts/index.ts";
import { pool } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import type { Offer } from "../downloads.ts";
import { dropZone } from "../files.ts";
import type { Tab } from "../tab.ts";
import { taskStatus } from "../task-view.ts";
import { button, messages } from "../widgets.ts";
import { stemOf } from "../work/names.ts";
import { newPiece } from "../work/piece.ts";
import "./editor.ts";
import { exhibitNotes, gallery } from "./gallery.ts";
import type { LoadedModel } from "./load.ts";
import type { ModelSession } from "./session.ts";
import { type ModelSource, newSource } from "./work.ts";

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

function facts({ source, summary }: LoadedModel): TemplateResult {
  const [least, most] = summary.rewards.map((reward) => formatNumber(reward));
  const list = [
    count(summary.states, "state"),
    count(summary.actions.length, "action"),
    count(summary.observations, "observation"),
    `discount ${summary.discount}`,
    `expected rewards from ${least} to ${most}`,
  ];
  return html`<p class="facts"><strong>${source.name}</strong> ${list.map((fact) => html`<span>${fact}</span> `)}</p>
    ${messages(summary.warnings)}`;
}

function fault(session: ModelSession, source: ModelSource): unknown {
  const { fault: error, model } = session.loaded;
  if (!error) return nothing;
  const goToLine = async (): Promise<void> => {
    session.change({ editing: true });
    session.tab.requestUpdate();
    await session.tab.updateComplete;
    document.querySelector("model-editor")?.goToMark();
  };
  return html`<p class="message error" id="model-fault">
    <strong>${source.name}</strong> could not be read. ${explain(error)}
    ${error.line && typeof source.content === "string" ? button(`Go to line ${error.line}`, goToLine, "quiet") : nothing}
    ${model ? html`<br />The results below, and Solve, are for the last text that could be read.` : nothing}
  </p>`;
}

function editor(session: ModelSession, { name, content }: ModelSource): unknown {
  if (typeof content !== "string")
    return html`<p class="small">The text is too long to edit here. Change the file, and drop it again.</p>`;
  const { editing } = session.piece;
  const toggled = ({ target }: Event): void => {
    const { open, isConnected } = target as HTMLDetailsElement;
    if (isConnected) session.change({ editing: open });
  };
  const typed = ({ target }: Event): void =>
    session.change({ source: newSource(name, (target as HTMLTextAreaElement).value) });
  // Keyed, so that undoing in one model's editor never brings back another's text.
  return keyed(
    session,
    html`<details .open=${editing} @toggle=${toggled}>
      <summary>Edit the text of ${name}</summary>
      ${editing ? html`<model-editor .text=${content} .marked=${session.loaded.fault?.line} @input=${typed}></model-editor>` : nothing}
    </details>`,
  );
}

/** The text as it stands, faulty or not, and the other formats of the last text that could be read. */
function offers(session: ModelSession, source: ModelSource): Offer[] {
  const { model } = session.loaded;
  const own = {
    label: "Its own text",
    isInput: true,
    suffix: source.name.slice(stemOf(source.name).length),
    make: async () => ({ blob: new Blob([source.content]), warnings: [] }),
  };
  if (!model || !session.subject) return [own];
  const isStale = model.source.stamp !== source.stamp;
  const formats = (["pomdp", "json"] as const).map(
    (format): Offer => ({
      label: format === "json" ? "JSON" : ".pomdp",
      suffix: `.${format}`,
      make: async (run) => {
        const { blob, warnings } = await pool.run("exportModel", { model: model.file, format }, run);
        const stale =
          "This file holds the last text that could be read. “Its own text” gives what is in the editor.";
        return { blob, warnings: isStale ? [stale, ...warnings] : warnings };
      },
    }),
  );
  return [...formats, own];
}

function openModel(session: ModelSession): TemplateResult {
  const { source, policies } = session.piece;
  if (!source)
    return html`<p class="message" role="status">${[...policies.keys()].join(", ")}: a policy needs its model. Drop that too.</p>`;
  return html`${editor(session, source)}
    <div role="alert">${fault(session, source)}</div>
    ${taskStatus(session.reading, "Reading")} ${session.downloads.row("the model", offers(session, source))}`;
}

export function sourceStep(tab: Tab<"model">, session: ModelSession | undefined): TemplateResult {
  const write = (): void =>
    tab.add(
      newPiece("model", "untitled.pomdp", { source: newSource("untitled.pomdp", TEMPLATE), editing: true }),
    );
  const model = session?.loaded.model;
  return html`<div class="beside">
      ${dropZone("Choose files", "A model (.pomdp, MDP, POMDPX or JSON) with any policies (.alpha, .pg or .policy), or saved work")}
      <div class="gallery">
        ${gallery(tab)}
        <div class="row" role="group" aria-label="Your own"><span class="row-name">Your own</span>${button("Write one", write, "chip")}</div>
      </div>
    </div>
    <div role="status" class="model-facts">${model ? facts(model) : session?.piece.source?.preset ? html`<p class="facts">Reading…</p>` : nothing}</div>
    ${exhibitNotes(tab)} ${session ? openModel(session) : nothing}`;
}
