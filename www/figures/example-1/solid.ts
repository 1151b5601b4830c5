// Beliefs over four states as points in a tetrahedron, under the balls that cover them.
import { html, nothing, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Example1Cover, Example1Picture } from "#wasm";
import { shorten } from "../../charts/text.ts";
import { batched, dots, type Position, xy } from "../marks.ts";

type Point3 = [number, number, number];

/** The camera looks down by this angle, in radians. */
const TILT = 0.3;

/** A point as the camera sees it: across, down and nearer. */
function seen([x, y, z]: Point3, degrees: number): Point3 {
  const turn = (degrees * Math.PI) / 180;
  const depth = x * Math.sin(turn) + z * Math.cos(turn);
  return [
    x * Math.cos(turn) - z * Math.sin(turn),
    depth * Math.sin(TILT) - y * Math.cos(TILT),
    depth * Math.cos(TILT) + y * Math.sin(TILT),
  ];
}

/** The outline of some pixels, by Andrew's monotone chain. */
function hull(pixels: Position[]): Position[] {
  const sorted = pixels.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const side = (ordered: Position[]): Position[] => {
    const kept: Position[] = [];
    const turnsBack = ([x, y]: Position): boolean => {
      const [[x0, y0], [x1, y1]] = kept.slice(-2);
      return (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) <= 1e-9;
    };
    for (const pixel of ordered) {
      while (kept.length > 1 && turnsBack(pixel)) kept.pop();
      kept.push(pixel);
    }
    return kept.slice(0, -1);
  };
  return [...side(sorted), ...side(sorted.toReversed())];
}

/** A ball's outline about its centre. On a line it is a segment, given some width; in a projection, a small mark. */
function ballShape(basis: Position[], radius: number): Position[] {
  const corners = basis.flatMap(([x0, y0]) =>
    basis.map(([x1, y1]): Position => [(radius / 2) * (x1 - x0), (radius / 2) * (y1 - y0)]),
  );
  if (basis.length > 2) return hull(corners);
  const [x, y] = corners[1] ?? [4, 0];
  const [across, down] = [-y, x].map((part) => ((basis.length > 1 ? 9 : 4) * part) / (Math.hypot(x, y) || 1));
  return [1, -1].flatMap((end) =>
    [1, -1].map((side): Position => [end * (x + side * across), end * (y + side * down)]),
  );
}

export function solid(
  picture: Example1Picture,
  cover: Example1Cover,
  turn: number,
  width: number,
  height: number,
): unknown {
  const { corners, basis, beliefs } = picture;
  const scale = Math.min((width - 40) / 1.9, (height - 42) / (corners.length > 0 ? 1.62 : 1.9));
  const middle = corners.length > 0 ? 20 + 0.96 * scale : height / 2;
  const at = (point: Point3): Position => {
    const [across, down] = seen(point, turn);
    return [width / 2 + scale * across, middle + scale * down];
  };
  const shape = ballShape(basis.map(at), cover.epsilon);
  const ball = (center: Point3): string => {
    const [x, y] = at(center);
    return `M${shape.map(([across, down]) => xy([x + across, y + down])).join("L")}Z`;
  };
  const edges = corners.flatMap(([, from], i) =>
    corners.slice(0, i).map(([, to]) => `M${xy(at(from))}L${xy(at(to))}`),
  );
  const name = ([text, corner]: [string, Point3]): unknown => {
    const [x, y] = at(corner);
    const anchor = x < 50 ? "start" : x > width - 50 ? "end" : "middle";
    return svg`<text class="tick halo" x=${x} y=${y + (y < middle - scale / 2 ? -7 : 16)} text-anchor=${anchor}>${shorten(text, 110)}</text>`;
  };
  const spansLess = basis.length > 1 && basis.length < corners.length;
  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="The reachable beliefs, and the balls that cover them">
    ${spansLess ? svg`<path class="span" d="M${basis.map((corner) => xy(at(corner))).join("L")}Z" />` : nothing}
    <path class="edges" d=${edges.join("")} />
    <g class="abstract balls" stroke-width=${cover.centers.length > 150 ? 0.5 : 1}>${batched(cover.centers.map(ball))}</g>
    <g class="history points ${beliefs.length > 1500 ? "fine" : ""}" stroke-opacity="0.75" stroke-width=${beliefs.length > 1500 ? 1.6 : beliefs.length > 200 ? 2.4 : 3.5}>
      ${guard([picture, turn, width], () => dots(beliefs.map(at)))}
    </g>
    ${corners.map(name)}
    ${corners.length > 0 ? nothing : svg`<text class="tick" x=${width / 2} y=${height - 4} text-anchor="middle">three principal components; squares are centres</text>`}
  </svg>`;
}
