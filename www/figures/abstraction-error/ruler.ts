// The measured gap and its bounds, on one logarithmic ruler.
import { html, nothing, svg } from "lit";
import type { Quantity } from "#wasm";
import {
  formatQuantity,
  makeAxis,
  spread,
  svgText,
  type Tone,
  textWidth,
  toNumber,
} from "../../charts/index.ts";

/** A bound that rests on an estimate is hollow. */
export type Mark = { label: string; value: Quantity; tone: Tone; hollow?: boolean };

const LINE = 62;
const HEIGHT = 108;

/** `above` and `below` are labelled on those sides of the line. Zero and infinity sit at its ends. */
export function ruler(width: number, above: Mark[], below: Mark[], trivial: Quantity): unknown {
  // A fixed stretch around the trivial bound keeps the ruler still while the marks move.
  const include = [toNumber(trivial) / 5000, toNumber(trivial) * 20];
  const values = [...above, ...below].map(({ value }) => value);
  const x = makeAxis({ scale: "log", include }, values, [12, width - 12], 70, 0.02);
  const side = (marks: Mark[], direction: 1 | -1): unknown => {
    const wide = Math.max(0, ...marks.map(({ label }) => textWidth(label))) + 8;
    const centres = spread(
      marks.map(({ value }) => x.clamped(value)),
      wide,
      wide / 2,
      width - wide / 2,
    );
    return marks.map(({ label, value, tone, hollow }, i) => {
      const [at, first] = [x.clamped(value), direction < 0 ? LINE - 31 : LINE + 27];
      return svg`<g class=${tone}>
        <path class="whisker" d="M${at},${LINE + 5 * direction}L${centres[i]},${LINE + 13 * direction}" />
        <circle cx=${at} cy=${LINE} r="5" stroke="currentColor" stroke-width="2" fill="currentColor" fill-opacity=${hollow ? 0.15 : 1} />
        <text class="note" x=${centres[i]} y=${first} text-anchor="middle">${label}</text>
        <text class="label" x=${centres[i]} y=${first + 14} text-anchor="middle">${svgText(formatQuantity(value))}</text></g>`;
    });
  };
  return html`<div class="chart"><svg width=${width} height=${HEIGHT} viewBox="0 0 ${width} ${HEIGHT}" role="img"
      aria-label="The measured gap and its bounds, on a logarithmic scale">
    <text class="axis-name" x="0" y="11">The gap and its bounds (each tick is ten times the last)</text>
    <rect class="muted" fill="currentColor" fill-opacity="0.18" x=${x(trivial)} y=${LINE - 5} width=${width - x(trivial)} height="10" />
    <path class="axis" d="M0,${LINE}H${width}${decades(x)
      .map((at) => `M${at},${LINE - 4}v8`)
      .join("")}" />
    ${above.length > 0 ? side(above, -1) : nothing}
    ${side([...below, { label: "range of all values", value: { ...trivial, basis: "exact" }, tone: "muted" }], 1)}
  </svg></div>`;
}

/** The pixel of each power of ten on a logarithmic axis. */
function decades(x: ReturnType<typeof makeAxis>): number[] {
  const [low, high] = x.range.map((pixel) => Math.log10(x.invert(pixel)));
  return Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, i) =>
    x(10 ** (Math.ceil(low) + i)),
  );
}
