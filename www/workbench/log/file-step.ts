// The first step: a file, a preview of it, and what each column means.

import { html, nothing, type TemplateResult } from "lit";
import type { LogPreview } from "#wasm";
import { formatNumber } from "../../charts/index.ts";
import { download } from "../../controls/download.ts";
import type { LogSummary } from "../../engine/operations/log.ts";
import { EngineError, explain } from "../../engine/protocol.ts";
import { dropZone, filePicker } from "../files.ts";
import { button, counted } from "../half.ts";
import { taskStatus } from "../task-view.ts";
import { checkBox, field, menu, typed } from "./fields.ts";
import { hasProbabilities, parseNumber } from "./inputs.ts";
import { nameOf, observed, ROLES, type Role, roleOf, withRole } from "./roles.ts";
import type { Session } from "./session.ts";

const COLUMNS_SHOWN = 200;
const ROWS_SHOWN = 4;
const BINS = [2, 3, 4, 5, 6, 8, 10, 15, 20].map((count) => [String(count)]);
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

const summary = (log: LogSummary): string =>
  `${counted(log.episodes, "episode")} of ${log.rows === log.episodes * log.horizon ? "" : "up to "}${counted(log.horizon, "step")}, ` +
  `in ${counted(log.rows, "row")}, with ${counted(log.observationCount, "observation")} and ${counted(log.actions.length, "action")}.`;

const samples = (session: Session): TemplateResult =>
  html`${button("Short episodes", () => session.openSample(3000, 4), "chip")}
    ${button("Long episodes", () => session.openSample(1000, 20), "chip")}`;

function previewTable(session: Session, { names, rows, columns }: LogPreview): TemplateResult {
  const shown = names.slice(0, COLUMNS_SHOWN);
  const style = (name: string): string => (roleOf(name, columns) ? "" : "muted");
  const assign = (name: string) => (role: string) => {
    // Shown at once, so that a second change builds on this one.
    const changed = withRole(name, role as Role, columns);
    session.preview = { ...(session.preview as LogPreview), columns: changed };
    session.reread({ columns: changed });
  };
  return html`<p class="small">Under each column’s name is what it is taken to hold. Change any that is wrong.</p>
    <div class="scroller" tabindex="0" role="group" aria-label="The file’s first rows">
      <table class="data preview">
        <thead><tr>${shown.map(
          (name) => html`<th scope="col" class=${style(name)}><div>${name}</div>
            ${menu(Object.entries(ROLES), roleOf(name, columns), assign(name), `What ${name} holds`)}</th>`,
        )}</tr></thead>
        <tbody>${rows
          .slice(0, ROWS_SHOWN)
          .map(
            (row) =>
              html`<tr>${shown.map((name, i) => html`<td class=${style(name)}><div>${row[i]}</div></td>`)}</tr>`,
          )}</tbody>
      </table>
    </div>
    ${names.length > shown.length ? html`<p class="small">The first ${shown.length} of ${names.length} columns.</p>` : nothing}`;
}

function binFields(session: Session, { columns }: LogPreview): unknown {
  return observed(columns).map((column) => {
    if (typeof column === "string" || !("bins" in column)) return nothing;
    const change = (bins: string): void => {
      const observation = observed(columns).map((other) =>
        other === column ? { ...column, bins: Number(bins) } : other,
      );
      session.reread({ columns: { ...columns, observation } });
    };
    return field(`Bins of ${nameOf(column)}`, menu(BINS, String(column.bins), change));
  });
}

