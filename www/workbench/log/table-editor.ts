// The target as a table that is typed into: a row for each observation or window, and a column for each action.
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { count, formatNumber } from "../../charts/index.ts";
import { button, wideTable } from "../widgets.ts";
import { menu, typed } from "./fields.ts";
import { actionsOf, overriddenColumns, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import {
  nameOfRow,
  rescaled,
  SUM_TOLERANCE,
  sumOf,
  type TableState,
  tableOf,
  withActionMoved,
} from "./table.ts";
import type { Row } from "./work.ts";

const ROWS_ON_A_PAGE = 40;

type Editor = TableState & {
  session: LogSession;
  subject: Subject;
  save(rows: Row[], typing?: boolean): void;
};

function origin({ piece, target, preview, log }: Subject): string {
  if (target.table || piece.source.sampleTarget)
    return "Type the probability of each action, as 0.25, 25% or 1/4.";
  if (log.tabulated)
    return `This is the column “${preview.columns.targetProbability}”, which depends only on the last observation. You can edit it.`;
  return "This starts as what the logging policy did. Change it to the policy that you have in mind: 0.25, 25% and 1/4 all work.";
}

/** How many of the log's rows each of the table's rows matched, by its window, once the table has been evaluated. */
function matchesOf({ evaluation: { status, result } }: LogSession): Map<string, number> {
  const [target, counts] = [result?.request.target, result?.evaluation.rules];
  if (status !== "ready" || target?.kind !== "table" || !counts) return new Map();
  const matches = new Map(target.rules.map(({ window }, i) => [JSON.stringify(window), counts.rows[i]]));
  return matches.set("[]", counts.otherwise);
}

/** Removes rows, and offers to put the table back. */
function discard({ session, subject }: Editor, text: string, rows?: Row[]): void {
  const { piece, target, log } = subject;
  const changes = session.withTarget({ form: "table", table: rows && { actions: log.actions, rows } });
  session.tab.changeWithUndo(text, changes, (now) => ({
    targets: new Map(now.targets).set(piece.target, target),
  }));
}

function rowView(editor: Editor, index: number, widths: number[], matched?: number): TemplateResult {
  const { rows, actions, faults, save } = editor;
  const { log } = editor.subject;
  const row = rows[index];
  const [name, sum] = [nameOfRow(row), sumOf(row, actions)];
  const change = (changed: Partial<Row>, typing = true): void =>
    save(rows.with(index, { ...row, ...changed }), typing);
  const symbol = (text: string, i: number): TemplateResult =>
    html`<input type="text" autocomplete="off" class=${i % 2 ? "step-action" : ""} list=${i % 2 ? "log-actions" : "log-observations"}
      size=${widths[i % 2]} .value=${live(text)}
      aria-label="Row ${index + 1}: ${i % 2 ? "action" : "observation"} ${Math.floor(i / 2) + 1}"
      @input=${(event: Event) => change({ window: row.window.with(i, typed(event)) })} />`;
  const cell = (action: string): TemplateResult =>
    html`<td><input type="text" inputmode="decimal" autocomplete="off" size="5" placeholder="0"
      aria-label="Chance of ${action} after ${name}" aria-invalid=${Boolean(faults[index])} .value=${live(row.cells.get(action) ?? "")}
      @input=${(event: Event) => change({ cells: new Map(row.cells).set(action, typed(event)) })} /></td>`;
  const lengthen = (): void =>
    save(rows.toSpliced(index + 1, 0, { ...row, window: [log.observations[0], actions[0], ...row.window] }));
  const remove = (): void => discard(editor, `Removed the row for “${name}”.`, rows.toSpliced(index, 1));
  const rescale = html`<span class="off">sums to ${formatNumber(sum, 6)}</span> ${button("Rescale", () => change(rescaled(row, actions), false), "quiet")}`;
  return html`<tr>
    <th scope="row"><div class="window">${row.window.length > 0 ? row.window.map(symbol) : "anything else"}</div></th>
    ${actions.map(cell)}
    <td class="numeric matched ${matched === 0 ? "off" : ""}">${matched === undefined ? "" : formatNumber(matched)}</td>
    <td class="row-tools">
      ${sum > 0 && Math.abs(sum - 1) > SUM_TOLERANCE ? rescale : nothing}
      ${row.window.length > 0 && log.horizon > 1 ? button(html`Look further back<span class="unseen"> from ${name}</span>`, lengthen, "quiet") : nothing}
      ${button(html`Remove<span class="unseen"> ${name}</span>`, remove, "quiet")}
    </td>
  </tr>`;
}

/** The indices of the rows on view, and for a long table the controls that choose them. */
function page({ session, rows, faults }: Editor): { shown: number[]; pager: unknown } {
  if (rows.length <= ROWS_ON_A_PAGE) return { shown: [...rows.keys()], pager: nothing };
  const { search } = session.tableView;
  const found = [...rows.keys()].filter((i) =>
    nameOfRow(rows[i]).toLowerCase().includes(search.toLowerCase()),
  );
  const last = Math.max(0, Math.ceil(found.length / ROWS_ON_A_PAGE) - 1);
  const number = Math.min(session.tableView.page, last);
  const view = (page: number, text = search): void => {
    session.tableView = { page: Math.max(0, Math.min(page, last)), search: text };
    session.tab.requestUpdate();
  };
  const first = number * ROWS_ON_A_PAGE;
  const onPage = found.slice(first, first + ROWS_ON_A_PAGE);
  // The default applies to whatever is not listed, so it is on every page.
  const rest = rows.findIndex(({ window }) => window.length === 0);
  const shown = rest < 0 || onPage.includes(rest) ? onPage : [...onPage, rest];
  const faulty = faults.findIndex(Boolean);
  const showFault = (): void => {
    session.tableView = { page: Math.floor(faulty / ROWS_ON_A_PAGE), search: "" };
    session.tab.requestUpdate();
  };
  const pager = html`<div class="row pager">
    <span role="status">${found.length > 0 ? `Rows ${first + 1} to ${first + onPage.length} of ${formatNumber(found.length)}` : "No row is found"}${search ? `, out of ${formatNumber(rows.length)}` : ""}</span>
    ${button("‹ Earlier rows", () => view(number - 1))} ${button("Later rows ›", () => view(number + 1))}
    <label class="check">Find <input type="text" size="12" autocomplete="off" .value=${live(search)} @input=${(event: Event) => view(0, typed(event))} /></label>
    ${faulty >= 0 && !shown.includes(faulty) ? button("Show the faulty row", showFault, "quiet") : nothing}
  </div>`;
  return { shown, pager };
}

function actionNotes({ session, subject, rows, strays, renamed, save }: Editor): TemplateResult {
  const { moreActions } = subject.target;
  const stray = (action: string): TemplateResult => {
    const choices = actionsOf(subject).map((other) => [other]);
    const move = (to: string): void => void (to && save(withActionMoved(rows, action, to)));
    return html`<div class="message row">The table takes “${action}”, which this log doesn’t have.
      <label class="check">Give its probability to ${menu([["", "choose…"], ...choices], "", move)}</label>
      ${button("Keep it, as an action that the log lacks", () => session.changeTarget({ moreActions: [...moreActions, action] }), "quiet")}</div>`;
  };
  return html`${strays.map(stray)}
    ${renamed ? html`<p class="message">This log has “${renamed[1]}” where the table had “${renamed[0]}”, so “${renamed[1]}” has taken that column.</p>` : nothing}`;
}

function missingRows({ session, subject, rows, uncovered, save }: Editor): unknown {
  const actions = actionsOf(subject);
  const cells = new Map(actions.map((action) => [action, `1/${actions.length}`]));
  const add = (window: string[]) => (): void => {
    session.tableView = { page: Infinity, search: "" };
    save([...rows, { window, cells }]);
  };
  const { names, total } = uncovered;
  if (total === 0) return nothing;
  const which =
    total === 1 && names[0]
      ? `“${names[0]}”`
      : `${count(total, "observation")} of the ${formatNumber(subject.log.observationCount)} in the log`;
  return html`<div class="message row">The table has no row for ${which}, so the target is not complete.
    ${names.length > 0 ? button(total === 1 ? "Add a row" : `Add a row for “${names[0]}”`, add([names[0]])) : nothing}
    ${button("Add a row for anything else", add([]))}</div>`;
}

export function tableEditor(session: LogSession, subject: Subject): TemplateResult {
  const { log, target } = subject;
  if (!log.logged && !target.table)
    return html`<p class="message">This log has too many actions for a table. Give the target as a column.</p>`;
  const save = (rows: Row[], typing = false): void =>
    session.changeTarget({ form: "table", table: { actions: log.actions, rows } }, { typing });
  const editor: Editor = { ...tableOf(subject), session, subject, save };
  const { rows, actions } = editor;
  const { shown, pager } = page(editor);
  const matches = matchesOf(session);
  const widths = [log.observations, actions].map((names) =>
    names.reduce((widest, { length }) => Math.min(28, Math.max(widest, length)), 4),
  );
  const table = html`<table class="data policy">
    <thead><tr><th scope="col">After seeing</th>${actions.map((action) => html`<th scope="col"><div>${action}</div></th>`)}
      <th scope="col" class="numeric">Rows matched</th><th scope="col"><span class="unseen">Tools</span></th></tr></thead>
    <tbody>${shown.map((i) => rowView(editor, i, widths, matches.get(JSON.stringify(rows[i].window))))}</tbody>
  </table>`;
  const options = (names: string[]): unknown => names.map((name) => html`<option value=${name}></option>`);
  const overridden = overriddenColumns(subject).map((name) => `“${name}”`);
  return html`${overridden.length > 0 ? html`<p class="message">The table that you typed is the target, in place of the file’s own ${overridden.join(", ")}.</p>` : nothing}
    ${actionNotes(editor)}
    <p class="small">${origin(subject)}</p> ${pager} ${wideTable("The target’s table", table)}
    <datalist id="log-observations">${guard([log], () => options(log.observations))}</datalist>
    <datalist id="log-actions">${options(actions)}</datalist>
    ${rows.some(({ window }) => window.length > 1) ? html`<p class="small">A longer row reads from oldest to newest: observation, action, observation. The longest row that matches wins.</p>` : nothing}
    ${missingRows(editor)}
    ${target.table ? html`<div class="row">${button("Start the table again", () => discard(editor, "The table has been started again."), "quiet")}</div>` : nothing}`;
}
