// The paper's Figure 1 or 2: from the true value to the estimate, straight or by a detour of three legs.
import { html, svg } from "lit";
import type { PipelineData, Quantity, Route, Theorem } from "#wasm";
import { count, formatQuantity, svgText, type Tone } from "../../charts/index.ts";
import { rounded } from "../theory-parts.ts";

type Point = [number, number];

const [TOP, BOTTOM, NODE_HEIGHT] = [86, 246, 34];
const WIDEST = 760;

function arrow([x0, y0]: Point, [x1, y1]: Point, tone: Tone): unknown {
  const [length, degrees] = [Math.hypot(x1 - x0, y1 - y0), (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI];
  return svg`<path class=${tone} fill="currentColor" transform="translate(${x0},${y0}) rotate(${degrees})"
    d="M0,-2H${length - 12}v-5l12,7l-12,7v-5H0Z" />`;
}

const node = ([x, y]: Point, wide: number, tone: Tone, label: string): unknown =>
  svg`<rect class=${tone} x=${x - wide / 2} y=${y - NODE_HEIGHT / 2} width=${wide} height=${NODE_HEIGHT} rx="8"
      fill="currentColor" fill-opacity="0.1" stroke="currentColor" />
    <text class="label ink" x=${x} y=${y + 4.5} text-anchor="middle">${label}</text>`;

const leg = ([x, y]: Point, anchor: string, tone: Tone, name: string, size: Quantity): unknown =>
  svg`<g class=${tone} text-anchor=${anchor}><text class="label" font-size="14" x=${x} y=${y}>${name}</text>
    <text class="note" x=${x} y=${y + 16}>${svgText(`error up to ${formatQuantity(rounded(size))}`)}</text></g>`;

export function square(data: PipelineData, route: Route, theorem: Theorem, width: number): unknown {
  const [narrow, margin] = [width < 620, Math.max(0, (width - WIDEST) / 2)];
  const wide = narrow ? 112 : 170;
  const [left, right] = [margin + wide / 2 + 1, width - margin - wide / 2 - 1];
  const [middle, centre] = [(left + right) / 2, (TOP + BOTTOM) / 2];
  const size = route.guarantee.size ?? 0;
  const [cut, simplify] = {
    "7": [count(size, "ball"), "Pool the beliefs"],
    "9": [`all cut to ${count(size, "step")}`, "Cut to a window"],
    "10": [`policy cut to ${count(size, "step")}`, "Cut the policy"],
  }[theorem];
  const heading = (x: number, tone: Tone, name: string, detail: string): unknown =>
    svg`<g class=${tone} text-anchor="middle"><text class="label" font-size="14.5" x=${x} y="16">${name}</text>
      <text class="note" x=${x} y="33">${detail}</text></g>`;
  const [inset, tall, lift] = [wide / 2 + 5, NODE_HEIGHT / 2 + 5, narrow ? 39 : 28];
  const [first, second, third] = route.steps;
  const height = BOTTOM + 56;

  return html`<div class="chart"><svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="A square. From the true value, the proof goes across to the pooled value, down to the pooled estimate, and back to your estimate.">
    ${heading(left, "history", "Real system", "nothing pooled")} ${heading(right, "abstract", "In the proof only", cut)}
    ${node([left, TOP], wide, "history", "True value")} ${node([right, TOP], wide, "abstract", "Pooled value")}
    ${node([left, BOTTOM], wide, "history", "Your estimate")} ${node([right, BOTTOM], wide, "abstract", "Pooled estimate")}
    ${arrow([left + inset, TOP], [right - inset, TOP], "abstract")} ${arrow([right, TOP + tall], [right, BOTTOM - tall], "abstract")}
    ${arrow([right - inset, BOTTOM], [left + inset, BOTTOM], "abstract")} ${arrow([left, TOP + tall], [left, BOTTOM - tall], "history")}
    ${leg([middle, TOP - lift], "middle", "abstract", `1. ${simplify}`, first)}
    ${leg([right - 14, centre + (narrow ? 18 : -4)], "end", "abstract", "2. Estimate from the log", second)}
    ${leg([middle, BOTTOM + lift - 6], "middle", "abstract", "3. Come back", third)}
    ${leg([left + 14, centre - (narrow ? 28 : 4)], "start", "history", "The usual proof", data.direct)}
  </svg></div>`;
}
