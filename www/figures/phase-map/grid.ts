// A map of cells that can be pressed, with its axes and its key.
import { html, nothing, svg } from "lit";
import { formatNumber, pressable, svgText, type Tone } from "../../charts/index.ts";
import { type KeyEntry, key } from "../theory-parts.ts";

export type GridCell = {
  column: number;
  row: number;
  tone: Tone;
  /** How deep the colour is, from 0 to 1. */
  strength: number;
  text?: string;
  /** The cell's numbers in a sentence, for a tooltip and a screen reader. */
  description: string;
  onPress(): void;
};

type Grid = {
  width: number;
  name: string;
  title: string;
  subtitle: string;
  columns: { label: string; values: number[] };
  /** The first row is drawn at the bottom. */
  rows: { label: string; values: number[] };
  cells: GridCell[];
  key: KeyEntry[];
  /** A last line under the key. */
  footnote: string;
  /** Drawn on top. `x` and `y` take a column and a row, and may take fractions. */
  overlay?: (x: (column: number) => number, y: (row: number) => number) => unknown;
};

const [LEFT, TOP, PLOT_HEIGHT] = [48, 42, 240];
/** The deepest colour still leaves a cell's text legible. */
const [PALEST, DEEPEST] = [0.14, 0.62];

export function grid(spec: Grid): unknown {
  const { width, columns, rows } = spec;
  const [wide, tall] = [(width - LEFT) / columns.values.length, PLOT_HEIGHT / rows.values.length];
  const bottom = TOP + PLOT_HEIGHT;
  const x = (column: number): number => LEFT + (column + 0.5) * wide;
  const y = (row: number): number => bottom - (row + 0.5) * tall;
  const legend = key(spec.key, 0, width, bottom + 58);
  const height = bottom + 64 + legend.height;
  const drawCell = ({ column, row, tone, strength, text, description, onPress }: GridCell): unknown =>
    pressable(
      { label: description, group: spec.name, onPress },
      svg`<title>${description}</title>
        <rect class="cell ${tone}" x=${x(column) - wide / 2 + 1} y=${y(row) - tall / 2 + 1} width=${wide - 2} height=${tall - 2} rx="3"
          fill="currentColor" fill-opacity=${PALEST + (DEEPEST - PALEST) * Math.min(1, strength)} />
        ${text ? svg`<text class="note ink" x=${x(column)} y=${y(row) + 4.5} text-anchor="middle">${svgText(text)}</text>` : nothing}`,
    );
  const everyOther = wide < 32;

  return html`<div class="chart"><svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="group" aria-label=${spec.title}>
    <text class="label ink" font-size="14.5" x="0" y="14">${spec.title}</text>
    <text class="axis-name" x="0" y="32">${svgText(spec.subtitle)}</text>
    ${spec.cells.length === 0 ? svg`<text class="note muted" x=${(LEFT + width) / 2} y=${TOP + PLOT_HEIGHT / 2} text-anchor="middle">No cell is computed yet</text>` : nothing}
    ${spec.cells.toSorted((a, b) => b.row - a.row || a.column - b.column).map(drawCell)}
    ${columns.values.map((value, i) => (everyOther && i % 2 ? nothing : svg`<text class="tick" x=${x(i)} y=${bottom + 15} text-anchor="middle">${formatNumber(value)}</text>`))}
    ${rows.values.map((value, i) => svg`<text class="tick" x=${LEFT - 5} y=${y(i) + 4} text-anchor="end">${formatNumber(value)}</text>`)}
    <text class="axis-name" x=${(LEFT + width) / 2} y=${bottom + 33} text-anchor="middle">${columns.label}</text>
    <text class="axis-name" transform="translate(11,${TOP + PLOT_HEIGHT / 2}) rotate(-90)" text-anchor="middle">${rows.label}</text>
    <g pointer-events="none">${spec.overlay?.(x, y)}</g>
    ${legend.marks}
    <text class="axis-name" x="0" y=${height - 5}>${svgText(spec.footnote)}</text>
  </svg></div>`;
}
