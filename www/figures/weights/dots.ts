// The log's episodes as dots, with area as weight: in a grid, or pooled in the balls that hold their beliefs.
import { html, nothing, svg } from "lit";
import type { WeightsData, WeightsPool, WeightsSettings } from "#wasm";
import { formatNumber } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { beliefPlane, type Plane, planeHeight, withBalls } from "../belief-plane.ts";
import { batched, type Position, rectangle, xy } from "../marks.ts";
import { type Disc, jostle } from "./jostle.ts";

export type WeightsView = View<WeightsSettings, WeightsData>;

type Grid = { left: number; top: number; columns: number; cell: number; height: number };

const SIDE_BY_SIDE = 620;
const HEADING = 48;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A grid for this many episodes, about `aspect` times as wide as it is tall. */
function grid(episodes: number, left: number, width: number, aspect: number): Grid {
  const columns = Math.round(Math.sqrt(episodes * aspect));
  const cell = width / columns;
  return { left, top: HEADING, columns, cell, height: cell * Math.ceil(episodes / columns) };
}

/** Each episode's dot starts in its own cell, and is never given less room than `least`. */
function inGrid(
  { left, top, columns, cell, height }: Grid,
  cells: number[],
  radii: number[],
  least: number,
): Disc[] {
  const wanted = cells.map(
    (index, i): Disc => ({
      at: [left + ((index % columns) + 0.5) * cell, top + (Math.floor(index / columns) + 0.5) * cell],
      radius: Math.max(least, radii[i]),
    }),
  );
  return jostle(wanted, rectangle([left, top], [left + columns * cell, top + height])).map((at, i) => ({
    at,
    radius: radii[i],
  }));
}

/** Each episode's dot at its ball, packed as a sunflower's seeds are, and kept inside the space. */
function inBalls(pool: WeightsPool, plane: Plane, unit: number): Disc[] {
  const wanted: Disc[] = [];
  for (const { position, relative, members } of pool.balls) {
    const [center, radius] = [plane.at(position), unit * Math.sqrt(relative)];
    for (const [seed, episode] of members.entries()) {
      const [reach, angle] = [1.2 * radius * Math.sqrt(seed + 0.4), seed * GOLDEN_ANGLE];
      wanted[episode] = {
        at: [center[0] + reach * Math.cos(angle), center[1] + reach * Math.sin(angle)],
        radius,
      };
    }
  }
  return jostle(wanted, plane.corners).map((at, i) => ({ ...wanted[i], at }));
}

const heading = ([x, y]: Position, tone: string, headline: string, note: string): unknown =>
  svg`<text class="headline ${tone}" x=${x} y=${y + 18}>${headline}</text>
    <text class="axis-name" x=${x} y=${y + 37}>${note}</text>`;

export function weightDots({ data, settings, width, time }: WeightsView): unknown {
  const { episodes, pool } = data;
  const [total, wide] = [episodes.length, width >= SIDE_BY_SIDE];
  const [step, next] = [Math.floor(time), Math.ceil(time)];
  const weights = episodes.map(
    ({ relative }) => relative[step] + (time - step) * (relative[next] - relative[step]),
  );

  const side = wide ? Math.min(width / 2 - 30, 420) : Math.min(width - 20, 340);
  const log = !pool
    ? grid(total, 0, width, wide ? 4 : 1)
    : grid(total, 0, wide ? planeHeight(side) - 30 : width, wide ? 1 : 4);
  const poolAt: Position = wide ? [width / 2 + 10, 0] : [0, log.top + log.height + 14];
  // Both halves share one scale, and each has the same total area.
  const unit = pool ? (0.125 * side) / Math.sqrt(total) : 0.25 * log.cell;
  const own = inGrid(
    log,
    episodes.map(({ index }) => index),
    weights.map((weight) => unit * Math.sqrt(weight)),
    unit,
  );
  const box = { left: wide ? poolAt[0] : (width - side) / 2, top: poolAt[1] + HEADING - 4, width: side };
  const plane = pool && beliefPlane(pool.plane, box);
  const atEnd = time >= settings.horizon;
  const pooled = plane && atEnd && inBalls(pool, plane, unit);
  const height = Math.ceil(pool ? box.top + planeHeight(side) : log.top + log.height + 42);

  const ring = ({ at }: Disc): string =>
    `M${xy(at)}m${-unit},0a${unit},${unit} 0 1 0 ${2 * unit},0a${unit},${unit} 0 1 0 ${-2 * unit},0`;
  const carry = (carriers: number): string =>
    `${carriers} of ${total} ${carriers === 1 ? "carries" : "carry"} 90%`;
  const [up, down] = data.factors.map((factor) => formatNumber(factor));
  const steps = `${step} ${step === 1 ? "step" : "steps"}`;
  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="One dot for each episode, whose area is its share of the weight${pool ? ", alone and pooled in balls" : ""}">
    ${
      step === 0
        ? heading(
            [0, 0],
            "history",
            `${total} episodes, all equal`,
            "before any step. A dot’s area is its weight.",
          )
        : heading(
            [0, 0],
            "history",
            carry(data.spread[step].carriers),
            `of the weight (area) after ${steps}; each began as its ring`,
          )
    }
    <g class="start">${batched(own.map(ring))}</g>
    ${pool ? heading(poolAt, "abstract", pooled ? carry(pool.spread.carriers) : "Pooled", "once each takes its ball’s average weight") : nothing}
    ${plane ? withBalls(plane, "pool", svg`<g class="balls">${batched(pool.balls.map(({ position }) => plane.ball(position, settings.epsilon)))}</g>`) : nothing}
    <g class="history weights">${pooled ? own.map(({ at, radius }) => svg`<circle cx=${at[0]} cy=${at[1]} r=${radius} />`) : nothing}</g>
    <g class="weights ${pooled ? "abstract" : "history"} ${atEnd ? "sliding" : ""}">${(pooled || own).map(
      ({ at: [x, y], radius }) =>
        svg`<circle r="10" .style=${`transform: translate(${x.toFixed(1)}px, ${y.toFixed(1)}px) scale(${(radius / 10).toFixed(4)})`} />`,
    )}</g>
    ${
      pool
        ? nothing
        : svg`<text class="axis-name" x="0" y=${height - 21}>${time > 0 ? "A grey ring is the weight that an episode began with." : nothing}</text>
      <text class="axis-name" x="0" y=${height - 5}>Each step: × ${up} if the target ${wide ? "prefers the logged action" : "agrees"}, × ${down} if not.</text>`
    }
  </svg>`;
}
