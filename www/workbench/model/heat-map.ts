// A grid of numbers as shades, with the numbers themselves where they fit.
import { html, nothing, svg, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { formatNumber } from "../../charts/index.ts";
import { textWidth } from "../../charts/text.ts";

type HeatMapSpec = {
  width: number;
  title: unknown;
  description: string;
  rows: string[];
  columns: string[];
  cells: number[][];
  /** Marks on top, given the position of a cell's corner. */
  overlay?: (x: (column: number) => number, y: (row: number) => number) => unknown;
  onPick?: (column: number) => void;
};

const LETTERS = 15;
const TALLEST = 320;
const LABEL_PX = 15;

export const shorten = (name: string, letters = LETTERS): string =>
  name.length > letters ? `${name.slice(0, letters - 1)}…` : name;

/** A name for a sentence, in which a bare index would read as a quantity. */
export const named = (what: string, name: string): string => (/^\d+$/.test(name) ? `${what} ${name}` : name);

/** A pooled run is labelled by its first member. */
const label = (name: string): string => shorten(name.replace(/ to .*/, ""));

export function heatMap({ width, rows, columns, cells, ...spec }: HeatMapSpec): TemplateResult {
  const widest = (names: string[]): number => Math.max(...names.map((name) => textWidth(label(name))));
  const left = widest(rows) + 10;
  const across = Math.min(76, (width - left - 2) / columns.length);
  const down = Math.min(28, TALLEST / rows.length);
  const upright = widest(columns) > Math.max(across - 4, 20);
  const top = upright ? widest(columns) + 8 : 20;
  const [x, y] = [(column: number) => left + column * across, (row: number) => top + row * down];
  const height = Math.ceil(y(rows.length) + 2);
  const largest = Math.max(...cells.map((row) => Math.max(...row.map(Math.abs))));
  const isLabelled = (i: number, size: number, room = LABEL_PX): boolean => i % Math.ceil(room / size) === 0;
  const withNumbers = across >= 34 && down >= 18;

  const cell = (value: number, row: number, column: number): unknown =>
    value === 0
      ? nothing
      : svg`<rect class=${value < 0 ? "rose" : "abstract"} x=${x(column)} y=${y(row)} width=${across} height=${down}
          fill="currentColor" fill-opacity=${0.06 + (withNumbers ? 0.44 : 0.94) * Math.sqrt(Math.abs(value) / largest)} />
        ${withNumbers ? svg`<text class="tally" x=${x(column + 0.5)} y=${y(row + 0.5) + 4} text-anchor="middle">${Math.abs(value) < 0.005 ? "~0" : formatNumber(value, Math.abs(value) < 0.1 ? 1 : 2)}</text>` : nothing}`;
  const heading = (name: string, column: number): unknown =>
    upright
      ? svg`<text class="tick" transform="translate(${x(column + 0.5) + 4},${top - 6}) rotate(-90)">${label(name)}</text>`
      : svg`<text class="tick" x=${x(column + 0.5)} y=${top - 6} text-anchor="middle">${label(name)}</text>`;
  const cellAt = ({ clientX, clientY, currentTarget }: MouseEvent): [row: number, column: number] => {
    const box = (currentTarget as Element).getBoundingClientRect();
    const within = (index: number, { length }: string[]): number =>
      Math.min(length - 1, Math.max(0, Math.floor(index)));
    return [
      within((clientY - box.top - top) / down, rows),
      within((clientX - box.left - left) / across, columns),
    ];
  };
  // Written straight into the page, since a redraw of thousands of cells would lag behind the pointer.
  const read = (event: MouseEvent): void => {
    const [row, column] = cellAt(event);
    const readout = (event.currentTarget as Element).nextElementSibling as Element;
    readout.textContent = `${rows[row]}, ${columns[column]}: ${formatNumber(cells[row][column], 4)}`;
  };
  const pick = (event: MouseEvent): void => {
    read(event);
    spec.onPick?.(cellAt(event)[1]);
  };

  return html`<div class="chart heat-map">
    <div class="chart-title">${spec.title}</div>
    <svg class=${spec.onPick ? "pickable" : ""} width=${width} height=${height} role="img" aria-label=${spec.description} @click=${pick} @pointermove=${read}>
      ${rows.map((name, i) => (isLabelled(i, down) ? svg`<text class="tick" x=${left - 6} y=${y(i + 0.5) + 4} text-anchor="end">${label(name)}</text>` : nothing))}
      ${columns.map((name, i) => (isLabelled(i, across, upright ? LABEL_PX : 20) ? heading(name, i) : nothing))}
      ${cells.map((values, row) => values.map((value, column) => cell(value, row, column)))}
      <rect class="axis" x=${left} y=${top} width=${across * columns.length} height=${down * rows.length} />
      ${spec.overlay?.(x, y)}
    </svg>
    <p class="small cell-readout" role="status" .textContent=${live("")}></p>
  </div>`;
}
