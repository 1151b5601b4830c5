import { css, html, nothing } from "lit";
import type { HistoriesData } from "#wasm";
import { plural, quantity, tex } from "../../charts/index.ts";
import { builtIn, choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { markStyles } from "../marks.ts";
import { chosenBall, type HistoriesView, picture } from "./picture.ts";

/** The most steps of a history that are spelled out. */
const SPELLED = 6;

function spell({ tree, actions, observations }: HistoriesData, history: number): string {
  const words: string[] = [];
  let i = history;
  for (; i >= 0 && words.length < 2 * SPELLED - 1; i = tree.parent[i]) {
    words.unshift(
      ...(tree.parent[i] < 0 ? [] : [actions[tree.action[i]]]),
      observations[tree.observation[i]],
    );
  }
  return (i >= 0 ? "… " : "") + words.join(" · ");
}

function oneBall(view: HistoriesView): unknown {
  const { data, settings, point } = view;
  const { tree, bins } = data;
  const ball = chosenBall(view);
  const members = [...tree.bin.keys()].filter(
    (i) => tree.bin[i] === ball && tree.step[i] === settings.horizon,
  );
  const turn = (by: number) => (): void => point((ball + by + bins.length) % bins.length);
  return html`<div class="one-ball">
    <button type="button" aria-label="Previous ball" @click=${turn(-1)}>‹</button>
    <button type="button" aria-label="Next ball" @click=${turn(1)}>›</button>
    <div>
      <div role="status"><b class="abstract">Ball ${ball + 1}</b> is the nearest for ${quantity(bins[ball].drawn)} of the
        ${quantity(data.drawn)} ${plural(data.drawn, "history", "histories")} drawn at step ${settings.horizon}${members.length > 1 ? ", such as" : ""}</div>
      ${[...new Set([members[0], members.at(-1)])].map((i) => (i === undefined ? nothing : html`<div class="spelled">${spell(data, i)}</div>`))}
    </div>
  </div>`;
}

/** The counts are in the picture, where they change as it plays. */
function caption({ data, settings }: HistoriesView): unknown {
  const listed = data.balls.at(-1)?.basis === "exact";
  return html`Each <span class="history">history</span> leads to a belief, and ${listed ? "every belief" : "every belief of a sample"}
    lies within ${tex`\varepsilon`} = ${settings.epsilon} of the centre of a <span class="abstract">ball</span>. The balls are picked
    greedily, so fewer might do${listed ? "" : "; beliefs outside the sample might need more"}.
    ${data.histories.at(-1)?.value === data.drawn ? nothing : "Only some of the later histories are drawn."}
    ${data.bins[0].drawn > 1 ? "Blue dots are the histories that end in the highlighted ball." : nothing}`;
}

export default defineFigure({
  title: "Histories multiply; beliefs crowd together",
  hint: html`Raise the horizon, or drag the knob marked ${tex`\varepsilon`} to resize the balls.`,
  own: {
    title: "Histories, and the cover of their beliefs",
    hint: html`Raise the horizon, and compare the <span class="history">histories</span> with the
      <span class="abstract">balls</span> that hold their beliefs. Point at a ball to see its histories.`,
  },
  settings: {
    horizon: integer({ label: "Horizon", symbol: "H", value: 6, min: 1, max: 12 }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0.3,
      min: 0.05,
      max: 1,
      step: 0.01,
    }),
    model: choice({
      label: "Model",
      value: "workshop",
      options: {
        workshop: "Machine (good, worn, broken)",
        "workshop-2": "Machine (good, worn)",
        C: "Ring of three",
        B: "Ring of two",
        machine: "Machine that breaks",
        tiger: "Tiger",
        tree: "Tree",
      },
      control: "more",
      when: builtIn,
    }),
    seed: seed(),
  },
  takesModel: true,
  takesPolicies: [],
  styles: css`
    ${markStyles}
    .branches { fill: none; stroke: currentColor; stroke-opacity: 0.55; }
    .one-ball { display: flex; align-items: start; gap: 6px; font-size: 13.5px; }
    .one-ball > div { flex: 1; min-width: 0; min-height: 4.4em; margin-left: 6px; }
    .spelled { color: var(--muted); overflow-wrap: anywhere; }
  `,
  roughFirst: true,
  compute: (job) => job.call<HistoriesData>(),
  panels: {
    picture: { draw: picture },
    ball: { title: "The histories in one ball", draw: oneBall },
  },
  more: "settings, and one ball’s histories",
  player: {
    steps: ({ settings }) => settings.horizon,
    seconds: 1.3,
    label: (step) => (step > 0 ? `Step ${step}` : "Start"),
  },
  caption,
  table: ({ data, settings }) => ({
    columns: ["what", "step", "count"],
    rows: [
      ...data.histories.map((histories, i) => ["possible histories", i + 1, histories]),
      ...data.balls.map((balls, i) => ["balls", i + 1, balls]),
      ["histories drawn", settings.horizon, data.drawn],
      ...data.bins.map(({ drawn }, i) => [`histories drawn in ball ${i + 1}`, settings.horizon, drawn]),
    ],
  }),
});
