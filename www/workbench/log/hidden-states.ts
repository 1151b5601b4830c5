// The hidden states that were fitted to a log: what each looks like, one episode's belief, and the beliefs' cover.
import { html, nothing, svg, type TemplateResult } from "lit";
import type { Evaluation, PlacedBeliefs, Quantity } from "#wasm";
import {
  count,
  formatNumber,
  formatPercent,
  lineChart,
  makeAxis,
  panels,
  quantity,
  responsive,
  textWidth,
} from "../../charts/index.ts";
import { shorten } from "../../charts/text.ts";
import { beliefPlane, planeHeight, withBalls } from "../../figures/belief-plane.ts";
import { dots } from "../../figures/marks.ts";
import { wideTable } from "../widgets.ts";

type HiddenStates = NonNullable<Evaluation["hiddenStates"]>;
type Cover = NonNullable<HiddenStates["cover"]>;
type Column = HiddenStates["states"][number]["columns"][number];

const [STATE_ROW, ACTION_ROW] = [34, 18];
const ACTIONS_SHOWN = 8;
const WIDEST_PLANE = 340;

function columnCell({ mean, score, category, categoryShare }: Column): TemplateResult {
  if (category != null)
    return html`<td class="numeric">${category} <span class="muted">${formatPercent(categoryShare ?? 0)}</span></td>`;
  const shade = `--shade: ${Math.round(28 * Math.min(1, Math.abs(score ?? 0)))}%`;
  return html`<td class="numeric ${(score ?? 0) < 0 ? "low" : "high"}" .style=${shade}>${formatNumber(mean)}</td>`;
}

function statesTable({ states }: HiddenStates, actions: string[]): TemplateResult {
  const row = (name: string, cells: unknown[]): TemplateResult =>
    html`<tr><th scope="row"><div>${name}</div></th>${cells}</tr>`;
  const plain = (text: string): TemplateResult => html`<td class="numeric">${text}</td>`;
  return html`<table class="data states">
    <thead><tr><td></td>${states.map(({ name }) => html`<th scope="col" class="numeric">${name}</th>`)}</tr></thead>
    <tbody>
      ${row(
        "Share of rows",
        states.map(({ share }) => plain(formatPercent(share))),
      )}
      ${states[0].columns.map(({ name }, i) =>
        row(
          name,
          states.map(({ columns }) => columnCell(columns[i])),
        ),
      )}
      ${actions.slice(0, ACTIONS_SHOWN).map((action, i) =>
        row(
          `Reward for “${action}”`,
          states.map(({ rewards }) => plain(formatNumber(rewards[i]))),
        ),
      )}
    </tbody>
  </table>`;
}

export const heldOutChart = (heldOut: Quantity[], chosen: number, width: number): TemplateResult =>
  lineChart({
    width,
    height: 200,
    description: "The likelihood of held-out episodes against the number of hidden states",
    x: { label: "Hidden states", whole: true },
    y: { label: "Held-out log-likelihood of a row" },
    series: [
      { label: "fit", tone: "abstract", mark: "line-dots", points: heldOut.map((y, i) => ({ x: i + 1, y })) },
    ],
    rules: [{ x: chosen, label: "chosen" }],
  });

/** A row of bars for each state, whose heights at one step sum to a row's, and a row of dots for each action. */
function episodeChart({ states, episode }: HiddenStates, width: number): TemplateResult {
  const { beliefs, actions } = episode;
  const taken = [...new Set(actions)].sort().slice(0, ACTIONS_SHOWN);
  const labels = [...states.map(({ name }) => name), ...taken.map((name) => `“${name}”`)].map((name) =>
    shorten(name, 110),
  );
  const left = 12 + Math.max(...labels.map(textWidth));
  const [across, split] = [(width - left - 8) / beliefs.length, STATE_ROW * states.length + 6];
  const foot = split + ACTION_ROW * taken.length;
  const x = makeAxis({ min: 0.5, max: beliefs.length + 0.5, whole: true }, [], [left, width - 8], 70);
  const label = (i: number, y: number): unknown =>
    svg`<text class="tick" x=${left - 8} y=${y} text-anchor="end">${labels[i]}</text>`;
  const stateRow = (_: unknown, state: number): unknown => {
    const [base, wide] = [STATE_ROW * (state + 1), across > 6 ? across - 2 : across];
    const bars = beliefs.map(
      (belief, step) =>
        `M${x(step + 1) - wide / 2},${base}v${-(STATE_ROW - 5) * belief[state]}h${wide}V${base}Z`,
    );
    return svg`${label(state, base - 8)}<line class="grid" x1=${left} x2=${width - 8} y1=${base} y2=${base} />
      <path class="bar abstract" d=${bars.join("")} />`;
  };
  const actionRow = (name: string, i: number): unknown => {
    const y = split + ACTION_ROW * (i + 0.5);
    const marks = actions.flatMap((action, step): [number, number][] =>
      action === name ? [[x(step + 1), y]] : [],
    );
    return svg`${label(states.length + i, y + 4)}<g class="points behavior" stroke-width=${Math.max(1.5, Math.min(7, across - 1))}>${dots(marks)}</g>`;
  };
  return html`<div class="chart">
    <div class="chart-title">Episode “${episode.name}”: <span class="abstract">the belief</span> in each state, and <span class="behavior">the action taken</span></div>
    <svg width=${width} height=${foot + 38} role="img" aria-label="The fitted belief over the hidden states at each step of one episode, and its actions">
      ${states.map(stateRow)} ${taken.map(actionRow)}
      ${x.ticks.map(({ at, text }) => svg`<text class="tick" x=${at} y=${foot + 15} text-anchor="middle">${text}</text>`)}
      <text class="axis-name" x=${(left + width) / 2} y=${foot + 33} text-anchor="middle">Step</text>
    </svg></div>`;
}

