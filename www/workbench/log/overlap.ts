// Overlap: the logger's probability of an action, in the rows where it was taken and in those where it wasn't.
import { html, nothing, svg, type TemplateResult } from "lit";
import type { Diagnostics } from "#wasm";
import { count, type DataTable, formatNumber, panels, responsive } from "../../charts/index.ts";
import { csvOffer } from "../downloads.ts";
import type { LogSession } from "./session.ts";

type Propensities = NonNullable<Diagnostics["propensities"]>;
type Histogram = Propensities["actions"][number];

const ACTIONS_SHOWN = 6;
const [MIDDLE, REACH, LEFT] = [96, 72, 44];

function histogram({ action, taken, notTaken }: Histogram, width: number): TemplateResult {
  const across = width - LEFT - 8;
  const [bin, most] = [across / taken.length, Math.max(1, ...taken, ...notTaken)];
  const bars = (counts: number[], up: number): unknown =>
    counts.map((rows, i) => {
      // A few rows still show beside thousands.
      const height = Math.max(1.5, (REACH * rows) / most);
      return rows === 0
        ? nothing
        : svg`<path class="bar" d="M${LEFT + i * bin + 0.5},${MIDDLE - up}v${-up * height}h${bin - 1}v${up * height}Z"><title>${count(rows, "row")}</title></path>`;
    });
  const level = (y: number, rows: number): unknown =>
    svg`<line class="grid" x1=${LEFT} x2=${LEFT + across} y1=${y} y2=${y} />
      <text class="tick" x=${LEFT - 6} y=${y + 4} text-anchor="end">${formatNumber(rows)}</text>`;
  const foot = MIDDLE + REACH;
  return html`<div class="chart"><div class="chart-title">Action “${action}”</div>
    <svg width=${width} height=${foot + 62} role="img"
      aria-label="Rows by the logging policy’s probability of ${action}: above the line where it was taken, and below where it was not">
      ${level(MIDDLE - REACH, most)} ${level(MIDDLE, 0)} ${level(foot, most)}
      <g class="behavior">${bars(taken, 1)}<text class="label" x=${LEFT} y=${MIDDLE - REACH - 8}>rows where it was taken</text></g>
      <g class="muted">${bars(notTaken, -1)}<text class="label" x=${LEFT} y=${foot + 17}>rows where it was not</text></g>
      ${[0, 0.25, 0.5, 0.75, 1].map((tick) => svg`<text class="tick" x=${LEFT + tick * across} y=${foot + 37} text-anchor="middle">${tick}</text>`)}
      <text class="axis-name" x=${LEFT + across / 2} y=${foot + 56} text-anchor="middle">The logging policy’s probability of it</text>
    </svg></div>`;
}

const table = ({ actions }: Propensities): DataTable => ({
  columns: ["action", "probability from", "probability to", "rows where taken", "rows where not taken"],
  rows: actions.flatMap(({ action, taken, notTaken }) =>
    taken.map((rows, i) => [action, i / taken.length, (i + 1) / taken.length, rows, notTaken[i]]),
  ),
});

export function overlapStep(session: LogSession, propensities: Propensities): TemplateResult {
  const { actions, estimated } = propensities;
  // Of two actions, each picture is the other's mirror image.
  const shown = actions.length === 2 ? actions.slice(1) : actions.slice(0, ACTIONS_SHOWN);
  const draws = shown.map((action) => (width: number) => histogram(action, Math.min(width, 560)));
  return html`<p>The log can compare actions only among rows where each had some probability. Look for bars on both sides of the
      line. Rows near 0 or 1 say little about the action that was rare there.
      ${estimated ? "These probabilities are estimated from the log." : ""}</p>
    ${responsive((width) => panels(width, draws))}
    ${actions.length > ACTIONS_SHOWN ? html`<p class="small">The first ${ACTIONS_SHOWN} of ${actions.length} actions.</p>` : nothing}
    ${session.downloads.row("the overlap", [csvOffer("-overlap", () => table(propensities))])}`;
}
