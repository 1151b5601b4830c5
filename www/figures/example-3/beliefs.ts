// The two beliefs, before and after each observation. A gap is as thick as its probability, so the mean is an area.
import { html, nothing, svg } from "lit";
import type { Example3Data, Example3Settings } from "#wasm";
import { formatNumber, formatPercent, handle, svgText, toNumber } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";

export type Example3View = View<Example3Settings & { under: "first" | "second" }, Example3Data>;

export const BELIEFS = ["b₁", "b₂"];

/** The index of the belief under which observations are drawn. */
export const drawnUnder = ({ live }: Example3View): number => (live.under === "first" ? 0 : 1);

/** A name such as "o3", with its number lowered. */
export const lowered = (name: string): string => name.replace(/\d/, (digit) => "₀₁₂₃₄"[Number(digit)]);

/** The thickness of a certain outcome, the room around each row, and the room for a heading. */
const [CERTAIN, PADDING, HEADING] = [70, 22, 30];
const [BEFORE, LEFT] = [34, 84];

/** The first belief is a filled dot, and the second a hollow one. */
const mark = (belief: number, x: number, y: number): unknown =>
  svg`<circle class="ink ${belief ? "hollow" : "dot"}" cx=${x} cy=${y} r=${belief ? 4.5 : 5.5} />`;

function handles(
  { data, live, set }: Example3View,
  x: (share: number) => number,
  toShare: (pixel: number) => number,
): unknown {
  const shares = live.pair === "dragged" ? [live.first, live.second] : data.beliefs.map(([first]) => first);
  return BELIEFS.map((name, i) => {
    const move = (share: number): void => {
      const [first, second] = shares.with(i, Number(share.toFixed(3)));
      set({ pair: "dragged", first, second });
    };
    // One above the line and one below, so that both can be reached when they meet.
    const [at, y] = [x(shares[i]), BEFORE + CERTAIN / 2 + (i ? 23 : -23)];
    const side = shares[i] > 0.85 ? -1 : 1;
    return svg`<path class="whisker ink" d="M${at},${BEFORE + CERTAIN / 2}V${y}" />
      ${handle({
        x: at,
        y,
        tone: "ink",
        label: `Probability of state 1 in belief ${name}`,
        value: shares[i],
        valueText: formatNumber(shares[i]),
        shape: svg`<circle class="knob ${i ? "" : "filled"}" r="7" />`,
        onDrag: (to) => move(toShare(to)),
        onKey: (right, up) => move(shares[i] + 0.01 * (right + up)),
      })}
      <text class="label halo ink" x=${at + 30 * side} y=${y + 4} text-anchor="middle">${svgText(name)}</text>`;
  });
}

