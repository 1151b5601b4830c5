import { css, html, nothing } from "lit";
import type { BeliefUpdateData } from "#wasm";
import { formatPercent, quantity, toNumber } from "../../charts/index.ts";
import { builtIn, choice, defineFigure, numbers } from "../../element/figure.ts";
import { BALL_SHAPES } from "../belief-plane.ts";
import { markStyles } from "../marks.ts";
import { type BeliefView, routes } from "./routes.ts";

const MOST_STEPS = 40;
const HISTORY = { min: 0, max: 1e6, whole: true, maxLength: 2 * MOST_STEPS };

function moves({ data, settings, set, play }: BeliefView): unknown {
  // Steps past an impossible one are dropped.
  const taken = settings.history.slice(0, 2 * data.taken.length);
  const go = (history: number[], from: number): void => {
    set({ history });
    play(from);
  };
  // A button that is really disabled would drop the keyboard's focus.
  const button = (label: unknown, idle: boolean, act: () => void, kind = ""): unknown =>
    html`<button type="button" class=${kind} aria-disabled=${idle} @click=${() => idle || act()}>${label}</button>`;
  const solution = data.goal?.solution;
  return html`<div class="moves">${data.offered.map(
    ({ action, outcomes }, index) => html`<span><b>${action}</b>, then</span>
      <div class="outcomes" role="group" aria-label=${action}>${outcomes.map(
        ({ index: seen, name, probability }) =>
          button(
            html`${name} <span class="muted">${formatPercent(toNumber(probability))}</span>`,
            data.taken.length >= MOST_STEPS,
            () => go([...taken, index, seen], taken.length),
          ),
      )}</div>`,
  )}</div>
    <div class="outcomes">
      ${button("Undo", taken.length === 0, () => set({ history: taken.slice(0, -2) }), "quiet")}
      ${button("Start again", taken.length === 0, () => set({ history: [] }), "quiet")}
      ${button("Make this the goal", taken.length === 0, () => set({ goal: taken, history: [] }), "quiet")}
      ${solution ? button("Show me a way", false, () => go(solution, 0), "quiet") : nothing}
    </div>`;
}

function caption({ data }: BeliefView): unknown {
  const { states, allStates, goal, sameAs } = data;
  const shares = states.map(({ name, path }) => `${formatPercent(toNumber(path.at(-1)))} ${name}`);
  return html`Your belief is ${shares.join(", ")}${allStates > states.length ? ` (the ${states.length} likeliest of ${allStates} states)` : ""}.
    ${goal ? html`It is ${quantity(goal.distance, { digits: 2 })} from the other history’s (the sum of the differences). The ${BALL_SHAPES[data.plane.kind]} marks the ball of radius ${goal.radius} around that.` : nothing}
    ${sameAs == null ? nothing : `It is just what it was ${sameAs === 0 ? "at the start" : `after step ${sameAs}`}.`}
    Every number here is exact, but for rounding.`;
}

export default defineFigure({
  title: "Different histories can end at nearly the same belief",
  hint: "Choose an action and what follows it; each button shows how likely that observation is.",
  settings: {
    history: numbers({
      label: "Actions and observations, by number",
      value: [],
      ...HISTORY,
    }),
    goal: numbers({
      label: "The history whose belief is the goal",
      value: [1, 0, 0, 1, 0, 1],
      ...HISTORY,
    }),
    model: choice({
      label: "Model",
      value: "workshop",
      options: {
        workshop: "Machine (good, worn, broken)",
        "workshop-2": "Machine (good, worn)",
        tiger: "Tiger",
      },
      control: "more",
      when: builtIn,
    }),
  },
  takesModel: true,
  takesPolicies: [],
  styles: css`
    ${markStyles}
    .histories { display: grid; align-content: center; gap: 10px; height: 100%; overflow-wrap: anywhere; }
    .beats { color: var(--muted); font-size: 13.5px; }
    .step { display: inline-block; margin-right: 10px; }
    .challenge { min-height: 2.9em; font-weight: 600; }
    .moves { display: grid; grid-template-columns: fit-content(35%) 1fr; align-items: baseline; gap: 6px 10px;
      max-height: 300px; margin-bottom: 4px; padding: 3px; overflow: auto; overflow-wrap: anywhere; }
    .outcomes { display: flex; flex-wrap: wrap; gap: 5px; }
    @container (max-width: 480px) {
      .moves { grid-template-columns: 1fr; gap: 2px; }
    }
  `,
  compute: (job) => job.call<BeliefUpdateData>(),
  panels: {
    picture: { draw: routes },
  },
  actions: moves,
  player: {
    steps: ({ data }) => 2 * data.taken.length,
    seconds: 0.55,
    auto: false,
    label: (beat) =>
      beat === 0 ? "Start" : `Step ${Math.ceil(beat / 2)}: ${beat % 2 ? "predicted" : "weighed"}`,
  },
  caption,
  table: ({ data }) => ({
    columns: ["step", "action", "observation", ...data.states.map(({ name }) => name)],
    rows: [undefined, ...data.taken].map((move, step) => [
      step,
      move?.action ?? "",
      move?.observation ?? "",
      ...data.states.map(({ path }) => path[step]),
    ]),
  }),
});