function coverPicture(
  { balls, epsilon }: Cover,
  placed: PlacedBeliefs,
  whose: "logged" | "target",
  room: number,
): TemplateResult {
  const width = Math.min(room, WIDEST_PLANE);
  const plane = beliefPlane(placed.plane, { left: 2, top: 0, width: width - 4 });
  const most = Math.max(...balls.flatMap(({ logged, target }) => [logged, target]));
  const shaded = balls.map(
    (
      ball,
      i,
    ) => svg`<path class="ball" fill-opacity=${(0.5 * ball[whose]) / most} d=${plane.ball(placed.positions[i], epsilon)}>
      <title>${formatPercent(ball[whose])} of the steps</title></path>`,
  );
  const sample = placed.positions.slice(balls.length);
  // On a line the beliefs would hide each other, so they are spread from top to bottom.
  const points = sample.map((position, i) => plane.at(position, 0.9 * (i / sample.length - 0.5)));
  const who = whose === "logged" ? "logging policy" : "target";
  return html`<div class="chart"><div class="chart-title">Where the ${who} goes</div>
    <svg width=${width} height=${planeHeight(width - 4)} role="img" aria-label="The cover’s balls, each shaded by the share of the ${who}’s steps that fall in it">
      ${withBalls(plane, `log-cover-${whose}`, shaded)}
      ${whose === "logged" ? svg`<g class="points ink" stroke-width="2.2" opacity="0.55">${dots(points)}</g>` : nothing}
    </svg></div>`;
}

function coverView(cover: Cover, placed: PlacedBeliefs): TemplateResult {
  const { balls, epsilon, coverage } = cover;
  const draws = (["logged", "target"] as const).map(
    (whose) => (width: number) => coverPicture(cover, placed, whose, width),
  );
  return html`<h3>The beliefs, and their cover</h3>
    <p>Dots are a sample of the log’s beliefs, which ${count(balls.length, "ball")} of radius <var>ε</var> = ${formatNumber(epsilon)} cover.
      A ball’s shade is its share of the steps, which for the target is an estimate.
      ${coverage ? html`The coverage is <strong>${quantity(coverage)}</strong>: 1 is best, and 5 means that the log is worth a fifth of its rows.` : nothing}</p>
    <div class="planes">${responsive((width) => panels(width, draws))}</div>`;
}

export function hiddenStatesStep(
  fitted: HiddenStates,
  placed: PlacedBeliefs | undefined,
  actions: string[],
): TemplateResult {
  const { states, heldOut, cover } = fitted;
  return html`<p>A belief is the probability of each hidden state, given an episode so far. It turns a history of any length into
      ${count(states.length, "number")}. The states are fitted to the log, so they and their means are estimates, and need not be real conditions.</p>
    <div class="beside">
      <div><div class="chart-title">What each state looks like</div>
        ${wideTable("The hidden states", statesTable(fitted, actions))}
        <p class="small">A column’s mean, shaded where it is <span class="high">high</span> or <span class="low">low</span> for the log; or its commonest category.</p></div>
      ${heldOut.length > 1 ? html`<div><div class="chart-title">How many states</div>${responsive((width) => heldOutChart(heldOut, states.length, width))}</div>` : nothing}
    </div>
    ${states.length > 1 ? html`<div class="episode">${responsive((width) => episodeChart(fitted, width))}</div>` : nothing}
    ${cover && placed && states.length > 1 ? coverView(cover, placed) : nothing}`;
}
