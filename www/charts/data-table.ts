// A figure's numbers: as a table for the page, and as CSV.
import { html, type TemplateResult } from "lit";
import { type Datum, isQuantity, quantity, toNumber } from "./format.ts";

export type Cell = string | boolean | Datum;
export type DataTable = { columns: string[]; rows: Cell[][] };

const SHOWN_ROWS = 200;

const isText = (cell: Cell): cell is string | boolean =>
  typeof cell === "string" || typeof cell === "boolean";

export function dataTable({ columns, rows }: DataTable, label: string): TemplateResult {
  const numeric = columns.map((_, i) => (rows.some((row) => isText(row[i])) ? "" : "numeric"));
  const cell = (value: Cell, i: number): TemplateResult =>
    html`<td class=${numeric[i]}>${isText(value) ? String(value) : quantity(value, { digits: 5, basis: true })}</td>`;
  return html`<div class="scroller" tabindex="0" role="group" aria-label=${label}>
      <table class="data">
        <thead><tr>${columns.map((name, i) => html`<th scope="col" class=${numeric[i]}>${name}</th>`)}</tr></thead>
        <tbody>${rows.slice(0, SHOWN_ROWS).map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
      </table>
    </div>
    ${rows.length > SHOWN_ROWS ? html`<p class="small">The first ${SHOWN_ROWS} of ${rows.length} rows. The CSV file has them all.</p>` : ""}`;
}

function field(cell: Cell): string {
  if (cell == null) return "";
  if (isText(cell)) {
    // A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
    const text = String(cell).replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  const value = toNumber(cell);
  const log10 = typeof cell === "number" ? null : cell.log10;
  if (log10 != null && Math.abs(log10) > 307) {
    const power = Math.floor(log10);
    return `${value < 0 ? "-" : ""}${(10 ** (log10 - power)).toPrecision(10)}e${power}`;
  }
  return Number.isNaN(value) ? "" : String(value).replace("Infinity", "inf");
}

/** CSV, in which a column of quantities is followed by their bases and any standard errors. */
export function toCsv({ columns, rows }: DataTable): string {
  const written = columns.flatMap((name, i) => {
    const parts: [string, (row: Cell[]) => Cell][] = [[name, (row) => row[i]]];
    for (const [key, words] of [
      ["basis", "basis"],
      ["standardError", "standard error"],
    ] as const) {
      const read = (row: Cell[]): Cell => {
        const cell = row[i];
        return isQuantity(cell) ? cell[key] : null;
      };
      if (rows.some((row) => read(row) != null)) parts.push([`${name} (${words})`, read]);
    }
    return parts;
  });
  const lines = [written.map(([name]) => name), ...rows.map((row) => written.map(([, read]) => read(row)))];
  return lines.map((line) => `${line.map(field).join(",")}\r\n`).join("");
}

/** The byte-order mark tells a spreadsheet that the Greek letters are UTF-8. */
export const csvFile = (table: DataTable): Blob => new Blob(["\ufeff", toCsv(table)], { type: "text/csv" });
