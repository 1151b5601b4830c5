// The model at a glance: its tables, as heat maps.

import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { ModelTables } from "#wasm";
import { type DataTable, formatNumber, panels, responsive } from "../../charts/index.ts";
import { control } from "../../controls/control.ts";
import { choice } from "../../controls/settings.ts";
import { csvOffer } from "../downloads.ts";
import { taskStatus } from "../task-view.ts";
import { heatMap, named } from "./heat-map.ts";
import type { ModelSession, Subject } from "./session.ts";

const TABLES = ["transition", "emission", "reward", "initial"] as const;

function draw(data: ModelTables, width: number): TemplateResult {
  const titles = {
    transition: `Transitions under ${named("action", data.action)}: state to next state`,
    emission: `Observations after ${named("action", data.action)}, by next state`,
    reward: "Expected reward, by state and action",
    initial: "The first state",
  };
  const [transitions, emissions, rewards, start] = TABLES.map((name) => (wide: number) => {
    const { rows, columns, cells } = data[name];
    const title = titles[name];
    return heatMap({
      width: wide,
      title,
      description: title,
      rows: rows.labels,
      columns: columns.labels,
      cells,
    });
  });
  return html`${panels(width, [transitions, emissions])}${panels(width, [rewards, start])}`;
}

const table = (data: ModelTables): DataTable => ({
  columns: ["table", "row", "column", "value"],
  rows: TABLES.flatMap((name) => {
    const { rows, columns, cells } = data[name];
    return cells.flatMap((row, i) =>
      row.flatMap((value, j) => (value ? [[name, rows.labels[i], columns.labels[j], value]] : [])),
    );
  }),
});

export function tablesView(session: ModelSession, { file, summary }: Subject): TemplateResult {
  const action = summary.actions.includes(session.piece.action) ? session.piece.action : summary.actions[0];
  const task = session.view<ModelTables>("tables", file, { action });
  const options = Object.fromEntries(summary.actions.map((name) => [name, name]));
  const data = task.result;
  const run = data?.transition.rows.run ?? 1;
  return html`<div class="controls">
      ${control("action", choice({ label: "Action", value: action, options, menu: true }), action, (chosen) => session.change({ action: chosen }))}
    </div>
    ${
      data
        ? html`${guard([data], () => responsive((width) => draw(data, width)))}
          <p class="small">An episode can start in ${formatNumber(summary.starts)} of the ${formatNumber(summary.states)} states.
            ${run > 1 ? `Each row is the mean of ${formatNumber(run)} neighbouring states.` : ""} Point at a cell, or tap it, for its number.</p>
          ${session.downloads.row("the tables", [csvOffer("-tables", () => table(data))])}`
        : nothing
    }
    ${taskStatus(task, "Reading the tables")}`;
}
