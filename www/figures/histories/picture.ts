// The tree of histories beside belief space. As it plays, each step's histories fly to their beliefs.
import { html, nothing, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import type { BeliefPlane, HistoriesData, HistoriesSettings } from "#wasm";
import { count, formatNumber, handle, pointerPosition, svgText, toNumber } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { BALL_SHAPES, type Box, beliefPlane, type Plane, planeHeight, withBalls } from "../belief-plane.ts";
import { batched, between, clamp01, dots, nearest, type Position } from "../marks.ts";
import { type FanShape, fan } from "./fan.ts";

export type HistoriesView = View<HistoriesSettings, HistoriesData>;

/** Below this width the tree stands above belief space, as half a fan, so that a phone's screen holds both. */
const SIDE_BY_SIDE = 620;
/** The shares of a step in which its branches appear, and by which its last history has left. */
const [GROWN, ALL_LEFT] = [0.2, 0.5];
/** More marks than this run together. */
const CROWDED = 200;

type Layout = {
  height: number;
  tree: FanShape;
  space: Box;
  /** Where each half's count goes, and what is written under it. */
  headings: { at: Position; anchor: string; notes: string[] }[];
};

function layOut(width: number, rows: number, kind: BeliefPlane["kind"], held: string): Layout {
  const [isTriangle, shape] = [kind === "simplex", BALL_SHAPES[kind]];
  if (width < SIDE_BY_SIDE) {
    // A triangle leaves room beside its tip for the count.
    const [side, top] = [Math.min(width - 70, 290), isTriangle ? 136 : 170];
    return {
      height: top + planeHeight(side),
      tree: { center: [width / 2, 30], radii: [Math.min(width / 2 - 4, 200), 96], turns: [0.24, -0.24] },
      space: { left: isTriangle ? width / 2 - side / 2 + 28 : (width - side) / 2, top, width: side, rows },
      headings: [
        { at: [0, 18], anchor: "start", notes: [] },
        {
          at: [0, isTriangle ? 182 : 154],
          anchor: "start",
          notes: isTriangle ? ["(the hexagons) hold", held] : [],
        },
      ],
    };
  }
  const side = Math.min(width / 2 - 40, 400);
  const [top, radius] = [50, planeHeight(side) / 2 - 8];
  const middles = [0.25 * width + 10, 0.75 * width - 10];
  return {
    height: top + planeHeight(side),
    tree: { center: [middles[0], top + radius + 8], radii: [radius, radius], turns: [0.025, 0.975] },
    space: { left: middles[1] - side / 2, top, width: side, rows },
    headings: [
      { at: [middles[0], 18], anchor: "middle", notes: ["each branch is what was seen and done"] },
      {
        at: [middles[1], 18],
        anchor: "middle",
        notes: [`(the ${shape}s) hold ${held} about the hidden state`],
      },
    ],
  };
}

export const chosenBall = ({ data, pointed }: HistoriesView): number =>
  typeof pointed === "number" && pointed < data.bins.length ? pointed : 0;

/** The first ball's centre is the same at every radius, so its corner can be dragged. */
function radiusHandle({ data, live, set }: HistoriesView, plane: Plane): unknown {
  const { scale } = plane;
  if (!scale) return nothing;
  const center = data.bins[0].position;
  const [[x, y], side] = [plane.at(center), center[0] > 0.5 ? -1 : 1];
  const resize = (radius: number): void => set({ epsilon: Number(radius.toFixed(2)) });
  const edge = x + side * scale * live.epsilon;
  return svg`<path class="abstract whisker" d="M${x},${y}H${edge}" />
    <text class="label halo abstract" x=${edge + 17 * side} y=${y + 5} font-size="16" text-anchor="middle">ε</text>
    ${handle({
      x: edge,
      y,
      tone: "abstract",
      label: "Radius of the balls",
      value: live.epsilon,
      valueText: formatNumber(live.epsilon),
      onDrag: (to) => resize((side * (to - x)) / scale),
      onKey: (right, up) => resize(live.epsilon + 0.01 * (right + up)),
    })}`;
}

export function picture(view: HistoriesView): unknown {
  const { data, settings, live, inputs, width, time, partial, point } = view;
  const { tree, bins } = data;
  const held = data.balls.at(-1)?.basis === "exact" ? "their beliefs" : "sampled beliefs";
  const { height, space, headings, ...layout } = layOut(width, settings.horizon, data.plane.kind, held);
  const [branches, plane] = [fan(tree, layout.tree), beliefPlane(data.plane, space)];
  const beliefs = tree.position.map((position, i) => plane.at(position, tree.step[i] - 1));

  const [landed, phase] = [Math.floor(time), time % 1];
  const [all, atRest] = [[...tree.step.keys()], time >= settings.horizon];
  const upTo = (step: number): number[] => all.filter((i) => tree.step[i] <= step);
  const flying = phase > 0 ? all.filter((i) => tree.step[i] === landed + 1) : [];
  const counted = Math.max(1, Math.floor(time + ALL_LEFT));
  const ballsBy = (step: number): number => (step < 1 ? 0 : toNumber(data.balls[step - 1]));
  const outlines = (from: number, to: number): unknown =>
    batched(bins.slice(from, to).map(({ position }) => plane.ball(position, settings.epsilon)));
  const dotSize = (total: number): number => (total > 500 ? 2 : total > CROWDED ? 3 : 5.5);
  const points = (classes: string, size: number, positions: Position[]): unknown =>
    svg`<g class="points ${classes} ${size < 2.5 ? "fine" : ""}" stroke-width=${size}>${dots(positions)}</g>`;

  // While a slider moves, only half of a crowd of beliefs is drawn.
  const drawn = partial ? all.filter((i) => i < CROWDED || i % 2 === 0) : all;
  // Each step keeps the weight of line that it was drawn with, so that the first branches stay bold.
  const settled = (): unknown =>
    Array.from({ length: landed }, (_, step) => {
      const own = all.filter((i) => tree.step[i] === step + 1);
      const lines = own.map(branches.branch);
      if (own.length > CROWDED)
        return svg`<g class="history branches"><g stroke-width="0.5">${batched(lines)}</g><path stroke-width="1.5" d=${branches.ring(step + 1)} /></g>`;
      const ends = own.map((i) => branches.positions[i]);
      return svg`<g class="history branches" stroke-width="1.1">${batched(lines)}</g>${points("history", own.length > 30 ? 2.5 : 4.5, ends)}`;
    });
  const landedBeliefs = (): unknown => {
    const size = dotSize(upTo(landed).length);
    const shown = drawn.filter((i) => tree.step[i] <= landed).map((i) => beliefs[i]);
    return svg`<g stroke-opacity="0.7">${points("history", size, shown)}</g>`;
  };
  const flight = (i: number): Position =>
    between(
      branches.positions[i],
      beliefs[i],
      (phase - GROWN - (ALL_LEFT - GROWN) * tree.across[i]) / (1 - ALL_LEFT),
    );

  const ball = chosenBall(view);
  // Balls overlap, so one holds more than the beliefs that are nearest to its centre.
  const isInside = (i: number): boolean =>
    plane.holds?.(bins[ball].position, live.epsilon, tree.position[i]) ?? tree.bin[i] === ball;
  const members = atRest ? drawn.filter(isInside) : [];
  const leaves = members.filter((i) => tree.step[i] === settings.horizon);
  const pick = (event: PointerEvent): void => {
    const index = nearest([...branches.positions, ...beliefs], pointerPosition(event));
    point(tree.bin[index % all.length]);
  };
  const counts = [
    count(data.histories[counted - 1], "history", "histories"),
    count(ballsBy(counted), "ball"),
  ];

  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="group"
      aria-label="The tree of histories, and the balls that cover their beliefs">
    ${withBalls(
      plane,
      "space",
      svg`<g class="balls">${guard([data, width, landed], () => outlines(0, ballsBy(landed)))}</g>
        <g class="balls" opacity=${clamp01(4 * phase - 3)}>${phase > 0 ? outlines(ballsBy(landed), ballsBy(landed + 1)) : nothing}</g>
        ${atRest ? svg`<path class="balls lit" d=${plane.ball(bins[ball].position, live.epsilon)} />` : nothing}`,
    )}
    ${guard([inputs.model, settings.model, settings.horizon, settings.seed, width, landed], settled)}
    ${guard([data, width, landed], landedBeliefs)}
    <g class="history branches" opacity=${clamp01(phase / GROWN)} stroke-width=${flying.length > CROWDED ? 0.5 : 1.1}>
      ${guard([data, width, landed, phase > 0], () => batched(flying.map(branches.branch)))}
    </g>
    <g opacity=${clamp01(phase / GROWN)}>${points("history", dotSize(flying.length), flying.map(flight))}</g>
    ${points(
      "abstract chosen",
      leaves.length > 30 ? 4 : 6,
      leaves.map((i) => branches.positions[i]),
    )}
    ${points(
      "abstract",
      dotSize(all.length),
      members.map((i) => beliefs[i]),
    )}
    ${headings.map(
      ({ at: [x, y], anchor, notes }, i) => svg`
        <text class="headline ${i ? "abstract" : "history"}" x=${x} y=${y} text-anchor=${anchor}>${svgText(counts[i])}</text>
        ${notes.map((note, line) => svg`<text class="axis-name" x=${x} y=${y + 19 + 16 * line} text-anchor=${anchor}>${note}</text>`)}`,
    )}
    <rect class="sensor" width=${width} height=${height} @pointermove=${pick} @click=${pick} />
    ${radiusHandle(view, plane)}
  </svg>`;
}