/** For a file with no column of behaviour probabilities. */
function probabilityFields(session: Session, preview: LogPreview): unknown {
  const { columns } = preview;
  const constant = typeof columns.behaviorProbability === "number" ? columns.behaviorProbability : undefined;
  if (hasProbabilities(preview) && constant === undefined) return nothing;
  const change = (event: Event): void => {
    const [input, text] = [event.target as HTMLInputElement, typed(event).trim()];
    const chance = parseNumber(text);
    input.setCustomValidity(
      !text || (chance > 0 && chance <= 1) ? "" : "Type a number above 0 and at most 1.",
    );
    if (input.reportValidity())
      session.reread({ columns: { ...columns, behaviorProbability: text ? chance : null } });
  };
  const estimate = (estimateBehavior: boolean): void => session.ask({ estimateBehavior });
  return html`<div class="message">
    <p>No column holds the logger’s probability of the action that it took. Without them, only estimators that assume a short memory can run.</p>
    <div class="row">
      <label class="check">It was always
        <input type="text" inputmode="decimal" size="7" placeholder="such as 1/2" .value=${session.inputs.constant}
          @input=${(event: Event) => session.keep({ constant: typed(event) })} @change=${change} /></label>
      ${constant ? nothing : checkBox("Estimate them from the logged actions", session.inputs.estimateBehavior, estimate)}
    </div>
  </div>`;
}

function readingOptions(session: Session): TemplateResult {
  const { separator = "", decimal = "", dropInvalid = false } = session.inputs.options;
  return html`<details ?open=${session.reading.status === "failed"}>
    <summary>Separators and faulty rows</summary>
    <div class="controls">
      ${field(
        "Between fields",
        menu(SEPARATORS, separator ?? "", (mark) =>
          session.reread({ separator: mark || undefined, columns: undefined }),
        ),
      )}
      ${field(
        "Decimal mark",
        menu(DECIMALS, decimal ?? "", (mark) => session.reread({ decimal: mark || undefined })),
      )}
      <div class="control control-toggle">${checkBox("Leave out faulty episodes", dropInvalid, (dropInvalid) => session.reread({ dropInvalid }))}</div>
    </div>
  </details>`;
}

export function fileStep(session: Session, open: (...files: File[]) => unknown): TemplateResult {
  const { source, preview, reading, refusal } = session;
  const refused = html`${session.isOpening ? html`<div class="task"><progress aria-label="Opening"></progress>Opening…</div>` : nothing}
<div role="alert">${refusal ? html`<p class="message error">${refusal}</p>` : nothing}</div>`;
  if (!source) {
    const hint = "CSV, TSV or JSON Lines. It is read in this browser, and nothing leaves it.";
    return html`${dropZone("Choose a log", hint, open)} ${refused}
      <p>A log has one row for each step. It needs the action and the reward, and does best with the episode, what was
        seen before acting, and the probability that the logging policy gave that action:</p>
      <pre>episode,step,observation,action,reward,behavior_prob
ann,0,tired,wait,0,0.4
ann,1,rested,prompt,1,0.6</pre>
      <div class="row"><span>Or try a simulated log of a part that wears out:</span> ${samples(session)}</div>`;
  }
  const describe = (error: unknown): unknown => {
    const isInRow = error instanceof EngineError && error.code === "invalidLog" && (error.line ?? 0) > 1;
    const drop = button("Leave out faulty episodes", () => session.reread({ dropInvalid: true }), "quiet");
    return html`${explain(error)} ${isInRow && !session.inputs.options.dropInvalid ? drop : nothing}`;
  };
  const log = reading.result;
  return html`<div class="row">
      <strong class="file-name">${source.name}</strong>
      <span class="small">${formatNumber(source.blob.size / 1e6, 2)} MB, kept in this browser only</span>
      ${filePicker("Choose another", open)}
      ${button("Download", () => download(source.name, source.blob), "quiet")}
      ${button("Forget this log", () => session.forget(), "quiet")}
    </div>
    ${source.sampleTarget ? html`<div class="row"><span class="small">Simulated, so the true values are known. Samples:</span> ${samples(session)}</div>` : nothing}
    ${refused}
    ${preview ? html`${previewTable(session, preview)}<div class="controls">${binFields(session, preview)}</div>` : nothing}
    ${taskStatus(reading, "Reading the log", describe)}
    ${log ? html`<p class="log-summary">${summary(log)}</p>${log.warnings.map((warning) => html`<p class="message">${warning}</p>`)}` : nothing}
    ${preview ? probabilityFields(session, preview) : nothing}
    ${readingOptions(session)}`;
}
