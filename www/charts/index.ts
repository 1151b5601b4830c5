export { type Axis, type AxisSpec, floorFor, makeAxis, ticksThatFit } from "./axis.ts";
export { type Bar, barChart } from "./bar-chart.ts";
export { basisKey, basisMark, inexactness, keyEntries } from "./basis.ts";
export { type Cell, csvFile, type DataTable } from "./data-table.ts";
export { dragArea, handle, pointerPosition, pressable } from "./drag.ts";
export {
  count,
  type Datum,
  formatNumber,
  formatPercent,
  formatQuantity,
  htmlText,
  plural,
  quantity,
  toNumber,
} from "./format.ts";
export type { LatexCell, LatexTable } from "./latex.ts";
export { legend, panels, responsive } from "./layout.ts";
export { lineChart } from "./line-chart.ts";
export { piece } from "./pieces.ts";
export type { Rule } from "./rules.ts";
export type { Axes, Point, Series } from "./series.ts";
export { tex } from "./tex.ts";
export { spread, svgText, type Tone, textWidth } from "./text.ts";
