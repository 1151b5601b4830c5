import { css, html } from "lit";
import type { WeightsData } from "#wasm";
import { formatNumber, formatPercent, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { defineFigure, integer, real, seed } from "../../element/figure.ts";

/** The most episodes whose paths are drawn. */
const DRAWN = 60;

export default defineFigure({
  title: "A few episodes take all the weight",
  hint: html`Each step multiplies an episode’s weight by ${tex`\mu = \pi_e/\pi_b`}. Add steps, and count the
    episodes that still matter.`,
  settings: {
    horizon: integer({ label: "Steps", symbol: "H", value: 20, min: 1, max: 60 }),
    lean: real({
      label: "Target’s lean",
      format: (chance) => `${Math.round(100 * chance)} : ${Math.round(100 - 100 * chance)}`,
      value: 0.8,
      min: 0.5,
      max: 0.95,
      step: 0.05,
    }),
    rank: integer({ label: "Follow episode", value: 1, min: 1, max: 20, drawOnly: true }),
    episodes: integer({
      label: "Episodes",
      symbol: "n",
      value: 100,
      min: 20,
      max: 400,
      step: 10,
      control: "more",
    }),
    seed: seed(),
  },
  styles: css`
    .product { min-height: 3em; margin: 14px 0 0; font-variant-numeric: tabular-nums; }
    .product .up { font-weight: 650; }
  `,
  compute: (job) => job.call<WeightsData>(),
  draw({ data, live, width }) {
    const { episodes } = data;
    const followed = episodes[live.rank - 1];
    const path = (logs: number[]) => logs.map((log10, x) => ({ x, y: { log10 } }));
    const every = Math.ceil(episodes.length / DRAWN);
    const paths = (wide: number): unknown =>
      lineChart({
        width: wide,
        height: 280,
        title: "Weights drift apart",
        description: "The weight of each episode after each step",
        x: { label: "Steps taken", whole: true },
        y: { label: "Weight so far", scale: "log" },
        series: [
          ...episodes
            .filter((_, i) => i % every === 0)
            .map((episode) => ({ tone: "muted" as const, faint: true, points: path(episode.path) })),
          { label: "largest possible", tone: "history", dash: "dashed", points: data.largest },
          { label: `episode ${live.rank}`, tone: "history", points: path(followed.path) },
        ],
      });
    const shares = (wide: number): unknown =>
      lineChart({
        width: wide,
        height: 280,
        title: "Who carries the estimate",
        description: "Each episode’s share of the total weight, heaviest first",
        x: { label: "Episodes, heaviest first", whole: true },
        y: { label: "Share of the total weight", format: (share) => formatPercent(share) },
        series: [
          {
            tone: "muted",
            mark: "columns",
            points: episodes.map(({ share }, i) => ({ x: i + 1, y: i === live.rank - 1 ? null : share })),
          },
          {
            tone: "history",
            mark: "columns",
            points: episodes.map(({ share }, i) => ({ x: i + 1, y: i === live.rank - 1 ? share : null })),
          },
        ],
        rules: [{ x: data.carriers + 0.5, label: "← 90% of the weight", tone: "ink" }],
      });
    return html`${panels(width, [paths, shares], { shares: [3, 2] })}
      <p class="product"><b class="history">Episode ${live.rank}:</b>
        ${followed.ratios.map((ratio, i) => html`${i > 0 ? " × " : ""}<span class=${ratio > 1 ? "up" : "muted"}>${formatNumber(ratio)}</span>`)}
        = <b class="history">${quantity(followed.weight)}</b></p>`;
  },
  caption: ({ data, settings }) =>
    html`In this simulated log, <b>${data.carriers}</b> of ${settings.episodes} episodes
      ${data.carriers === 1 ? "carries" : "carry"} 90% of the weight, so it is worth about ${quantity(data.effectiveSize, { digits: 2 })}
      episodes of the target’s own. Over all possible episodes, the largest weight is exactly
      ${quantity(data.largest.at(-1)?.y)} and the mean squared weight ${quantity(data.secondMoment)}: these are the
      ${tex`L_\infty`} and ${tex`L_2`} coverage of <span class="history">histories</span>.`,
  table: ({ data }) => ({
    columns: ["episode, heaviest first", "weight", "share of the total"],
    rows: data.episodes.map(({ weight, share }, i) => [i + 1, weight, share]),
  }),
});
