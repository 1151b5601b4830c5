// Each log's estimate as a dot, method by method, against the true value.
import { html, nothing, svg, type TemplateResult } from "lit";
import type { Measured, Method, Needs } from "#wasm";
import { count, formatQuantity, makeAxis, svgText, textWidth, toNumber } from "../../charts/index.ts";
import { bottomAxis } from "../theory-parts.ts";
import { METHODS } from "./methods.ts";

const [TOP, MARGIN] = [24, 12];

const NEEDS: Record<Needs, string> = {
  log: "needs only the log",
  model: "needs the model",
  resets: "needs the model, and each step played twice",
};

/** The axis leaves out estimates far beyond nine tenths of the others, which are drawn as arrows at its ends. */
function extent({ methods, truth }: Measured): number[] {
  const estimates = methods.flatMap((method) => method.estimates);
  const distance = (estimate: number): number => Math.abs(estimate - toNumber(truth));
  const usual = estimates.map(distance).sort((a, b) => a - b)[Math.floor(0.9 * estimates.length)];
  return [toNumber(truth), ...estimates.filter((estimate) => !(distance(estimate) > 3 * usual))];
}

export function dots(data: Measured, methods: Method[], width: number): TemplateResult {
  const roomy = methods.length <= 4;
  const titles = methods.map((method) => {
    const { name, label } = METHODS[method];
    return roomy && textWidth(name) + 80 < width ? name : label;
  });
  // On a phone, what a method needs goes on a line of its own.
  const twoLines = titles.some((title, i) => textWidth(title + NEEDS[data.methods[i].needs]) + 110 > width);
  const [head, strip] = [twoLines ? 36 : 22, roomy ? 50 : 20];
  const bottom = TOP + (head + strip) * methods.length;
  const [left, right] = [MARGIN, width - MARGIN];
  const x = makeAxis({}, extent(data), [left, right], 70, 0.08);
  const truth = x(data.truth);

  const drawRow = (method: Method, i: number): unknown => {
    const { estimates, error, unavailable, needs } = data.methods[i];
    const top = TOP + (head + strip) * i;
    const middle = top + head + strip / 2;
    const mark = (estimate: number, run: number): unknown => {
      // A fixed scatter keeps equal estimates apart.
      const [at, up] = [x.clamped(estimate), middle + 0.62 * strip * (((run * 0.618) % 1) - 0.5)];
      return at === x(estimate)
        ? svg`<circle class="run" cx=${at} cy=${up} r=${roomy ? 4 : 2.8} />`
        : svg`<path class="run" d="M${at},${up - 4}v8l${at === left ? -8 : 8},-4Z" />`;
    };
    const result = error ? `error ${formatQuantity(error, 2)}` : unavailable ? "can’t run" : "";
    return svg`<g class=${METHODS[method].tone}>
      <rect x="0" y=${top + head} width=${width} height=${strip} rx="5" fill="currentColor" fill-opacity="0.06" />
      <text class="label halo" x="0" y=${top + 16}>${titles[i]}<tspan class="muted" fill="currentColor" font-weight="400"
        x=${twoLines ? 0 : nothing} dx=${twoLines ? 0 : 8} dy=${twoLines ? 15 : 0}>${NEEDS[needs]}</tspan></text>
      <text class="label halo gap" x=${width} y=${top + 16} text-anchor="end">${svgText(result)}</text>
      <g fill="currentColor" fill-opacity="0.65">${estimates.map(mark)}</g>
    </g>`;
  };
  const truthText = `true value ${data.truth?.basis === "exact" ? "= " : ""}${formatQuantity(data.truth, 4)}`;
  const truthAt = Math.min(width - textWidth(truthText) / 2, Math.max(textWidth(truthText) / 2, truth));
  // The line breaks at each method's name, so that it crosses no text.
  const line = methods
    .map((_, i) => `M${truth},${TOP + (head + strip) * i + head - 2}v${strip + 4}`)
    .join("");

  return html`<div class="chart">
    <svg width=${width} height=${bottom + 46} viewBox="0 0 ${width} ${bottom + 46}" role="img"
      aria-label="Each method’s estimates, one for each log, against the true value">
      ${bottomAxis(x, bottom + 4, `Estimated value over ${count(data.horizon, "step")}, one dot for each log`)}
      ${methods.map(drawRow)}
      ${
        Number.isFinite(truth)
          ? svg`<g class="ink"><path class="whisker" d="M${truth},${TOP - 6}v6${line}" />
            <text class="label" x=${truthAt} y=${TOP - 11} text-anchor="middle">${svgText(truthText)}</text></g>`
          : nothing
      }
    </svg>
  </div>`;
}
