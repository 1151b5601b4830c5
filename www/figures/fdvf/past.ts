// The largest error in the two states that two older histories, which test only mixtures of them, would let pass.
import { html, svg } from "lit";
import { formatNumber, formatPercent, handle, makeAxis, toNumber } from "../../charts/index.ts";
import { bottomAxis, gridLines } from "../theory-parts.ts";
import type { FdvfView } from "./prices.ts";

const [LEFT, TOP, BOTTOM] = [40, 30, 290];
/** The error that hides between the closest pair of histories. */
const LARGEST = 10;

export function past(view: FdvfView): unknown {
  const { data, live, set } = view;
  const [width, ratio] = [Math.min(view.width, 820), toNumber(data.ratio)];
  const right = width - 14;
  const x = makeAxis(
    { min: 0, max: 1, ticks: [0, 0.25, 0.5, 0.75, 1], format: (share) => formatPercent(share) },
    [],
    [LEFT + 8, right - 8],
    60,
  );
  const y = makeAxis({ min: -LARGEST, max: LARGEST }, [], [BOTTOM, TOP], 50);

  const history = (side: number): unknown => {
    const belief = 0.5 + (side * live.spread) / 2;
    const move = (spread: number): void => set({ spread: Math.round(20 * spread) / 20 });
    return handle({
      x: x(belief),
      y: y(side),
      tone: "history",
      label: `Belief after the ${side > 0 ? "first" : "second"} older history`,
      value: belief,
      valueText: formatPercent(belief),
      onDrag: (to) => move(2 * side * (x.invert(to) - 0.5)),
      onKey: (across, up) => move(live.spread + 0.05 * side * (across + up)),
    });
  };
  const state = (side: number): unknown => {
    const [at, up] = [x((1 + side) / 2), y(side * ratio)];
    return svg`<path class="line" d="M${at},${y(0)}V${up}" /><circle class="dot" cx=${at} cy=${up} r="6" />
      <text class="label halo" x=${at - 4 * side} y=${side > 0 ? Math.min(up, y(3)) - 12 : Math.min(BOTTOM - 30, Math.max(up, y(-3))) + 22}
        text-anchor=${side > 0 ? "end" : "start"}>true error if ${data.states[(1 + side) / 2].name}: ${formatNumber(side * ratio, 2)}</text>`;
  };

  return html`<svg class="drawing" width=${width} height=${BOTTOM + 44} viewBox="0 0 ${width} ${BOTTOM + 44}" role="group"
      aria-label="The error of the prices against the belief. It is small at two older histories, and large in each state.">
    <text class="axis-name" x="0" y="13">Error in the check: price − (reward + discounted next price)</text>
    ${gridLines(y, LEFT, right)}
    <rect class="band muted" x=${LEFT} y=${y(1)} width=${right - LEFT} height=${y(-1) - y(1)} />
    <text class="note muted" x=${right - 18} y=${y(-1) - 2} text-anchor="end">too small to notice</text>
    <g class="gap"><path class="whisker" d="M${x(0)},${y(-ratio)}L${x(1)},${y(ratio)}" />${[-1, 1].map(state)}</g>
    <text class="label halo history" x=${Math.max(x(0.5) - 12, LEFT + 140)} y=${y(1) - 34} text-anchor="end">The log can test only</text>
    <text class="label halo history" x=${Math.max(x(0.5) - 12, LEFT + 140)} y=${y(1) - 18} text-anchor="end">at these two pasts</text>
    ${bottomAxis(x, BOTTOM, `Chance that it is ${data.states[1].name}, given the past`)}
    ${[-1, 1].map(history)}
  </svg>${view.control("spread")}`;
}
