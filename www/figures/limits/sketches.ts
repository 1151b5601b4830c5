// A sketch of each limiting case's model. Each fills a box of the given width and of height HEIGHT.
import { nothing, svg } from "lit";
import type { LimitsLock, LimitsSample, LimitsTiger } from "#wasm";
import { count, formatPercent, formatQuantity, svgText, toNumber } from "../../charts/index.ts";
import { beliefPlane, withBalls } from "../belief-plane.ts";
import { batched, dots, type Position, xy } from "../marks.ts";

export const HEIGHT = 190;

/** Deeper levels of the tree, and later positions of the lock, are too many to tell apart. */
const [DRAWN_LEVELS, DRAWN_POSITIONS] = [6, 8];

const note = (text: string, x: number, y: number, anchor = "start", tone = ""): unknown =>
  svg`<text class=${tone ? `label ${tone}` : "tick"} x=${x} y=${y} text-anchor=${anchor}>${svgText(text)}</text>`;

export function tree(depth: number, width: number): unknown {
  const levels = Math.min(depth, DRAWN_LEVELS);
  const levelOf = (node: number): number => Math.floor(Math.log2(node));
  const at = (node: number): Position => {
    const level = levelOf(node);
    return [(width * (node - 2 ** level + 0.5)) / 2 ** level, 16 + (140 * level) / (levels - 1)];
  };
  const nodes = Array.from({ length: 2 ** levels - 1 }, (_, i) => i + 1);
  const radius = (node: number): number => Math.min(11, (0.45 * width) / 2 ** levelOf(node));
  return svg`<path class="history branches" d=${nodes
    .slice(1)
    .map((node) => `M${xy(at(node >> 1))}L${xy(at(node))}`)
    .join("")} />
    <g class="abstract balls">${nodes.map((node) => svg`<circle cx=${at(node)[0]} cy=${at(node)[1]} r=${radius(node)} />`)}</g>
    <g class="history points" stroke-width="4.5">${dots(nodes.map(at))}</g>
    ${note(`each dot is a history, in its ball${depth > levels ? `; ${levels} levels drawn` : ""}`, width / 2, HEIGHT - 6, "middle")}`;
}

export function sample(
  { plane, positions, centers, radius, balls, beliefs }: LimitsSample,
  width: number,
): unknown {
  const side = 168;
  const space = beliefPlane(plane, { left: (width - side) / 2, top: 0, width: side });
  const outlines = svg`<g class="balls">${batched(centers.map((center) => space.ball(center, toNumber(radius))))}</g>`;
  return svg`<g class="history points" stroke-width="1.6">${dots(positions.map((position) => space.at(position)))}</g>
    ${withBalls(space, "sample", outlines)}
    ${note(count(beliefs, "belief"), 0, 44, "start", "history")}${note(`in ${count(balls, "ball")}`, 0, 62, "start", "abstract")}
    ${note(`of ε = ${formatQuantity(radius, 2)}`, 0, 79, "start", "abstract")}
    ${toNumber(radius) * side < 4 ? note("too small to see", 0, 96) : nothing}`;
}

export function lock({ reached }: LimitsLock, width: number): unknown {
  // The first few positions are drawn, and the last.
  const shown = [...reached.keys()].filter((i) => i < DRAWN_POSITIONS - 1 || i === reached.length - 1);
  const [cell, floor, tall] = [width / Math.max(4, shown.length), 128, 96];
  const position = (index: number, i: number): unknown => {
    const [x, skipped] = [cell * (i + 0.5), i > 0 && index > shown[i - 1] + 1];
    const share = Math.max(0.6, tall * toNumber(reached[index]));
    return svg`<rect class="target bar" x=${x - 12} y=${floor - tall} width="11" height=${tall} />
      <rect class="behavior bar" x=${x + 1} y=${floor - share} width="11" height=${share} />
      ${i > 0 ? svg`<path class="muted whisker ${skipped ? "dotted" : ""}" d="M${x - cell + 14},${floor + 18}H${x - 14}" />` : nothing}
      <circle class="muted hollow" cx=${x} cy=${floor + 18} r="11" />${note(String(index + 1), x, floor + 22, "middle")}`;
  };
  return svg`${note("visits by the target", 0, 16, "start", "target")}${note("visits in the log", 130, 16, "start", "behavior")}
    ${shown.map(position)}
    ${note("positions of the lock, from first key to last", width / 2, HEIGHT - 6, "middle")}`;
}

export function tiger({ tapes, left }: LimitsTiger, window: number, width: number): unknown {
  const cell = Math.min(30, (width - 2) / tapes[0].length);
  const old = tapes[0].length - window;
  const tape = (growls: number[], which: number): unknown => {
    const top = 26 + 72 * which;
    return svg`${growls.map(
      (growl, i) => svg`<g class=${i < old ? "history" : "abstract"}>
        <rect class="slot" x=${cell * i + 1} y=${top} width=${cell - 2} height="26" rx="4" />
        <text class="label" x=${cell * (i + 0.5)} y=${top + 18} text-anchor="middle">${growl ? "R" : "L"}</text></g>`,
    )}${note(`believes the tiger is left: ${formatPercent(toNumber(left[which]), which ? 2 : 4)}`, 1, top + 45, "start", "ink")}`;
  };
  return svg`${note("old growls", 1, 16, "start", "history")}${note(`same last ${window}`, Math.max(76, cell * old + 1), 16, "start", "abstract")}
    ${tapes.map(tape)}
    ${note("two listeners; L is a growl on the left", width / 2, HEIGHT - 6, "middle")}`;
}
