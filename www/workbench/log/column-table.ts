// The file's first rows, with a menu under each column's name that says what the column holds.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { LogPreview, ObservationColumn } from "#wasm";
import { explain } from "../../engine/protocol.ts";
import { wideTable } from "../widgets.ts";
import { field, isBrowsingKey, menu, typed } from "./fields.ts";
import { parseEdges } from "./numbers.ts";
import {
  DEFAULT_BINS,
  nameOf,
  observed,
  ROLES,
  type Role,
  roleOf,
  withoutConstant,
  withRole,
} from "./roles.ts";
import type { LogSession } from "./session.ts";
import { isInChange, LONG_ROLES, stageRoleOf } from "./stages.ts";

const COLUMNS_SHOWN = 200;
const ROWS_SHOWN = 4;
const BINS = [2, 3, 4, 5, 6, 8, 10, 15, 20].map((count) => [String(count)]);

function assign(session: LogSession, name: string, role: Role): void {
  const preview = session.preview as LogPreview;
  if (role === roleOf(name, preview.columns)) return;
  session.changeColumns(withRole(name, role, preview.columns));
}

/** A role reached by the keyboard waits for Enter or Tab, since each role passed would be taken from its own column. */
function roleMenu(session: LogSession, name: string, role: Role): TemplateResult {
  const pending = (): Role | undefined =>
    session.pendingRole?.column === name ? session.pendingRole.role : undefined;
  const finish = (chosen: Role | undefined): void => {
    session.pendingRole = undefined;
    if (chosen !== undefined) assign(session, name, chosen);
    session.tab.requestUpdate();
  };
  const press = (event: KeyboardEvent): void => {
    const { key } = event;
    if (key === "Enter") finish(pending());
    else if (key === "Escape") finish(undefined);
    else if (isBrowsingKey(event)) session.pendingRole = { column: name, role: pending() };
  };
  const change = (event: Event): void => {
    const chosen = typed(event) as Role;
    if (session.pendingRole?.column === name) session.pendingRole = { column: name, role: chosen };
    else finish(chosen);
    session.tab.requestUpdate();
  };
  const shown = pending() ?? role;
  const { columns } = session.preview as LogPreview;
  const labels = isInChange(name, columns) ? { ...ROLES, "": "only in the reward" } : ROLES;
  const roles = Object.entries(labels).filter(([key]) => !(columns.stages && LONG_ROLES.includes(key)));
  return html`<select aria-label="What ${name} holds" @keydown=${press} @change=${change}
    @pointerdown=${() => finish(undefined)} @blur=${() => session.pendingRole && queueMicrotask(() => finish(pending()))}>
    ${roles.map(([key, label]) => html`<option value=${key} .selected=${live(key === shown)}>${label}</option>`)}
  </select>`;
}

function binFields(session: LogSession, { columns }: LogPreview): unknown {
  return observed(columns).map((column) => {
    if (typeof column === "string") return nothing;
    const { name } = column;
    const change = (bins: ObservationColumn): void => {
      const observation = observed(columns).map((other) => (other === column ? bins : other));
      session.changeColumns({ ...withoutConstant(columns), observation });
    };
    const setEdges = (event: Event): void => {
      const input = event.target as HTMLInputElement;
      try {
        const edges = parseEdges(input.value);
        input.setCustomValidity("");
        change(edges.length > 0 ? { name, edges } : { name, bins: DEFAULT_BINS });
      } catch (error) {
        input.setCustomValidity(`These edges are not used. ${explain(error)}`);
        input.reportValidity();
      }
    };
    const [bins, edges] = "bins" in column ? [String(column.bins), ""] : ["", column.edges.join("; ")];
    const counts = bins ? BINS : [["", "by its edges"], ...BINS];
    return html`${field(
      `Bins of ${name}`,
      menu(counts, bins, (count) => change({ name, bins: Number(count) })),
    )}
      ${field(`Or edges of ${name}`, html`<input type="text" autocomplete="off" placeholder="such as 18.5; 25; 30" .value=${edges} @change=${setEdges} />`)}`;
  });
}

/** A probability of treatment needs to say which of the two actions is the treatment. */
function treatmentField(session: LogSession, { columns, names, rows }: LogPreview): unknown {
  const given = columns.treatmentProbability;
  const column = nameOf(given);
  if (!column) return nothing;
  const action = typeof given === "object" ? String(given?.action ?? "") : "";
  // The log can't be read until this is chosen, so the file's first rows supply the actions meanwhile.
  const seen = session.reading.result?.actions ?? rows.map((row) => row[names.indexOf(columns.action ?? "")]);
  const actions = [...new Set([...seen, action])].filter(Boolean).map((name) => [name]);
  const choose = (chosen: string): void =>
    session.changeOptions({
      columns: {
        ...withoutConstant(columns),
        treatmentProbability: chosen ? { column, action: chosen } : column,
      },
    });
  return field(`${column} is the probability of`, menu([["", "action 1"], ...actions], action, choose));
}

export function columnTable(session: LogSession, preview: LogPreview): TemplateResult {
  const { names, rows, columns } = preview;
  const shown = names.slice(0, COLUMNS_SHOWN);
  const style = (name: string): string => (roleOf(name, columns) || isInChange(name, columns) ? "" : "muted");
  const heading = (name: string): TemplateResult => {
    const staged = stageRoleOf(name, columns);
    return html`<th scope="col" class=${style(name)}><div>${name}</div>
      ${staged ? html`<div class="staged">${staged}</div>` : roleMenu(session, name, roleOf(name, columns))}</th>`;
  };
  const row = (cells: string[]): TemplateResult =>
    html`<tr>${shown.map((name, i) => html`<td class=${style(name)}><div>${cells[i]}</div></td>`)}</tr>`;
  const table = html`<table class="data preview">
    <thead><tr>${shown.map(heading)}</tr></thead>
    <tbody>${rows.slice(0, ROWS_SHOWN).map(row)}</tbody>
  </table>`;
  const hint =
    session.pendingRole?.role === undefined
      ? "Under each column’s name is what it is taken to hold. Change any that is wrong."
      : "Press Enter to apply this role, or Escape to keep the old one.";
  return html`<p class="small" role="status">${hint}</p> ${wideTable("The file’s first rows", table)}
    ${names.length > shown.length ? html`<p class="small">The first ${shown.length} of ${names.length} columns.</p>` : nothing}
    <div class="controls">${binFields(session, preview)}${treatmentField(session, preview)}</div>`;
}
