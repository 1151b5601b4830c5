import { css, html, nothing } from "lit";
import type { HistoriesData } from "#wasm";
import { panels, quantity, tex } from "../../charts/index.ts";
import { builtIn, choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { fan } from "./fan.ts";
import { beliefSpace } from "./space.ts";

const LARGEST = 440;
/** The most steps of a history that are spelled out. */
const SPELLED = 5;

const chosenBin = (data: HistoriesData, pointed: unknown): number =>
  typeof pointed === "number" && pointed < data.bins.length ? pointed : data.fullest;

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

export default defineFigure({
  title: "Histories multiply; beliefs crowd together",
  hint: html`Raise the horizon: the <span class="history">histories</span> multiply, but the
    <span class="abstract">balls</span> that hold their beliefs hardly do. Point at a ball to see its histories.`,
  own: {
    title: "Histories, and the cover of their beliefs",
    hint: html`Raise the horizon, and compare the <span class="history">histories</span> with the
      <span class="abstract">balls</span> that hold their beliefs. Point at a ball to see its histories.`,
  },
  settings: {
    horizon: integer({ label: "Horizon", symbol: "H", value: 4, min: 1, max: 12 }),
    epsilon: real({ label: "Radius", symbol: "ε", value: 0.25, min: 0.05, max: 1, step: 0.01 }),
    model: choice({
      label: "Model",
      value: "C",
      options: { C: "Ring of three", B: "Ring of two", machine: "Machine", tiger: "Tiger", tree: "Tree" },
      control: "more",
      when: builtIn,
    }),
    seed: seed(),
  },
  takesModel: true,
  styles: css`
    .side svg { display: block; margin-inline: auto; overflow: visible; }
    .side { text-align: center; }
    .side .chart-title { margin: 0; font-size: 22px; }
    .side .small { margin-bottom: 12px; }
    .branches, .points { fill: none; stroke: currentColor; stroke-linecap: round; }
    .branches { stroke-opacity: 0.5; }
    .branches.lit { stroke-width: 1px; stroke-opacity: 0.8; }
    .balls { fill: currentColor; fill-opacity: 0.07; stroke: currentColor; stroke-opacity: 0.4; }
    .balls.lit { fill-opacity: 0.2; stroke-width: 2px; stroke-opacity: 1; }
    .chosen { display: flex; align-items: start; gap: 6px; margin-top: 12px; font-size: 13.5px; }
    .chosen > div { flex: 1; min-width: 0; min-height: 4.4em; margin-left: 6px; }
    .spelled { overflow: hidden; color: var(--muted); text-overflow: ellipsis; white-space: nowrap; }
  `,
  compute: (job) => job.call<HistoriesData>(),
  draw({ data, settings, width, pointed, point }) {
    const { tree, bins } = data;
    const bin = chosenBin(data, pointed);
    const members = [...tree.bin.keys()].filter(
      (i) => tree.bin[i] === bin && tree.step[i] === settings.horizon,
    );
    const turn = (by: number) => (): void => point((bin + by + bins.length) % bins.length);
    return html`${panels(width, [
      (wide) => html`<div class="side">
        <div class="chart-title history">${quantity(data.histories)} histories</div>
        <div class="small">Each branch is a sequence of clues seen and actions taken.</div>
        ${fan(data, Math.min(wide, LARGEST), bin, point)}
      </div>`,
      (wide) => html`<div class="side">
        <div class="chart-title abstract">${quantity(data.balls)} ${bins.length === 1 ? "ball" : "balls"} of beliefs</div>
        <div class="small">Each dot is what one history says of the hidden state.</div>
        ${beliefSpace(data, Math.min(wide, LARGEST + 10), settings.epsilon, bin, point)}
      </div>`,
    ])}
      <div class="chosen">
        <button type="button" aria-label="Previous ball" @click=${turn(-1)}>‹</button>
        <button type="button" aria-label="Next ball" @click=${turn(1)}>›</button>
        <div>
          <div role="status"><b class="abstract">Ball ${bin + 1}</b> holds ${quantity(bins[bin].drawn)} of the
            ${quantity(data.drawn)} histories drawn at step ${settings.horizon}${members.length > 1 ? ", such as" : ""}</div>
          ${[...new Set([members[0], members.at(-1)])].map((i) => (i === undefined ? nothing : html`<div class="spelled">${spell(data, i)}</div>`))}
        </div>
      </div>`;
  },
  caption: ({ data, settings }) =>
    html`At step ${settings.horizon} there are ${quantity(data.histories)} possible
      <span class="history">histories</span>${data.histories.value === data.drawn ? "" : html`, of which a sample is drawn`}.
      ${
        data.balls.basis === "exact"
          ? html`Every belief up to that step lies within ${tex`\varepsilon`} = ${settings.epsilon} of one of ${quantity(data.balls)} <span class="abstract">centres</span>.`
          : html`A sample of their beliefs lies within ${tex`\varepsilon`} = ${settings.epsilon} of ${data.bins.length} <span class="abstract">centres</span>; rarer beliefs may need a few more.`
      }`,
  table: ({ data, settings }) => ({
    columns: ["what", "count"],
    rows: [
      [`possible histories at step ${settings.horizon}`, data.histories],
      ["of those, drawn", data.drawn],
      ["balls", data.balls],
      ...data.bins.map(({ drawn }, i) => [`drawn histories in ball ${i + 1}`, drawn]),
    ],
  }),
});
