// Two tapes of observations that share their last T, over the beliefs and the choices that each leads to.
import { html, nothing, svg } from "lit";
import type { Example2Tapes, Quantity } from "#wasm";
import { formatQuantity, handle, pressable } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { type Position, xy } from "../marks.ts";

export const TAPE_LENGTH = 12;

type TapeSettings = { firstTape: number[]; secondTape: number[]; windowLength: number };
type TapeView = Pick<View<TapeSettings, unknown>, "live" | "set">;

/** The first observation is drawn as a flat line, and the second as a jagged one. */
const SYMBOLS = ["M-7,0H7", "M-8,0l2.7,-5l3.5,10l3.6,-10l3.5,10l2.7,-5"];
const DASHES = ["", "dashed"];
const [LEFT, TAPES_TOP, TAPE_ROW, CHARTS_TOP] = [26, 26, 30, 118];

const symbol = (observation: number, x: number, y: number): unknown =>
  svg`<path class="symbol" transform="translate(${x},${y})" d=${SYMBOLS[observation]} />`;

export function tapes(
  data: Example2Tapes,
  { live, set }: TapeView,
  width: number,
  chartHeight: number,
): unknown {
  const cell = (width - LEFT - 2) / TAPE_LENGTH;
  const x = (index: number): number => LEFT + cell * (index + 0.5);
  const shared = TAPE_LENGTH - live.windowLength;
  const [edge, row] = [LEFT + cell * shared, chartHeight + 30];
  const height = CHARTS_TOP + 2 * row + 20;

  const tape = (observations: number[], which: number): unknown => {
    const top = TAPES_TOP + TAPE_ROW * which;
    const flip = (index: number): void => {
      const key = which === 0 || index >= shared ? "firstTape" : "secondTape";
      set({ [key]: live[key].with(index, 1 - live[key][index]) });
    };
    return svg`<path class="line ink ${DASHES[which]}" d="M2,${top + 13}h18" />
      ${observations.map((observation, index) =>
        pressable(
          {
            label: `History ${which + 1}, observation ${index + 1}: ${data.observations[observation]}`,
            group: "tapes",
            onPress: () => flip(index),
          },
          svg`<g class=${index < shared ? "history" : "abstract"}>
            <rect class="slot" x=${x(index) - cell / 2 + 1.5} y=${top} width=${cell - 3} height="26" rx="4" />
            ${symbol(observation, x(index), top + 13)}</g>`,
        ),
      )}`;
  };

  const chart = (index: number, name: string, tone: string, lines: number[][], gaps: Quantity[]): unknown => {
    const top = CHARTS_TOP + row * index + 22;
    const [first, second] = lines.map((line) =>
      line.map((share, step): Position => [x(step), top + chartHeight * (1 - share)]),
    );
    const path = (stops: Position[]): string => `M${stops.map(xy).join("L")}`;
    return svg`<text class="label halo ${tone}" x=${LEFT} y=${top - 7}>${name}</text>
      <text class="label halo gap" x=${width - 6} y=${top - 7} text-anchor="end">gap ${formatQuantity(gaps.at(-1), 2)}</text>
      <path class="grid" d="M${LEFT},${top}H${width - 2}M${LEFT},${top + chartHeight}H${width - 2}" />
      ${[1, 0].map((tick) => svg`<text class="tick" x=${LEFT - 7} y=${top + chartHeight * (1 - tick) + 4} text-anchor="end">${tick}</text>`)}
      <path class="band gap" d="${path([...first, ...second.toReversed()])}Z" />
      ${[first, second].map((stops, which) => svg`<path class="line ${tone} ${DASHES[which]}" d="${path(stops)}h0" />`)}`;
  };

  const [first, second] = data.tapes;
  const resize = (windowLength: number): void => set({ windowLength });
  const bracket = `same last T = ${live.windowLength}`;
  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="group"
      aria-label="Two histories that share their last observations, and the belief and the policy along each">
    <rect class="abstract window" x=${edge} y=${TAPES_TOP - 5} width=${width - edge - 1} height=${height - TAPES_TOP - 18} rx="6" />
    <text class="label abstract" x=${width - 2} y="13" text-anchor="end">${bracket}</text>
    ${shared > 2 ? svg`<text class="label history" x=${LEFT} y="13">two different pasts</text>` : nothing}
    ${tape(first.observations, 0)}${tape(second.observations, 1)}
    ${chart(0, `Belief: probability of “${data.state}”`, "ink", [first.belief, second.belief], data.beliefGaps)}
    ${chart(1, `Policy: probability of “${data.action}”`, "target", [first.policy, second.policy], data.policyGaps)}
    <g class="muted">${data.observations.map(
      (name, i) =>
        svg`${symbol(i, LEFT + 8 + 84 * i, height - 9)}<text class="tick" x=${LEFT + 22 + 84 * i} y=${height - 5}>${name}</text>`,
    )}</g>
    <text class="tick" x=${width - 2} y=${height - 5} text-anchor="end">time →</text>
    ${handle({
      x: edge,
      y: CHARTS_TOP - 14,
      tone: "abstract",
      label: "Start of the shared window",
      value: shared / TAPE_LENGTH,
      valueText: bracket,
      shape: svg`<rect class="knob" x="-5" y="-12" width="10" height="24" rx="5" />`,
      onDrag: (to) => resize(Math.round(TAPE_LENGTH - (to - LEFT) / cell)),
      onKey: (right, up) => resize(live.windowLength + up - right),
    })}
  </svg>`;
}
