// Each episode's weight step by step, and its share of the total.
import { html } from "lit";
import { formatNumber, formatPercent, lineChart, panels, quantity } from "../../charts/index.ts";
import type { WeightsView } from "./dots.ts";

/** The most episodes whose paths are drawn. */
const DRAWN = 60;

export function weightPaths({ data, live, width }: WeightsView): unknown {
  const { episodes } = data;
  const followed = episodes[live.rank - 1];
  const path = (logs: number[]) => logs.map((log10, x) => ({ x, y: { log10 } }));
  const every = Math.ceil(episodes.length / DRAWN);
  const paths = (wide: number): unknown =>
    lineChart({
      width: wide,
      height: 280,
      title: "Weight after each step",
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
  const columns = (isFollowed: boolean) =>
    episodes.map(({ share }, i) => ({ x: i + 1, y: (i === live.rank - 1) === isFollowed ? share : null }));
  const shares = (wide: number): unknown =>
    lineChart({
      width: wide,
      height: 280,
      title: "Who carries the estimate",
      description: "Each episode’s share of the total weight, heaviest first",
      x: { label: "Episodes, heaviest first", whole: true },
      y: { label: "Share of the total weight", format: (share) => formatPercent(share) },
      series: [
        { tone: "muted", mark: "columns", points: columns(false) },
        { tone: "history", mark: "columns", points: columns(true) },
      ],
      rules: [
        { x: data.spread[data.spread.length - 1].carriers + 0.5, label: "← 90% of the weight", tone: "ink" },
      ],
    });
  return html`${panels(width, [paths, shares], { shares: [3, 2] })}
    <p class="product"><b class="history">Episode ${live.rank}:</b>
      ${followed.ratios.map((ratio, i) => html`${i > 0 ? " × " : ""}<span class=${ratio > 1 ? "up" : "muted"}>${formatNumber(ratio)}</span>`)}
      = <b class="history">${quantity(followed.weight)}</b></p>`;
}
