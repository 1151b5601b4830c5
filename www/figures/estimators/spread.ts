// Each run's estimate as a dot, method by method, against the true value.
import { html, nothing, svg, type TemplateResult } from "lit";
import type { Contestant, Measured } from "#wasm";
import { formatNumber, formatQuantity, makeAxis, svgText, toNumber } from "../../charts/index.ts";
import { METHODS } from "./methods.ts";

const [TOP, LEFT, RIGHT] = [26, 108, 62];

/** The axis leaves out estimates far beyond nine tenths of the others, which are drawn as arrows at its ends. */
function extent({ methods, truth }: Measured): number[] {
  const estimates = methods.flatMap((method) => method.estimates);
  const distance = (estimate: number): number => Math.abs(estimate - toNumber(truth));
  const usual = estimates.map(distance).sort((a, b) => a - b)[Math.floor(0.9 * estimates.length)];
  return [toNumber(truth), ...estimates.filter((estimate) => !(distance(estimate) > 3 * usual))];
}

export function spread(data: Measured, methods: Contestant[], title: unknown, width: number): TemplateResult {
  const row = Math.max(22, Math.min(68, 272 / methods.length));
  const bottom = TOP + row * methods.length;
  const [left, right] = [LEFT + 12, width - RIGHT];
  const x = makeAxis({}, extent(data), [left, right], 60, 0.08);
  const truth = x(data.truth);

  const drawRow = (method: Contestant, i: number): unknown => {
    const { estimates, error, unavailable } = data.methods[i];
    const middle = TOP + row * (i + 0.5);
    const mark = (estimate: number, run: number): unknown => {
      // A fixed scatter keeps equal estimates apart.
      const [at, up] = [x.clamped(estimate), middle + Math.min(0.55 * row, 26) * (((run * 0.618) % 1) - 0.5)];
      return at === x(estimate)
        ? svg`<circle cx=${at} cy=${up} r="2.6" />`
        : svg`<path d="M${at},${up - 3}v6l${at === left ? -6 : 6},-3Z" />`;
    };
    return svg`<g class=${METHODS[method].tone}>
      <text class="label" x=${LEFT - 4} y=${middle + 4} text-anchor="end">${METHODS[method].label}</text>
      <g fill="currentColor" fill-opacity="0.6">${estimates.map(mark)}</g>
      <text class="note ink" x=${width} y=${middle + 4} text-anchor="end">${svgText(
        error ? formatNumber(error, 2) : unavailable ? "can’t run" : "",
      )}</text>
    </g>`;
  };

  return html`<div class="chart">
    <div class="chart-title">${title}</div>
    <svg width=${width} height=${bottom + 42} viewBox="0 0 ${width} ${bottom + 42}" role="img"
      aria-label="Each method’s estimates over the runs, against the true value">
      ${x.ticks.map(
        ({ at, text }) => svg`<line class="grid" x1=${at} x2=${at} y1=${TOP} y2=${bottom + 3} />
          <text class="tick" x=${at} y=${bottom + 19} text-anchor="middle">${svgText(text)}</text>`,
      )}
      <text class="axis-name" x=${(left + right) / 2} y=${bottom + 37} text-anchor="middle">Estimate</text>
      <text class="axis-name" x=${width} y=${TOP - 10} text-anchor="end">Error ≈</text>
      ${methods.map(drawRow)}
      ${
        Number.isFinite(truth)
          ? svg`<g class="ink"><line class="rule" x1=${truth} x2=${truth} y1=${TOP - 4} y2=${bottom} />
            <text class="note" x=${Math.min(truth, right - 30)} y=${TOP - 10} text-anchor="middle">${svgText(`truth ${formatQuantity(data.truth, 4)}`)}</text></g>`
          : nothing
      }
    </svg>
  </div>`;
}
