// A file, what each of its columns holds, and what the reader made of it.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { LogOptions, LogPreview } from "#wasm";
import { count, formatNumber } from "../../charts/index.ts";
import { download } from "../../controls/download.ts";
import type { LogSummary } from "../../engine/operations/log.ts";
import { EngineError, explain, isQuestion } from "../../engine/protocol.ts";
import { chooseFile, dropZone, filePicker } from "../files.ts";
import type { Tab } from "../tab.ts";
import { taskStatus } from "../task-view.ts";
import { button, checkBox, messages } from "../widgets.ts";
import { keepingBox } from "../work/piece-list.ts";
import { columnTable } from "./column-table.ts";
import { covariateNotes } from "./covariates.ts";
import { field, menu, typed } from "./fields.ts";
import { Incomplete } from "./incomplete.ts";
import { replaceFile } from "./opening.ts";
import { askAgainButton, questionPrompt } from "./question.ts";
import { constantOf, hasPropensityColumn, hasStagedPropensities } from "./requests.ts";
import { openSample, openTrial } from "./samples.ts";
import type { LogSession } from "./session.ts";
import { stageEditor } from "./stage-editor.ts";
import { isSample } from "./work.ts";

const SEPARATORS = [
  ["", "guess"],
  [",", "comma"],
  [";", "semicolon"],
  ["\t", "tab"],
  ["|", "bar"],
  [" ", "space"],
];
const DECIMALS = [
  ["", "guess"],
  [".", "point"],
  [",", "comma"],
];

/** The card's header has the episodes and their steps. */
function summary(log: LogSummary, isHeldOut: boolean): string {
  const { covariates, observationCount, actions, rows } = log;
  const parts = [
    ...(covariates.length > 0 ? [count(covariates.length, "covariate")] : []),
    ...(observationCount > 1 ? [count(observationCount, "observation")] : []),
    count(actions.length, "action"),
  ];
  const start = isHeldOut ? "The held-out part has " : "";
  return `${start}${count(rows, "row")}, with ${new Intl.ListFormat("en-GB").format(parts)}.`;
}

const samples = (tab: Tab<"log">): TemplateResult =>
  html`${button("A trial with measurements", () => openTrial(tab), "chip")}
    ${button("Short episodes", () => openSample(tab, 3000, 4), "chip")}
    ${button("Long episodes", () => openSample(tab, 1000, 20), "chip")}`;

/** For a file with no column of behaviour probabilities. */
function probabilityFields(session: LogSession, preview: LogPreview): unknown {
  if (hasPropensityColumn(preview.columns) || hasStagedPropensities(preview.columns)) return nothing;
  const { piece } = session;
  const constant = constantOf(piece);
  return html`<div class="message">
    <p>No column is taken as the logging policy’s probability of the action that it took, or of treatment.
      ${constant ? nothing : "Until you give it, it is estimated from the log."}</p>
    <div class="row">
      <label class="check">It was always
        <input type="text" size="24" placeholder="1/2, or A: 0.9; B: 0.1" aria-invalid=${Number.isNaN(constant)}
          .value=${live(piece.constant)} @input=${(event: Event) => session.change({ constant: typed(event) }, { typing: true })} /></label>
      ${Number.isNaN(constant) ? html`<span class="off">This is not used. Type a number above 0 and at most 1, or each action’s share, as in A: 0.9; B: 0.1.</span>` : nothing}
    </div>
  </div>`;
}

function readingOptions(session: LogSession): TemplateResult {
  const { separator, decimal, dropInvalid = false } = session.piece.options;
  const { status, error } = session.reading;
  return html`<details ?open=${status === "failed" && !(error instanceof Incomplete || isQuestion(error))}>
    <summary>Separators and faulty rows</summary>
    <div class="controls">
      ${field(
        "Between fields",
        menu(SEPARATORS, separator ?? "", (mark) => guessAgain(session, { separator: mark || undefined })),
      )}
      ${field(
        "Decimal mark",
        menu(DECIMALS, decimal ?? "", (mark) => session.changeOptions({ decimal: mark || undefined })),
      )}
      <div class="control control-toggle">${checkBox("Leave out faulty episodes", dropInvalid, (dropInvalid) => session.changeOptions({ dropInvalid }))}</div>
    </div>
    ${session.piece.options.columns ? button("Guess every role again", () => guessAgain(session), "quiet") : nothing}
  </details>`;
}

/** Another separator gives other columns, so the roles that were given for these no longer apply. */
function guessAgain(session: LogSession, changes: LogOptions = {}): void {
  const { columns, ...options } = { ...session.piece.options, ...changes };
  if (columns) session.tab.changeWithUndo("The roles are guessed again.", { options });
  else session.change({ options });
}

export const invitation = (tab: Tab<"log">): TemplateResult =>
  html`${dropZone("Choose a log", "CSV, TSV, JSON Lines or Parquet, or saved work. It is read in this browser, and nothing leaves it.")}
    <p>${keepingBox(tab)} <span class="small">For a sensitive log. It and your work on it then go when this page is closed or reloaded.</span></p>
    <p>A log has one row for each step. It needs the action and the reward, and does best with the episode, what was
      seen or measured before acting, and the probability that the logging policy gave that action. A wide table, with a row for
      each person and columns for each stage, will do too.</p>
    <pre>episode,step,observation,sleep,action,reward,behavior_prob
ann,0,tired,5.5,wait,0,0.4
ann,1,rested,7.2,prompt,1,0.6</pre>
    <div class="row"><span>Or try a simulated log:</span> ${samples(tab)}</div>`;

export function fileStep(session: LogSession): TemplateResult {
  const { tab, piece, preview, reading } = session;
  const { source } = piece;
  const replace = (): void => chooseFile((file) => replaceFile(tab, piece, file));
  const describe = (error: unknown): unknown => {
    const isInFile = error instanceof EngineError && error.code === "invalidLog";
    const mayDrop = isInFile && (error.line ?? 0) > 1 && !piece.options.dropInvalid;
    const drop = button(
      "Leave out faulty episodes",
      () => session.changeOptions({ dropInvalid: true }),
      "quiet",
    );
    return html`${explain(error)} ${isInFile ? button("Choose the corrected file", replace, "quiet") : nothing} ${mayDrop ? drop : nothing}`;
  };
  const log = reading.result;
  return html`<div class="row">
      <strong class="file-name">${source.name}</strong>
      <span class="small">${formatNumber(source.blob.size / 1e6, 2)} MB, ${piece.isUnkept ? "not kept" : "kept in this browser only"}</span>
      ${filePicker("Open another")}
      ${button("Replace with a corrected file", replace, "quiet")}
      ${button("Download", () => download(source.name, source.blob), "quiet")}
    </div>
    ${isSample(piece) ? html`<div class="row"><span class="small">Simulated, so the true values are known. Samples:</span> ${samples(tab)}</div>` : nothing}
    ${preview ? columnTable(session, preview) : nothing}
    ${isQuestion(reading.error) ? questionPrompt(session) : reading.error instanceof Incomplete ? html`<p class="message caution prompt" role="status">${reading.error.message}</p>` : taskStatus(reading, "Reading the log", describe)}
    ${preview && log ? covariateNotes(session, preview) : nothing} ${preview ? stageEditor(session, preview) : nothing}
    ${log ? html`<p class="log-summary">${summary(log, piece.isHeldOut)}</p>` : nothing} ${askAgainButton(session)}
    ${messages(log?.warnings ?? (reading.status === "failed" ? preview?.warnings : undefined) ?? [])}
    ${preview ? probabilityFields(session, preview) : nothing}
    ${readingOptions(session)}`;
}
