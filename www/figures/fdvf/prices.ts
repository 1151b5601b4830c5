// Each hidden state as a beam, with a bar for each sound standing at that sound's price. It balances at the average price.
import { html, nothing, svg } from "lit";
import type { FdvfData, FdvfSettings, FdvfState } from "#wasm";
import {
  type Axis,
  formatNumber,
  formatPercent,
  handle,
  makeAxis,
  textWidth,
  toNumber,
} from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { bottomAxis } from "../theory-parts.ts";

export type FdvfView = View<Omit<FdvfSettings, "prices"> & { prices: number[] }, FdvfData>;

/** Wide enough for the prices that work with the poorest sensor. */
export const PRICES = { min: -12, max: 18 };
/** The room for the price tags, for a state, and for the bar of a certain sound. */
const [TAGS, ROW, CERTAIN] = [78, 140, 62];
const BEAM = 38 + CERTAIN;

export const tenths = (value: number): string => value.toFixed(1).replace("-", "−");

function beam(state: FdvfState, prices: number[], x: Axis, top: number, width: number): unknown {
  const y = top + BEAM;
  const [average, value] = [x(state.average), x(state.value)];
  // Each label goes on the side away from the other mark.
  const label = (text: string, at: number, side: number, line: number): unknown => {
    const left = Math.max(
      0,
      Math.min(width - textWidth(text), side > 0 ? at + 11 : at - 11 - textWidth(text)),
    );
    return svg`<text class="label halo" x=${left} y=${y + 17 + 15 * line}>${text}</text>`;
  };
  const side = average >= value ? 1 : -1;
  // Near an edge the labels are pushed together, so one drops a line.
  const second = Number(Math.min(average, value) < 115 || Math.max(average, value) > width - 115);
  return svg`<text class="label halo ink" font-size="14.5" x="0" y=${top + 14}>A ${state.name} machine makes these sounds</text>
    <path class="axis" d="M0,${y}H${width}" />
    ${state.sounds.map(
      (often, sound) => svg`<g class="behavior">
        <rect class="bar" x=${x(prices[sound]) - 11} y=${y - CERTAIN * often} width="22" height=${CERTAIN * often} />
        <text class="label halo" x=${x(prices[sound])} y=${y - CERTAIN * often - 5} text-anchor="middle">${formatPercent(often)}</text></g>`,
    )}
    <g class=${state.landed ? "target" : "gap"}>
      <path class="line" d="M${average},${y + 14}H${value}" />
      <path fill="currentColor" d="M${average},${y + 1}l8,14h-16Z" />
      ${label(`average price ${tenths(toNumber(state.average))}`, average, side, 0)}
    </g>
    <g class="ink"><path class="line" d="M${value},${y - 5}v27" />
      ${label(`true value ${tenths(toNumber(state.value))}`, value, -side, second)}</g>`;
}

export function prices({ data, live, set, width }: FdvfView): unknown {
  const x = makeAxis(PRICES, [], [44, width - 44], 60);
  const shown = live.solve ? data.prices : live.prices;
  const bottom = TAGS + 2 * ROW;
  const tag = (sound: string, i: number): unknown => {
    const [at, y] = [x(shown[i]), 20 + 34 * i];
    const move = (price: number): void => {
      const moved = shown.with(i, Math.min(PRICES.max, Math.max(PRICES.min, price)));
      set({ solve: false, prices: moved.map((each) => Number(each.toFixed(1))) });
    };
    return handle({
      x: at,
      y,
      tone: "behavior",
      label: `Price of “${sound}”`,
      value: (shown[i] - PRICES.min) / (PRICES.max - PRICES.min),
      valueText: formatNumber(shown[i]),
      shape: svg`<rect class="knob" x="-43" y="-13" width="86" height="26" rx="13" />
        <text class="label" y="4.5" text-anchor="middle">${sound} ${tenths(shown[i])}</text>`,
      onDrag: (to) => move(x.invert(to)),
      onKey: (right, up) => move(shown[i] + 0.1 * (right + up)),
    });
  };
  /** From a tag down to its two bars, with a break for the labels between them. */
  const thread = (price: number, i: number): string =>
    `M${x(price)},${33 + 34 * i}V${TAGS + BEAM}m0,${ROW - CERTAIN - 18}V${TAGS + ROW + BEAM}`;
  return html`<svg class="drawing" width=${width} height=${bottom + 44} viewBox="0 0 ${width} ${bottom + 44}" role="group"
      aria-label="A price for each sound, and each hidden state’s average price against its true value">
    ${width < 620 ? nothing : svg`<text class="label behavior" font-size="14.5" x="0" y="24">Drag a price for each sound</text>`}
    <path class="rule behavior" opacity="0.5" d=${shown.map(thread).join("")} />
    ${data.states.map((state, i) => beam(state, shown, x, TAGS + ROW * i, width))}
    ${bottomAxis(x, bottom + 2, "Price, and value")}
    ${data.sounds.map(tag)}
  </svg>`;
}
