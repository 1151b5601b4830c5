// What figures are drawn with. A value may be a number, a Quantity, { log10 } or null. The rules for drawing:
// - Draw in pixels at `view.width`, which can be as little as 300. Scaling a fixed viewBox would shrink the text.
// - Give a chart the Quantity itself, or a series its `basis`, so that estimates and bounds are drawn as such.
// - Change settings only through `handle`, `dragArea`, `pressable` and `onPick`, which let a vertical swipe scroll the page.
// - Keep the picture's height the same in every frame and partial result: put words that change in the SVG, where they can't wrap.
// - Bind `.style=${"…"}`. A host's Content Security Policy blocks `style="…"` and `styleMap`.
// - Give each <svg> an aria-label and role="img", or role="group" if it holds anything focusable. Wrap a table that may overflow in
//   <div class="scroller" tabindex="0">.
// - Downloads leave out foreignObject, generated content, CSS gradients and shadows, and any button without `data-keep`.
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
