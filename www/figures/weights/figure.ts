import { css, html } from "lit";
import type { WeightsData } from "#wasm";
import { count, quantity, tex } from "../../charts/index.ts";
import { ask, choice, defineFigure, integer, real, seed, toggle } from "../../element/figure.ts";
import { markStyles } from "../marks.ts";
import { type WeightsView, weightDots } from "./dots.ts";

function caption({ data, settings, revealed }: WeightsView): unknown {
  const { horizon, episodes } = settings;
  if (!revealed("guess"))
    return html`The log holds ${episodes} episodes in which a coin chose every action. Each is reweighted to count as much
      as it would under the target policy, so its weight is multiplied again at every step.`;
  const { effectiveSize } = data.spread[horizon];
  const largest = quantity(data.largest);
  const worth = html`After ${count(horizon, "action")}, these ${episodes} episodes are as precise as
    ${quantity(effectiveSize, { digits: 2 })} of equal weight (the effective sample size)`;
  if (data.pool)
    return html`${worth}, or ${quantity(data.pool.spread.effectiveSize, { digits: 2 })} once pooled. The largest possible
      weight is ${largest} for a <span class="history">history</span>, and ${quantity(data.pool.largest, { digits: 2 })} for a
      <span class="abstract">ball</span>. A ball’s weight averages all its histories, logged or not,
      so it takes the model to compute. Pooling also adds some bias.`;
  return html`${worth}. Over all possible episodes the largest weight is ${largest} and the mean squared weight
    ${quantity(data.secondMoment)}: the ${tex`L_\infty`} and ${tex`L_2`} coverage of the
    <span class="history">histories</span> at step ${horizon + 1}, which follows the last action.`;
}

function question(view: WeightsView): unknown {
  const { data, settings } = view;
  const { carriers } = data.spread[settings.horizon];
  const share = carriers / settings.episodes;
  return ask(view, {
    id: "guess",
    question: `After ${count(settings.horizon, "step")}, how many will carry 90% of the weight?`,
    options: { most: "Most of them", some: "A quarter to a half", few: "Under a quarter" },
    answer: share > 0.5 ? "most" : share >= 0.25 ? "some" : "few",
  });
}

export default defineFigure({
  title: "Each step reweights the logged episodes. Where does the weight go?",
  heading: ({ pool }) => (pool ? "Pooled in balls of beliefs, the weights even out" : undefined),
  hint: "Add steps, and count the episodes that still matter.",
  settings: {
    horizon: integer({ label: "Steps to take", value: 20, min: 1, max: 60 }),
    lean: real({
      label: "Target’s preference",
      format: (probability) => `${Math.round(100 * probability)} : ${Math.round(100 - 100 * probability)}`,
      value: 0.8,
      min: 0.5,
      max: 0.95,
      step: 0.05,
    }),
    pool: toggle({ label: "Pool by ball of beliefs", value: false }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0.4,
      min: 0.3,
      max: 1,
      step: 0.05,
      control: "more",
      when: ({ pool }) => pool,
    }),
    episodes: integer({
      label: "Episodes",
      symbol: "n",
      value: 100,
      min: 20,
      max: 400,
      step: 10,
      control: "more",
    }),
    model: choice({
      label: "Model",
      value: "workshop",
      options: { workshop: "Machine (good, worn, broken)", A: "Ring of two" },
      control: "more",
    }),
    seed: seed(),
  },
  styles: css`
    ${markStyles}
    .start { fill: none; stroke: var(--edge); }
    .weights { fill: currentColor; fill-opacity: 0.72; }
    .sliding circle { transition: transform 0.9s ease-in-out; }
  `,
  compute: (job) => job.call<WeightsData>(),
  panels: {
    picture: { draw: weightDots },
  },
  actions: question,
  player: {
    steps: ({ settings }) => settings.horizon,
    seconds: 0.22,
    label: (step) => count(step, "step"),
    after: "guess",
  },
  caption,
  table({ data: { episodes, pool } }) {
    const pooled = (episode: number) => pool?.balls.find(({ members }) => members.includes(episode))?.weight;
    return {
      columns: [
        "episode, heaviest first",
        "weight",
        "share of the total",
        ...(pool ? ["its ball’s weight"] : []),
      ],
      rows: episodes.map(({ weight, share }, i) => [i + 1, weight, share, ...(pool ? [pooled(i)] : [])]),
    };
  },
});
