// The same histories as points of belief space, under their cover.
import { html, nothing, svg } from "lit";
import type { HistoriesData } from "#wasm";
import { pointerPosition } from "../../charts/index.ts";
import { dots, nearest, type Place } from "./marks.ts";

const MARGIN = 26;
const HEIGHT_OF_TRIANGLE = Math.sqrt(3) / 2;

/** How one kind of belief space is drawn. */
type Frame = {
  height: number;
  /** `step` spreads the beliefs of a line into rows. */
  at(place: Place, step?: number): Place;
  ball(center: Place): string;
  outline: string;
  labels: unknown;
};

const label = (text: string, x: number, y: number, anchor: string): unknown =>
  svg`<text class="tick" x=${x} y=${y} text-anchor=${anchor}>${text.length > 28 ? `${text.slice(0, 27)}…` : text}</text>`;

const sure = (state: string): string => `sure of ${state}`;

/** An L1 ball on the three-state simplex is a regular hexagon, whose corners lie ε/2 of a side from its centre. */
function simplex({ corners }: HistoriesData, width: number, epsilon: number): Frame {
  const side = width - 8;
  const foot = MARGIN + side * HEIGHT_OF_TRIANGLE;
  const at = ([x, y]: Place): Place => [4 + side * x, foot - side * y];
  const corner = ([x, y]: Place, turn: number): Place =>
    at([
      x + (epsilon / 2) * Math.cos((turn * Math.PI) / 3),
      y + (epsilon / 2) * Math.sin((turn * Math.PI) / 3),
    ]);
  return {
    height: foot + MARGIN,
    at,
    ball: (center) =>
      `M${[0, 1, 2, 3, 4, 5].map((turn) => corner(center, turn).map((v) => v.toFixed(1))).join("L")}Z`,
    outline: `M${at([0, 0])}L${at([1, 0])}L${at([0.5, HEIGHT_OF_TRIANGLE])}Z`,
    labels: [
      label(sure(corners[0]), 4, foot + 18, "start"),
      label(sure(corners[1]), width - 4, foot + 18, "end"),
      label(sure(corners[2]), width / 2, MARGIN - 9, "middle"),
    ],
  };
}

function line({ corners, tree }: HistoriesData, width: number, epsilon: number): Frame {
  const last = tree.step[tree.step.length - 1];
  const [left, side, top, foot] = [48, width - 52, MARGIN, Math.round(width * 0.8)];
  const row = (step: number): number => top + ((foot - top) * (step - 0.5)) / last;
  return {
    height: foot + MARGIN,
    at: ([x], step = last + 0.5) => [left + side * x, row(step)],
    ball: ([x]) => `M${left + side * (x - epsilon / 2)},${top}h${side * epsilon}V${foot}h${-side * epsilon}Z`,
    outline: `M${left},${top}h${side}V${foot}H${left}Z`,
    labels: [
      label(sure(corners[0]), left, foot + 18, "start"),
      corners.length > 1 ? label(sure(corners[1]), left + side, foot + 18, "end") : nothing,
      [...new Set([1, last])].map((step) => label(`step ${step}`, left - 6, row(step) + 4, "end")),
    ],
  };
}

/** A ball has no shape of its own in a projection, so only its centre is ringed. */
function projection({ tree, bins }: HistoriesData, width: number): Frame {
  const places = [...tree.place, ...bins.map(({ place }) => place)];
  const foot = Math.round(width * 0.88);
  const scale = (axis: number, from: number, to: number): ((value: number) => number) => {
    const low = places.reduce((least, place) => Math.min(least, place[axis]), Infinity);
    const high = places.reduce((most, place) => Math.max(most, place[axis]), -Infinity);
    return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
  };
  const [across, up] = [scale(0, 18, width - 18), scale(1, foot - 14, 18)];
  const at = ([x, y]: Place): Place => [across(x), up(y)];
  return {
    height: foot + MARGIN,
    at,
    ball: (center) => `M${at(center).map((v) => v.toFixed(1))}m-7,0a7,7 0 1 0 14,0a7,7 0 1 0 -14,0`,
    outline: `M4,4H${width - 4}V${foot}H4Z`,
    labels: svg`<text class="tick" x=${width / 2} y=${foot + 18} text-anchor="middle">the two principal components; rings mark centres</text>`,
  };
}

export function beliefSpace(
  data: HistoriesData,
  width: number,
  epsilon: number,
  bin: number,
  point: (bin: number) => void,
): unknown {
  const { tree, bins } = data;
  const { height, at, ball, outline, labels } = { simplex, line, projection }[data.space](
    data,
    width,
    epsilon,
  );
  const places = tree.place.map((place, i) => at(place, tree.step[i]));
  const centers = bins.map(({ place }) => at(place));
  const pick = (event: PointerEvent): void => point(tree.bin[nearest(places, pointerPosition(event))]);
  const dot = places.length > 1500 ? 2 : places.length > 200 ? 2.8 : 5;
  return html`<svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="The beliefs that those histories lead to, and the balls that cover them">
    <clipPath id="space"><path d=${outline} /></clipPath>
    <g clip-path="url(#space)">
      <path class="abstract balls" d=${bins.map(({ place }) => ball(place)).join("")} />
      <path class="abstract balls lit" d=${ball(bins[bin].place)} />
    </g>
    <path class="axis" d=${outline} />
    <g class="history points" stroke-width=${dot}>${dots(places)}</g>
    <g class="abstract points" stroke-width=${dot + 1.5}>${dots(places.filter((_, i) => tree.bin[i] === bin))}</g>
    ${data.space === "line" ? svg`<g class="abstract points" stroke-width="5">${dots(centers)}</g>` : nothing}
    ${labels}
    <rect class="sensor" width=${width} height=${height} @pointermove=${pick} @pointerdown=${pick} />
  </svg>`;
}
