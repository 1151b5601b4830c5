// The values under the pointer in a line chart.
import { nothing, type SVGTemplateResult, svg } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { type AxisSpec, formatOn } from "./axis.ts";
import { basisMark, inexactness } from "./basis.ts";
import { dragged, pointerPosition } from "./drag.ts";
import { basisWord } from "./format.ts";
import type { Axes, Series } from "./series.ts";
import { svgText, textWidth } from "./text.ts";

type Spec = { series: Series[]; x: AxisSpec; y: AxisSpec; width: number; onPick?: (x: number) => void };

const ROW = 17;

function card({ series, width, ...spec }: Spec, { x, y }: Axes, pointer: number): unknown {
  const labelled = series.filter(({ label }) => label);
  const points = labelled.flatMap(({ points }) => points).filter((point) => Number.isFinite(x(point.x)));
  if (points.length === 0) return nothing;
  const nearest = points.reduce((a, b) => (Math.abs(x(b.x) - pointer) < Math.abs(x(a.x) - pointer) ? b : a));
  const at = x(nearest.x);
  const rows = labelled.flatMap(({ label = "", tone, points, basis: given }) => {
    const point = points.find((other) => Math.abs(x(other.x) - at) < 1e-6 && other.y != null);
    if (!point) return [];
    const basis = inexactness(point.y, given);
    const text = formatOn(spec.y, point.y, given) + (basis ? ` (${basisWord(basis)})` : "");
    return [{ label, tone, basis, text, up: y.clamped(point.y) }];
  });
  const heading = `${spec.x.label ?? "x"}: ${formatOn(spec.x, nearest.x)}`;
  const wide =
    20 + Math.max(textWidth(heading), ...rows.map(({ label, text }) => textWidth(label + text) + 16));
  const left = Math.max(0, at + 12 + wide > width ? at - 12 - wide : at + 12);
  return svg`<g class="readout">
    <line class="crosshair" x1=${at} x2=${at} y1=${y.range[0]} y2=${y.range[1]} />
    ${rows
      .filter(({ up }) => !Number.isNaN(up))
      .map(({ tone, up, basis }) =>
        basis
          ? svg`<path class="hollow ${tone}" d=${basisMark(basis, at, up, "y", 4.5)} />`
          : svg`<circle class="dot ${tone}" cx=${at} cy=${up} r="4.5" />`,
      )}
    <g transform="translate(${left},${y.range[1]})">
      <rect class="card" width=${wide} height=${ROW * (rows.length + 1) + 12} rx="5" />
      <text class="tick" x="10" y="18">${svgText(heading)}</text>
      ${rows.map(
        (
          { label, tone, text },
          i,
        ) => svg`<text class="label ${tone}" x="10" y=${18 + ROW * (i + 1)}>${svgText(label)}</text>
          <text class="label ink" x=${wide - 10} y=${18 + ROW * (i + 1)} text-anchor="end">${svgText(text)}</text>`,
      )}
    </g>
  </g>`;
}

class Readout extends AsyncDirective {
  #pointer?: number;

  render(spec: Spec, axes: Axes): SVGTemplateResult {
    const { x, y } = axes;
    const follow = (event: PointerEvent): void => {
      const to = event.type === "pointerleave" ? undefined : dragged(event, "x", true);
      // A finger shows the values only once it is known not to be scrolling, and they stay when it lifts.
      if (event.pointerType === "touch")
        this.#pointer = event.type === "pointercancel" ? undefined : (to?.x ?? this.#pointer);
      else this.#pointer = event.type === "pointerleave" ? undefined : pointerPosition(event).x;
      this.setValue(this.render(spec, axes));
      if (to) spec.onPick?.(x.invert(Math.min(Math.max(to.x, x.range[0]), x.range[1])));
    };
    return svg`<rect class="sensor ${spec.onPick ? "pickable" : ""}" x=${x.range[0]} y=${y.range[1]}
        width=${x.range[1] - x.range[0]} height=${y.range[0] - y.range[1]}
        @pointerdown=${follow} @pointermove=${follow} @pointerup=${follow} @pointercancel=${follow} @pointerleave=${follow} />
      ${this.#pointer === undefined ? nothing : card(spec, axes, this.#pointer)}`;
  }
}

export const readout = directive(Readout);
