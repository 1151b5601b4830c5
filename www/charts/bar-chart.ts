// Named values in rows: bars, or dots with intervals.
import { html, nothing, svg, type TemplateResult } from "lit";
import { type AxisSpec, makeAxis } from "./axis.ts";
import { type Datum, formatQuantity, toNumber } from "./format.ts";
import { svgText, type Tone, textWidth } from "./text.ts";

export type Bar = { label: string; value: Datum; tone: Tone; low?: Datum; high?: Datum; text?: string };

export type BarChart = {
  width: number;
  title?: unknown;
  description: string;
  axis: AxisSpec;
  bars: Bar[];
  /** Dots suit estimates with intervals, where zero means nothing. */
  mark?: "bars" | "dots";
  rules?: { value: Datum; label: string; tone?: Tone }[];
};

export function barChart(spec: BarChart): TemplateResult {
  const { width, bars, mark = "bars", rules = [] } = spec;
  const texts = bars.map(
    ({ text, value }) => text ?? spec.axis.format?.(toNumber(value)) ?? formatQuantity(value),
  );
  const labelWidth = 12 + Math.max(0, ...bars.map(({ label }) => textWidth(label)));
  // Long names go above their bars.
  const stacked = labelWidth > width * 0.38;
  const row = stacked ? 40 : 26;
  const top = rules.length > 0 ? 20 : 4;
  const bottom = top + row * bars.length;
  const height = bottom + (spec.axis.label ? 42 : 24);
  const left = stacked ? 10 : labelWidth;
  const right = width - Math.max(56, 14 + Math.max(0, ...texts.map(textWidth)));
  const origin = mark === "bars" ? [spec.axis.scale === "log" ? 1 : 0] : [];
  const data = [
    ...bars.flatMap(({ value, low, high }) => [value, low, high]),
    ...rules.map(({ value }) => value),
    ...origin,
  ];
  const x = makeAxis(spec.axis, data, [left, right], 80, mark === "dots" ? 0.05 : 0);

  const drawBar = ({ label, value, tone, low, high }: Bar, i: number): unknown => {
    const middle = top + row * (i + 1) - 13;
    const at = x.clamped(value);
    const shape =
      mark === "bars"
        ? svg`<path class="bar" d="M${x.clamped(0)},${middle - 7}H${at}v14H${x.clamped(0)}Z" />`
        : svg`<circle class="dot" cx=${at} cy=${middle} r="4.5" />`;
    const [from, to] = [x.clamped(low), x.clamped(high)];
    return svg`<g class=${tone}>
      <text class="note halo ink" x=${stacked ? left : left - 10} y=${middle + (stacked ? -12 : 4)}
        text-anchor=${stacked ? "start" : "end"}>${svgText(label)}</text>
      ${Number.isNaN(from + to) ? nothing : svg`<path class="whisker" d="M${from},${middle}H${to}" />`}
      ${Number.isNaN(at) ? nothing : shape}
      <text class="label" x=${width} y=${middle + 4} text-anchor="end">${svgText(texts[i])}</text>
    </g>`;
  };

  return html`<div class="chart">
    ${spec.title ? html`<div class="chart-title">${spec.title}</div>` : nothing}
    <svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img" aria-label=${spec.description}>
      ${x.ticks.map(
        ({ at, text }) => svg`<line class="grid" x1=${at} x2=${at} y1=${top} y2=${bottom + 3} />
          <text class="tick" x=${at} y=${bottom + 19} text-anchor="middle">${svgText(text)}</text>`,
      )}
      <text class="axis-name" x=${(left + right) / 2} y=${bottom + 37} text-anchor="middle">${spec.axis.label}</text>
      ${bars.map(drawBar)}
      ${rules.map(({ value, label, tone = "ink" }) => {
        const at = x.clamped(value);
        return Number.isNaN(at)
          ? nothing
          : svg`<g class=${tone}><line class="rule" x1=${at} x2=${at} y1=${top - 2} y2=${bottom} />
            <text class="note" x=${Math.max(at, textWidth(label) / 2)} y=${top - 7} text-anchor="middle">${svgText(label)}</text></g>`;
      })}
    </svg>
  </div>`;
}
