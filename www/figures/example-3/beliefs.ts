// The gap between two beliefs: before, after the observation that parts them most, after the others, and on average.
import { html, nothing, svg } from "lit";
import type { Example3Data, Example3Outcome, Example3Settings } from "#wasm";
import {
  type Datum,
  formatNumber,
  formatPercent,
  handle,
  svgText,
  textWidth,
  toNumber,
} from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { between, clamp01 } from "../marks.ts";

export type Example3View = View<Example3Settings & { under: "first" | "second" }, Example3Data>;

export const BELIEFS = ["b₁", "b₂"];
export const DOTS = ["filled", "hollow"];

/** The index of the belief under which observations are drawn. */
export const drawnUnder = ({ live }: Example3View): number => (live.under === "first" ? 0 : 1);

/** A name such as "o3", with its number lowered. */
export const lowered = (name: string): string => name.replace(/\d/, (digit) => "₀₁₂₃₄"[Number(digit)]);

const limitName = ({ limit }: Example3Data): string => (limit.value === 1 ? "Proposition 1" : "Lemma 1");

/** The heights of the first row, of the leap's, of each other observation's, and of the mean's. */
const [BEFORE, LEAP, OTHER, MEAN] = [128, 96, 50, 74];
const MARGIN = 22;

type Scale = (share: number) => number;

/** The first belief is a filled dot, and the second a hollow one. */
const mark = (belief: number, x: number, y: number): unknown =>
  svg`<circle class="ink ${belief ? "hollow" : "dot"}" cx=${x} cy=${y} r=${belief ? 5 : 6} />`;

const track = (x: Scale, [from, to]: number[], y: number, kind = ""): unknown =>
  svg`<path class="track" d="M${x(0)},${y}H${x(1)}" />
    <rect class="area gap ${kind}" x=${x(Math.min(from, to))} y=${y - 6} width=${Math.abs(x(to) - x(from))} height="12" />`;

const times = (ratio: Datum): string => (ratio ? `gap × ${formatNumber(ratio, 2)}` : "");

const heading = (
  name: string,
  detail: string,
  result: string,
  [width, y]: number[],
  tone = "muted",
): unknown =>
  svg`<text class="label ink" font-size="14.5" x="0" y=${y}>${svgText(name)}<tspan class="muted" fill="currentColor"
      font-weight="400" dx="7">${detail}</tspan></text>
    <text class="label ${tone}" font-size="14.5" x=${width} y=${y} text-anchor="end">${svgText(result)}</text>`;

function handles({ data, live, set }: Example3View, x: Scale, y: number): unknown {
  const shares = live.pair === "dragged" ? [live.first, live.second] : data.beliefs.map(([first]) => first);
  return BELIEFS.map((name, i) => {
    const move = (share: number): void => {
      const [first, second] = shares.with(i, Number(share.toFixed(3)));
      set({ pair: "dragged", first, second });
    };
    // One above the line and one below, so that both can be reached when they meet.
    const [at, up, side] = [x(shares[i]), y + (i ? 22 : -22), shares[i] > 0.5 ? -1 : 1];
    const who = live.pair === "paper" ? ["no doubt", "a faint doubt"][i] : name;
    return svg`<path class="whisker ink" d="M${at},${y}V${up}" />
      ${handle({
        x: at,
        y: up,
        tone: "ink",
        label: `Probability of “${data.states[0]}” in belief ${name}`,
        value: shares[i],
        valueText: formatNumber(shares[i]),
        shape: svg`<circle class="knob ${i ? "" : "filled"}" r="7" />`,
        onDrag: (to) => move((to - x(0)) / (x(1) - x(0))),
        onKey: (right, up) => move(shares[i] + 0.01 * (right + up)),
      })}
      <text class="note ink" x=${at + 24 * side} y=${up + 4} text-anchor=${side > 0 ? "start" : "end"}>${svgText(`${who}: ${formatPercent(shares[i])}`)}</text>`;
  });
}

