// The target as a table that is typed into: a row for each observation or window, and a column for each action.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { formatNumber } from "../../charts/index.ts";
import { button } from "../half.ts";
import { typed } from "./fields.ts";
import {
  actionsOf,
  chancesOf,
  faultOf,
  isTyped,
  nameOfRow,
  type Row,
  rowsOf,
  type Subject,
} from "./inputs.ts";
import type { Session } from "./session.ts";

function origin(subject: Subject): string {
  const { source, preview, log } = subject;
  if (isTyped(subject) || source.sampleTarget) return "Type the chance of each action, as 0.25, 25% or 1/4.";
  if (log.tabulated)
    return `This is the column “${preview.columns.targetProbability}”, which depends only on the last observation. You can edit it.`;
  return "This starts as what the logger did. Change it to the policy that you have in mind: 0.25, 25% and 1/4 all work.";
}

export function tableEditor(session: Session, subject: Subject): TemplateResult {
  const { log } = subject;
  if (!log.logged)
    return html`<p class="message">This log has too many actions for a table, so the target is uniform. Give it as a column.</p>`;
  const [rows, actions] = [rowsOf(subject), actionsOf(subject)];
  const save = (rows: Row[], typing = false): void =>
    session.ask({ form: "table", table: { actions: log.actions, rows } }, { typing });

  const widths = [log.observations, actions].map((names) =>
    Math.min(28, Math.max(4, ...names.map(({ length }) => length))),
  );

  const drawRow = (row: Row, place: number): TemplateResult => {
    const name = nameOfRow(row);
    const change = (changed: Partial<Row>, typing = true): void =>
      save(rows.with(place, { ...row, ...changed }), typing);
    const fault = faultOf(row, rows, subject);
    const chances = chancesOf(row, actions);
    const sum = chances.reduce((a, b) => a + b);
    const rescale = (): void =>
      change(
        {
          cells: new Map(
            actions.map((action, i) => [action, String(Number((chances[i] / sum).toPrecision(7)))]),
          ),
        },
        false,
      );
    const symbol = (text: string, i: number): TemplateResult =>
      html`<input type="text" autocomplete="off" class=${i % 2 ? "step-action" : ""} list=${i % 2 ? "log-actions" : "log-observations"}
        size=${widths[i % 2]} .value=${live(text)}
        aria-label="Row ${place + 1}: ${i % 2 ? "action" : "observation"} ${Math.floor(i / 2) + 1}"
        @input=${(event: Event) => change({ window: row.window.with(i, typed(event)) })} />`;
    const cell = (action: string): TemplateResult =>
      html`<td><input type="text" inputmode="decimal" autocomplete="off" size="5" placeholder="0"
        aria-label="Chance of ${action} after ${name}" aria-invalid=${Boolean(fault)} .value=${live(row.cells.get(action) ?? "")}
        @input=${(event: Event) => change({ cells: new Map(row.cells).set(action, typed(event)) })} /></td>`;
    const lengthen = (): void =>
      save(
        rows.toSpliced(place + 1, 0, { ...row, window: [log.observations[0], actions[0], ...row.window] }),
      );
    return html`<tr>
      <th scope="row"><div class="window">${row.window.length > 0 ? row.window.map(symbol) : "anything else"}</div></th>
      ${actions.map(cell)}
      <td class="row-tools">
        ${sum > 0 && Math.abs(sum - 1) > 1e-5 ? html`<span class="off">sums to ${formatNumber(sum, 6)}</span> ${button("Rescale", rescale, "quiet")}` : nothing}
        ${row.window.length > 0 && log.horizon > 1 ? button(html`Look further back<span class="unseen"> from ${name}</span>`, lengthen, "quiet") : nothing}
        ${button(html`Remove<span class="unseen"> ${name}</span>`, () => save(rows.toSpliced(place, 1)), "quiet")}
      </td>
    </tr>`;
  };

  const even = new Map(actions.map((action) => [action, `1/${actions.length}`]));
  const has = (...window: string[]): boolean =>
    rows.some((row) => row.window.join("\n") === window.join("\n"));
  const unlisted = log.observations.find((seen) => !has(seen));
  const add =
    (...window: string[]) =>
    (): void =>
      save([...rows, { window, cells: even }]);
  return html`<p class="small">${origin(subject)}</p>
    <div class="scroller" tabindex="0" role="group" aria-label="The target’s table">
      <table class="data policy">
        <thead><tr><th scope="col">After seeing</th>${actions.map((action) => html`<th scope="col"><div>${action}</div></th>`)}
          <th scope="col"><span class="unseen">Tools</span></th></tr></thead>
        <tbody>${rows.map(drawRow)}</tbody>
      </table>
    </div>
    <datalist id="log-observations">${log.observations.map((name) => html`<option value=${name}></option>`)}</datalist>
    <datalist id="log-actions">${actions.map((name) => html`<option value=${name}></option>`)}</datalist>
    ${rows.some(({ window }) => window.length > 1) ? html`<p class="small">A longer row reads from oldest to newest: observation, action, observation. The longest row that matches wins.</p>` : nothing}
    ${unlisted !== undefined && !has() ? html`<p class="message">No row covers “${unlisted}”, so there the target picks every action equally often.</p>` : nothing}
    <div class="row">
      ${unlisted === undefined ? nothing : button("Add a row", add(unlisted))}
      ${unlisted === undefined || has() ? nothing : button("Add a row for anything else", add())}
      ${isTyped(subject) ? button("Start the table again", () => session.ask({ table: undefined }), "quiet") : nothing}
    </div>`;
}