export function beliefRows(view: Example3View): unknown {
  const { data } = view;
  const [under, width] = [drawnUnder(view), Math.min(view.width, 820)];
  const onLine = data.beliefs[0].length === 2;
  const span = width - LEFT - 66;
  const x = (share: number): number => LEFT + span * share;
  /** Two states put each belief on a line. With more, only their distance is drawn, from the left. */
  const ends = (pair: (number[] | null)[], distance: number): number[] => {
    if (!onLine) return [0, distance / 2];
    // A belief that rules the observation out has no position; it counts as being at the far end.
    const [first, second] = pair.map((belief) => belief?.[0]);
    return [first ?? 1 - (second ?? 1), second ?? 1 - (first ?? 1)];
  };
  const gap = ([from, to]: number[], middle: number, thickness: number, kind = ""): unknown =>
    svg`<rect class="row" x=${x(0)} y=${middle - thickness / 2} width=${span} height=${thickness} />
      <path class="track" d="M${x(0)},${middle}H${x(1)}" />
      <rect class="area gap ${kind}" x=${x(Math.min(from, to))} y=${middle - thickness / 2} width=${span * Math.abs(to - from)} height=${thickness} />`;
  const factor = (ratio: unknown, y: number, tone: string): unknown =>
    svg`<text class="label ${tone}" x=${width} y=${y + 4} text-anchor="end">${ratio}</text>`;
  const times = (ratio: Parameters<typeof toNumber>[0]): string =>
    ratio ? `× ${formatNumber(ratio, toNumber(ratio) < 1 ? 2 : 3)}` : "";
  const heading = (text: string, y: number): unknown =>
    svg`<text class="label ink" x="0" y=${y - 8}>${svgText(text)}</text><path class="grid" d="M0,${y - 2}H${width}" />`;

  // A line shows probabilities, from 0 to 1. Otherwise the width is a distance, which runs to 2.
  const ticks = (width < 480 ? [0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1]).map(
    (share) => svg`<path class="axis" d="M${x(share)},${BEFORE + CERTAIN}v4" />
      <text class="tick" x=${x(share)} y=${BEFORE + CERTAIN + 17} text-anchor="middle">${onLine ? share : 2 * share}</text>`,
  );
  const after = BEFORE + CERTAIN + HEADING + 20;
  let top = after;
  const rows = data.outcomes.map(({ observation, probabilities, posteriors, distance, ratio }, index) => {
    const probability = toNumber(probabilities[under]);
    const middle = top + (PADDING + CERTAIN * probability) / 2;
    top += PADDING + CERTAIN * probability;
    const name = svg`<text class="label" x="0" y=${middle + 4}>${svgText(lowered(observation))}</text>
      <text class="tick" x=${LEFT - 14} y=${middle + 4} text-anchor="end">${formatPercent(probability)}</text>`;
    if (probability === 0)
      return svg`${name}<text class="tick" x=${x(0)} y=${middle + 4}>${svgText(`never seen under ${BELIEFS[under]}`)}</text>`;
    const [at, isWorst] = [ends(posteriors, toNumber(distance)), index === data.worst[under]];
    return svg`${name}${gap(at, middle, Math.max(1, CERTAIN * probability), isWorst ? "worst" : "")}
      ${[0, 1].map((belief) => (posteriors[belief] ? mark(belief, x(at[belief]), middle) : nothing))}
      ${posteriors[1 - under] ? nothing : svg`<text class="tick halo" x=${x(0.5)} y=${middle + (probability < 0.2 ? 19 : 4)} text-anchor="middle">${svgText(`${BELIEFS[1 - under]} rules it out: counts as 2`)}</text>`}
      ${factor(times(ratio), middle, isWorst ? "gap" : "muted")}`;
  });

  const [mean, before] = [top + HEADING + 4, ends(data.beliefs, toNumber(data.distance))];
  const [limit, height] = [x(toNumber(data.limitDistance) / 2), mean + CERTAIN + 8];
  const limitOnLeft = limit > x(0.55);
  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="group"
      aria-label="The gap between two beliefs before, after each observation, and on average">
    ${heading(onLine ? "Two beliefs, by their probability of state 1" : "The distance between two beliefs over four states", BEFORE - 12)}
    <text class="axis-name" x="0" y=${BEFORE + CERTAIN / 2 + 4}>Before</text>
    ${gap(before, BEFORE + CERTAIN / 2, CERTAIN)}
    ${ticks}${factor("gap × 1", BEFORE + CERTAIN / 2, "muted")}
    ${onLine ? svg`<text class="tick" x=${x(1) - 5} y=${BEFORE + CERTAIN / 2 - 6} text-anchor="end">sure of state 1</text>` : nothing}
    ${onLine ? handles(view, x, (pixel) => (pixel - LEFT) / span) : before.map((share, belief) => mark(belief, x(share), BEFORE + CERTAIN / 2))}
    ${heading("After each observation (thicker is likelier)", after)}
    ${rows}
    ${heading("On average: the same area, in one block", mean)}
    <text class="axis-name" x="0" y=${mean + 4 + CERTAIN / 2 + 4}>Mean</text>
    ${gap([0, toNumber(data.meanDistance[under]) / 2], mean + 4 + CERTAIN / 2, CERTAIN)}
    <g class="bound"><rect class="rule" x=${x(0)} y=${mean + 4} width=${limit - x(0)} height=${CERTAIN} />
      <text class="label halo" x=${limit + (limitOnLeft ? -7 : 7)} y=${mean + 22} text-anchor=${limitOnLeft ? "end" : "start"}>${limitName(data)}: at most × ${formatNumber(data.limit)}</text></g>
    ${factor(times(data.expected[under]), mean + 4 + CERTAIN / 2, "ink")}
  </svg>`;
}

export const limitName = ({ limit }: Example3Data): string =>
  limit.value === 1 ? "Proposition 1" : "Lemma 1";