/** An arrow over the line, along the move of the belief that moved more. */
function leap(x: Scale, before: number[], after: number[], y: number, width: number): unknown {
  const moved = Math.abs(after[0] - before[0]) > Math.abs(after[1] - before[1]) ? 0 : 1;
  const [from, to] = [x(before[moved]), x(after[moved])];
  if (Math.abs(to - from) < 24) return nothing;
  const text = `from ${formatPercent(before[moved])} to ${formatPercent(after[moved])}`;
  const middle = Math.min(width - textWidth(text) / 2, Math.max(textWidth(text) / 2, (from + to) / 2));
  return svg`<g class="gap"><path class="whisker" d="M${from},${y - 9}C${from},${y - 36} ${to - 0.1 * (to - from)},${y - 40} ${to},${y - 10}" />
    <path fill="currentColor" transform="translate(${to},${y - 8}) scale(${Math.sign(to - from)},1)" d="M1,1l-12,-5l8,-8Z" />
    <text class="label" x=${middle} y=${y - 38} text-anchor="middle">${text}</text></g>`;
}

export function beliefRows(view: Example3View): unknown {
  const { data, time } = view;
  const [under, width] = [drawnUnder(view), Math.min(view.width, 820)];
  const onLine = data.beliefs[0].length === 2;
  const x: Scale = (share) => MARGIN + (width - 2 * MARGIN) * share;
  /** Two states put each belief on a line. With more, only their distance is drawn, from the left. */
  const ends = (pair: (number[] | null)[], distance: Datum): number[] => {
    if (!onLine) return [0, toNumber(distance) / 2];
    // A belief that rules the observation out has no position; it counts as being at the far end.
    const [first, second] = pair.map((belief) => belief?.[0]);
    return [first ?? 1 - (second ?? 1), second ?? 1 - (first ?? 1)];
  };
  const before = ends(data.beliefs, data.distance);

  const row = (outcome: Example3Outcome, top: number, isWorst: boolean): unknown => {
    const { observation, probabilities, posteriors, distance, ratio } = outcome;
    const [probability, y] = [toNumber(probabilities[under]), top + (isWorst ? LEAP : OTHER) - 18];
    const name = `After “${lowered(observation)}”`;
    if (probability === 0) return heading(name, "never happens", "", [width, top + 14]);
    const after = ends(posteriors, distance);
    const [now] = between([0, 0], [1, 0], time - (isWorst ? 0 : 1));
    const at = after.map((share, belief) => before[belief] + now * (share - before[belief]));
    const whose = isWorst && width >= 480 ? `, if the ${DOTS[under]} dot is right` : "";
    const often = `${formatPercent(probability)} of the time${whose}${posteriors[1 - under] ? "" : " †"}`;
    return svg`${heading(name, often, times(ratio), [width, top + 14], isWorst ? "gap" : "muted")}
      ${track(x, at, y, isWorst ? "worst" : "")}
      ${isWorst && onLine && posteriors[1 - under] ? leap(x, before, at, y, width) : nothing}
      ${[0, 1].map((belief) => (posteriors[belief] ? mark(belief, x(at[belief]), y) : nothing))}`;
  };
  const worst = data.outcomes[data.worst[under] ?? 0];
  const others = data.outcomes.filter((outcome) => outcome !== worst);
  const mean = BEFORE + LEAP + OTHER * others.length + 8;
  const [limit, height] = [x(toNumber(data.limitDistance) / 2), mean + MEAN];
  const scale = onLine
    ? data.states.toReversed().map((state) => `surely ${state}`)
    : ["the same", "as far apart as can be"];

  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="group"
      aria-label="The gap between two beliefs before, after each observation, and on average">
    ${heading("Two beliefs", onLine ? `that it is ${data.states[0]}` : "over four states", "", [width, 14])}
    ${track(x, before, 60)}
    ${scale.map((text, end) => svg`<text class="tick" x=${end * width} y="114" text-anchor=${end ? "end" : "start"}>${end ? `${text} →` : `← ${text}`}</text>`)}
    ${onLine ? handles(view, x, 60) : before.map((share, belief) => mark(belief, x(share), 60))}
    <g opacity=${clamp01(4 * time)}>${row(worst, BEFORE, true)}</g>
    <g opacity=${clamp01(4 * (time - 1))}>${others.map((outcome, i) => row(outcome, BEFORE + LEAP + OTHER * i, false))}</g>
    <g opacity=${clamp01(2 * (time - 2))}>
      <path class="axis" d="M0,${mean - 6}H${width}" />
      ${heading("On average", "", times(data.expected[under]), [width, mean + 16], "ink")}
      ${track(x, [0, toNumber(data.meanDistance[under]) / 2], mean + 38)}
      <g class="bound"><path class="line" d="M${limit},${mean + 27}v22" />
        <text class="label" x=${Math.min(limit - 6, width - 260)} y=${mean + 65}>${limitName(data)}: the average is at most × ${formatNumber(data.limit)}</text></g>
    </g>
  </svg>`;
}
