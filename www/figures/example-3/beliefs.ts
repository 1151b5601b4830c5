// The two beliefs, before and after each observation.
import { html, nothing, svg, type TemplateResult } from "lit";
import type { Example3Data, Example3Settings } from "#wasm";
import {
  type Axis,
  formatNumber,
  formatPercent,
  handle,
  makeAxis,
  svgText,
  toNumber,
} from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";

type Example3View = View<Example3Settings, Example3Data>;
type Pair = (number[] | null)[];

export const BELIEFS = [
  { name: "b₁", tone: "teal" },
  { name: "b₂", tone: "purple" },
] as const;

/** A name such as "o3", with its number lowered. */
export const lowered = (name: string): string => name.replace(/\d/, (digit) => "₀₁₂₃₄"[Number(digit)]);

const HEIGHT = 346;
/** The row of the beliefs before, and the span of the rows after. */
const [BEFORE, TOP, BOTTOM] = [48, 122, 302];

/** Two states: each belief is a point on a line, at its chance of state 1. */
function onLine(pair: Pair, x: Axis, y: number, tone: string): unknown {
  const [first, second] = pair.map((belief) => belief && x(belief[0]));
  return svg`<path class="track" d="M${x.range[0]},${y}H${x.range[1]}" />
    ${first === null || second === null ? nothing : svg`<path class="gap ${tone}" d="M${first},${y}H${second}" />`}
    ${[first, second].map((at, i) =>
      at === null
        ? nothing
        : svg`<circle class="dot ${BELIEFS[i].tone}" cx=${at} cy=${y + (i ? 3 : -3)} r="5" />`,
    )}`;
}

/** More states: each belief is a bar for each. */
function asBars(pair: Pair, x: Axis, y: number): unknown {
  const tall = 58;
  return pair.map((belief, i) =>
    belief?.map((chance, state) => {
      const left = x((state + 0.5) / belief.length) + (i ? 1 : -17);
      return svg`<rect class="slot" x=${left} y=${y - tall / 2} width="16" height=${tall} />
        <rect class="bar ${BELIEFS[i].tone}" x=${left} y=${y + tall / 2 - tall * chance} width="16" height=${tall * chance} />`;
    }),
  );
}

function handles({ data, live, set }: Example3View, x: Axis): unknown {
  const chances = live.pair === "dragged" ? [live.first, live.second] : data.beliefs.map(([first]) => first);
  return BELIEFS.map(({ name, tone }, i) => {
    const move = (chance: number): void => {
      const [first, second] = chances.with(i, Number(chance.toFixed(3)));
      set({ pair: "dragged", first, second });
    };
    // One above the line and one below, so that both can be reached when they meet.
    const [at, y] = [x(chances[i]), BEFORE + (i ? 21 : -21)];
    return svg`<path class="whisker ${tone}" d="M${at},${BEFORE}V${y}" />
      ${handle({
        x: at,
        y,
        tone,
        label: `Chance of state 1 in belief ${name}`,
        value: chances[i],
        valueText: formatNumber(chances[i]),
        onDrag: (to) => move(x.invert(to)),
        onKey: (right, up) => move(chances[i] + 0.01 * (right + up)),
      })}
      <text class="label ${tone}" x=${at + 24} y=${y + 4}>${svgText(name)}</text>`;
  });
}

export function beliefRows(view: Example3View, width: number): TemplateResult {
  const { data } = view;
  const states = data.beliefs[0].length;
  const x = makeAxis({ min: 0, max: 1, ticks: [0, 0.5, 1] }, [], [88, width - 56], 80);
  const row = (BOTTOM - TOP) / data.outcomes.length;
  const draw = states === 2 ? onLine : asBars;
  const ticks =
    states === 2
      ? x.ticks
      : data.beliefs[0].map((_, state) => ({
          at: x((state + 0.5) / states),
          text: lowered(`s${state + 1}`),
        }));

  const outcomes = data.outcomes.map(({ observation, probabilities, posteriors, ratio }, place) => {
    const y = TOP + row * (place + 0.5);
    const tone = place === data.worst ? "rose" : "muted";
    return svg`<text class="label" x="0" y=${y + 4}>${svgText(lowered(observation))}</text>
      ${probabilities.map(
        (chance, i) => svg`<text class="note ${BELIEFS[i].tone}" x="68" y=${y + (i ? 12 : -3)}
          text-anchor="end">${formatPercent(toNumber(chance))}</text>`,
      )}
      ${draw(posteriors, x, y, tone)}
      <text class="label ${tone}" x=${width} y=${y + 4} text-anchor="end">${ratio ? `× ${formatNumber(ratio, toNumber(ratio) < 1 ? 2 : 3)}` : "–"}</text>`;
  });

  return html`<div class="chart">
    <div class="chart-title">Two beliefs, and where each observation takes them</div>
    <svg width=${width} height=${HEIGHT} viewBox="0 0 ${width} ${HEIGHT}" role="group"
      aria-label="The two beliefs before, and after each observation">
      <text class="axis-name" x="0" y=${BEFORE + 4}>Before</text>
      ${draw(data.beliefs, x, BEFORE, "muted")}
      ${states === 2 ? handles(view, x) : nothing}
      <text class="axis-name" x="0" y=${TOP - 10}>After seeing, with its chance</text>
      <text class="axis-name" x=${width} y=${TOP - 10} text-anchor="end">Distance</text>
      <path class="grid" d="M0,${TOP - 2}H${width}" />
      ${outcomes}
      ${ticks.map(({ at, text }) => svg`<text class="tick" x=${at} y=${BOTTOM + 21} text-anchor="middle">${svgText(text)}</text>`)}
      <text class="axis-name" x=${x(0.5)} y=${BOTTOM + 39} text-anchor="middle">${states === 2 ? "Chance of state 1" : "Chance of each state"}</text>
    </svg>
  </div>`;
}
