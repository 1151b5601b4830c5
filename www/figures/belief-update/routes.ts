// The reader's belief as a dot that moves in two beats and leaves a trace, beside another history's trace.
import { html, nothing, svg } from "lit";
import type { BeliefUpdateData, BeliefUpdateSettings, BeliefUpdateStep } from "#wasm";
import { panels, quantity } from "../../charts/index.ts";
import type { View } from "../../element/figure.ts";
import { BALL_SHAPES, beliefPlane, type Plane, planeHeight, withBalls } from "../belief-plane.ts";
import { between, type Position, xy } from "../marks.ts";

export type BeliefView = View<BeliefUpdateSettings, BeliefUpdateData>;

/** A line of beliefs has at least this many rows, so that the first steps don't move the picture. */
const LEAST_ROWS = 6;

/** The start, then two pixels for each step: after predicting, and after weighing. */
const beats = (plane: Plane, start: Position, steps: BeliefUpdateStep[]): Position[] => [
  plane.at(start, 0),
  ...steps.flatMap(({ predicted, weighed }, i) => [plane.at(predicted, i + 0.5), plane.at(weighed, i + 1)]),
];

/** Predictions are dotted and weighings solid. Each step ends at its number. */
function trace(stops: Position[], whole: number): unknown {
  const legs = (parity: number): string =>
    stops.map((to, i) => (i > 0 && i % 2 === parity ? `M${xy(stops[i - 1])}L${xy(to)}` : "")).join("");
  return svg`<path class="line dotted" d=${legs(1)} /><path class="line" d=${legs(0)} />
    ${stops.map(([x, y], i) =>
      i === 0 || i % 2 || i > whole
        ? nothing
        : svg`<circle class="hollow" cx=${x} cy=${y} r="8.5" />
          <text class="label" x=${x} y=${y + 4} font-size="11" text-anchor="middle">${i / 2}</text>`,
    )}`;
}

function space({ data, time }: BeliefView, width: number): unknown {
  const { goal, taken } = data;
  const side = Math.min(width - 8, 420);
  const rows = 1 + Math.max(LEAST_ROWS, taken.length, goal?.steps.length ?? 0);
  const plane = beliefPlane(data.plane, { left: (width - side) / 2, top: 0, width: side, rows });
  const [own, beat] = [beats(plane, data.start, taken), Math.floor(time)];
  const [x, y] = between(own[beat], own[Math.ceil(time)], time - beat);
  const end = goal?.steps.at(-1)?.weighed;
  const height = planeHeight(side);
  return html`<svg class="drawing" width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="Your belief, and the path that your history has taken it along">
    ${withBalls(plane, "space", goal && end ? svg`<path class="balls lit" d=${plane.ball(end, goal.radius)} />` : nothing)}
    <g class="history">${goal ? trace(beats(plane, data.start, goal.steps), Infinity) : nothing}</g>
    <g class="ink">${trace([...own.slice(0, beat + 1), [x, y]], beat)}
      <circle class="dot" cx=${x} cy=${y} r="9" />
      <text class="label halo" x=${x} y=${y - 14} text-anchor="middle">${taken.length > 0 ? "you" : "your belief"}</text>
    </g>
  </svg>`;
}

const spelled = (steps: BeliefUpdateStep[]): unknown =>
  steps.map(
    ({ action, observation }, i) =>
      html`<span class="step"><b>${i + 1}</b> ${action}, ${observation}</span> `,
  );

const beatKey = (dash: string, name: string, meaning: string): unknown =>
  html`<div><svg width="26" height="10" aria-hidden="true"><path class="line ${dash}" d="M2,5H24" /></svg>
    <b>${name}</b> ${meaning}</div>`;

function histories({ data: { goal, taken, plane } }: BeliefView): unknown {
  return html`<div class="histories">
    <div class="beats">
      ${beatKey("dotted", "Predict:", "the action may change the state.")}
      ${beatKey("", "Weigh:", "the observation favours some states.")}
    </div>
    ${goal ? html`<div class="history"><b>One history</b><div>${spelled(goal.steps)}</div></div>` : nothing}
    <div class="yours"><b>Yours</b><div>${taken.length > 0 ? spelled(taken) : "no steps yet"}</div></div>
    ${
      goal
        ? html`<div class="abstract challenge">${
            goal.reached
              ? html`You are in the blue ${BALL_SHAPES[plane.kind]}, ${quantity(goal.distance, { digits: 2 })} from its centre: two histories, nearly one belief.`
              : `Can you reach the blue ${BALL_SHAPES[plane.kind]} by a different history?`
          }</div>`
        : nothing
    }
  </div>`;
}

export const routes = (view: BeliefView): unknown =>
  panels(view.width, [(width) => space(view, width), () => histories(view)]);
