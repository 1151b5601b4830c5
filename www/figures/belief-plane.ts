// Belief space on the page: a line for two states, a triangle for three, and a projection for more.
import { nothing, svg } from "lit";
import type { BeliefPlane } from "#wasm";
import { shorten } from "../charts/text.ts";
import { type Position, rectangle, xy } from "./marks.ts";

/** The room for the corners' names, above and below. */
const MARGIN = 22;
const TRIANGLE_HEIGHT = Math.sqrt(3) / 2;

export type Box = {
  left: number;
  top: number;
  width: number;
  /** A line is drawn as this many rows, one for each step, so that its beliefs don't hide each other. */
  rows?: number;
};

export type Plane = {
  /** The pixel of a position from the core. `row` counts from 0, and is the middle unless given. */
  at(position: Position, row?: number): Position;
  /** The outline of an L1 ball. */
  ball(center: Position, radius: number): string;
  /** Whether a position is drawn inside that outline. A projection can't tell. */
  holds?(center: Position, radius: number, position: Position): boolean;
  /** The pixels from a ball's centre to its right-hand corner, for each unit of radius. A projection has no such scale. */
  scale?: number;
  /** The space's corners, clockwise on the screen. */
  corners: Position[];
  labels: unknown;
};

/** What a ball looks like on each kind of plane. */
export const BALL_SHAPES: Record<BeliefPlane["kind"], string> = {
  simplex: "hexagon",
  line: "band",
  projection: "ring",
};

/** Every kind takes the same room, so that changing the model moves nothing else. */
export const planeHeight = (width: number): number => Math.round(width * TRIANGLE_HEIGHT) + 2 * MARGIN;

const label = (text: string, x: number, y: number, anchor: string, room: number): unknown =>
  svg`<text class="tick" x=${x} y=${y} text-anchor=${anchor}>${shorten(text, room)}</text>`;

const surely = (state: string): string => `surely ${state}`;

/** An L1 ball on the three-state simplex is a regular hexagon, whose corners lie ε/2 of a side from its centre. */
function simplex({ corners }: BeliefPlane, { left, top, width }: Box): Plane {
  const foot = top + planeHeight(width) - MARGIN;
  const at = ([x, y]: Position): Position => [left + width * x, foot - width * y];
  const corner = ([x, y]: Position, reach: number, turn: number): string =>
    xy(at([x + reach * Math.cos((turn * Math.PI) / 3), y + reach * Math.sin((turn * Math.PI) / 3)]));
  return {
    at,
    ball: (center, radius) =>
      `M${[0, 1, 2, 3, 4, 5].map((turn) => corner(center, radius / 2, turn)).join("L")}Z`,
    holds: ([x0, y0], radius, [x, y]) => {
      const up = Math.abs(y - y0) / TRIANGLE_HEIGHT;
      return Math.max(up, Math.abs(x - x0) + up / 2) <= radius / 2;
    },
    scale: width / 2,
    corners: [at([0, 0]), at([0.5, TRIANGLE_HEIGHT]), at([1, 0])],
    labels: [
      label(surely(corners[0]), left, foot + 17, "start", width / 2),
      label(surely(corners[1]), left + width, foot + 17, "end", width / 2),
      label(surely(corners[2]), left + width / 2, top + MARGIN - 7, "middle", width / 2),
    ],
  };
}

function line({ corners }: BeliefPlane, { left, top, width, rows = 1 }: Box): Plane {
  const [head, foot] = [top + MARGIN, top + planeHeight(width) - MARGIN];
  return {
    at: ([x], row = (rows - 1) / 2) => [left + width * x, head + ((foot - head) * (row + 0.5)) / rows],
    ball: ([x], radius) =>
      `M${left + width * (x - radius / 2)},${head}h${width * radius}V${foot}h${-width * radius}Z`,
    holds: ([x0], radius, [x]) => Math.abs(x - x0) <= radius / 2,
    scale: width / 2,
    corners: rectangle([left, head], [left + width, foot]),
    labels: [
      label(surely(corners[0]), left, foot + 17, "start", width / 2),
      corners.length > 1 ? label(surely(corners[1]), left + width, foot + 17, "end", width / 2) : nothing,
      rows > 1 ? label("later steps are lower", left + width, head - 7, "end", width) : nothing,
    ],
  };
}

/** A ball has no shape of its own in a projection, so only its centre is ringed. */
function projection({ extent }: BeliefPlane, { left, top, width }: Box): Plane {
  const [head, foot] = [top + MARGIN, top + planeHeight(width) - MARGIN];
  const scaled = (value: number, [low, high]: number[], from: number, to: number): number =>
    from + (to - from) * (high - low > 1e-3 ? (value - low) / (high - low) : 0.5);
  const at = ([x, y]: Position): Position => [
    scaled(x, extent[0], left + 14, left + width - 14),
    scaled(y, extent[1], foot - 14, head + 14),
  ];
  return {
    at,
    ball: (center) => `M${xy(at(center))}m-7,0a7,7 0 1 0 14,0a7,7 0 1 0 -14,0`,
    corners: rectangle([left, head], [left + width, foot]),
    labels: label(
      "two principal components; rings are centres",
      left + width / 2,
      foot + 17,
      "middle",
      width + 40,
    ),
  };
}

export const beliefPlane = (plane: BeliefPlane, box: Box): Plane =>
  ({ simplex, line, projection })[plane.kind](plane, box);

/** The space's edge and corners, over balls that are cut off at that edge. `id` is unique in the figure. */
export function withBalls({ corners, labels }: Plane, id: string, balls: unknown): unknown {
  const outline = `M${corners.map(xy).join("L")}Z`;
  return svg`<clipPath id=${id}><path d=${outline} /></clipPath>
    <g class="abstract" clip-path="url(#${id})">${balls}</g>
    <path class="axis" d=${outline} />${labels}`;
}
