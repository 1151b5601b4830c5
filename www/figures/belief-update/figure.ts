import { css, html, nothing } from "lit";
import type { BeliefUpdateData } from "#wasm";
import { formatNumber, lineChart, panels, quantity, type Tone, toNumber } from "../../charts/index.ts";
import { defineFigure, numbers } from "../../element/figure.ts";

const MOST_STEPS = 40;
const TONES: Tone[] = ["teal", "purple", "rose", "gold", "ink", "muted"];

export default defineFigure({
  title: "One belief, step by step",
  hint: "Choose an action, and what you then observe. Look for different histories that end at the same belief.",
  settings: {
    history: numbers({
      label: "Actions and observations, by number",
      value: [0, 0, 0, 0, 0, 1],
      min: 0,
      max: 1e6,
      whole: true,
      maxLength: 2 * MOST_STEPS,
    }),
  },
  takesModel: true,
  styles: css`
    .moves { display: grid; grid-template-columns: fit-content(35%) 1fr; align-items: baseline; gap: 8px 12px;
      max-height: 300px; margin-top: 10px; padding: 3px; overflow: auto; overflow-wrap: anywhere; }
    .outcomes, .undo { display: flex; flex-wrap: wrap; gap: 6px; }
    .outcomes .number { margin-left: 6px; color: var(--muted); }
    .undo { margin: 14px 3px 0; }
    .now { display: flex; height: 26px; margin: 6px 0 18px; overflow: hidden; border-radius: 5px; background: var(--rule); }
    .now > div { border-right: 1px solid var(--paper); background: currentColor; transition: width 0.35s; }
    .trail { margin: 16px 0 0; min-height: 2.9em; overflow-wrap: anywhere; }
  `,
  compute: (job) => job.call<BeliefUpdateData>(),
  draw({ data, settings, width, set }) {
    // Steps past an impossible one are dropped.
    const taken = settings.history.slice(0, 2 * data.taken.length);
    const full = data.taken.length >= MOST_STEPS;
    const choices = html`<div class="chart-title">The belief now</div>
      <div class="now" aria-hidden="true">${data.states.map(
        ({ path }, i) =>
          html`<div class=${TONES[i]} .style=${`width: ${100 * toNumber(path.at(-1))}%`}></div>`,
      )}</div>
      <div class="chart-title">Act, and observe (with its chance)</div>
      <div class="moves">${data.offered.map(
        ({ action, outcomes }, index) => html`<span>${action}</span>
          <div class="outcomes" role="group" aria-label=${action}>${outcomes.map(
            (
              outcome,
            ) => html`<button type="button" ?disabled=${full} @click=${() => set({ history: [...taken, index, outcome.index] })}>
              ${outcome.name}${quantity(outcome.probability, { digits: 2 })}</button>`,
          )}</div>`,
      )}</div>
      <div class="undo">
        <button type="button" ?disabled=${taken.length === 0} @click=${() => set({ history: taken.slice(0, -2) })}>Undo</button>
        <button type="button" ?disabled=${taken.length === 0} @click=${() => set({ history: [] })}>Start again</button>
      </div>`;
    const chart = (wide: number): unknown =>
      lineChart({
        width: wide,
        height: 260,
        description: "The probability of each state after each step",
        x: { label: "Steps taken", whole: true, include: [0, 6] },
        y: { label: "Belief: the chance of each state", min: 0, max: 1.12, ticks: [0, 0.25, 0.5, 0.75, 1] },
        series: data.states.map(({ name, path }, i) => ({
          label: `${name.slice(0, 24)} ${formatNumber(path.at(-1))}`,
          tone: TONES[i],
          mark: "line-dots",
          points: path.map((y, x) => ({ x, y })),
        })),
        rules: data.sameAs == null ? [] : [{ x: data.sameAs, label: "the same belief", tone: "abstract" }],
      });
    const steps = data.taken.map(({ action, outcomes }) => `${action}, ${outcomes[0].name}`);
    return html`${panels(width, [() => choices, chart], { shares: [2, 3] })}
      <p class="trail"><b class="history">History:</b> ${steps.join("  →  ") || "nothing yet"}</p>`;
  },
  caption: ({ data }) =>
    html`${
      data.sameAs == null
        ? "No earlier step of this history had this belief."
        : html`The belief is just what it was ${data.sameAs === 0 ? "at the start" : `after step ${data.sameAs}`}: two <span class="history">histories</span>, one <span class="abstract">belief</span>.`
    }
    ${data.allStates > data.states.length ? `The chart follows the ${data.states.length} likeliest of ${data.allStates} states.` : nothing}
    Every number here is exact.`,
  table: ({ data }) => ({
    columns: ["step", "action", "observation", ...data.states.map(({ name }) => name)],
    rows: [undefined, ...data.taken].map((move, step) => [
      step,
      move?.action ?? "",
      move?.outcomes[0].name ?? "",
      ...data.states.map(({ path }) => path[step]),
    ]),
  }),
});
