export { type Axis, type AxisSpec, makeAxis } from "./axis.ts";
export { type Bar, barChart } from "./bar-chart.ts";
export { type Cell, csvFile, type DataTable } from "./data-table.ts";
export { handle, pointerPosition } from "./drag.ts";
export {
  type Datum,
  formatNumber,
  formatPercent,
  formatQuantity,
  htmlText,
  quantity,
  toNumber,
} from "./format.ts";
export { panels, responsive } from "./layout.ts";
export { lineChart } from "./line-chart.ts";
export { piece } from "./pieces.ts";
export type { Rule } from "./rules.ts";
export type { Axes, Point, Series } from "./series.ts";
export { tex } from "./tex.ts";
export { svgText, type Tone } from "./text.ts";
