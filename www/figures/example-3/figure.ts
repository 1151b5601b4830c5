import { css, html, nothing } from "lit";
import type { Example3Data } from "#wasm";
import { formatNumber, htmlText, lineChart, quantity } from "../../charts/index.ts";
import { choice, defineFigure, real } from "../../element/figure.ts";
import { BELIEFS, beliefRows, drawnUnder, type Example3View, limitName, lowered } from "./beliefs.ts";

const dragged = { min: 0, max: 1, control: "none" } as const;

function ratios(view: Example3View): unknown {
  const { data, settings, set, width } = view;
  const [sharp, under] = [settings.pair === "sharp", drawnUnder(view)];
  return lineChart({
    width: Math.min(width, 620),
    description: "The largest ratio of distances, and the expected ratio, which never passes its bound",
    x: { label: sharp ? "Disagreement η" : "Sensor’s error ξ", scale: "log" },
    y: { scale: "log", include: sharp ? [1, 2.2] : [0.2, 3] },
    series: [
      { label: "worst case", tone: "gap", points: data.worstCurves[under] },
      { label: "mean", tone: "ink", points: data.expectedCurves[under] },
    ],
    rules: [
      { y: data.limit, label: limitName(data), tone: "bound" },
      { x: sharp ? settings.eta : settings.xi },
    ],
    empty: "Equal beliefs have no ratio of distances.",
    onPick: (x) => set({ [sharp ? "eta" : "xi"]: Number(x.toPrecision(2)) }),
  });
}

function probabilities({ data }: Example3View): unknown {
  const row = (name: string, pair: (number[] | null)[]): unknown =>
    html`<tr><th scope="row">${htmlText(name)}</th>${pair.map(
      (belief) =>
        html`<td>${belief ? belief.map((share) => formatNumber(share)).join(", ") : "rules it out"}</td>`,
    )}</tr>`;
  return html`<table class="data">
    <thead><tr><td></td>${BELIEFS.map((name) => html`<th scope="col">${htmlText(name)}</th>`)}</tr></thead>
    <tbody>${row("before", data.beliefs)}${data.outcomes.map(({ observation, posteriors }) => row(`after ${lowered(observation)}`, posteriors))}</tbody>
  </table>`;
}

function caption(view: Example3View): unknown {
  const { data } = view;
  const under = drawnUnder(view);
  const worst = data.worst[under];
  if (worst == null) return "The two beliefs are the same, so no observation can part them. Drag one away.";
  const { observation, ratio, probabilities } = data.outcomes[worst];
  return html`The beliefs start ${quantity(data.distance)} apart${data.beliefs[0].length === 2 ? ", adding the differences in both states" : nothing}. At worst, seeing ${htmlText(lowered(observation))} multiplies that by
    <span class="gap">${quantity(ratio)}</span>, and ${htmlText(BELIEFS[under])} expects it with probability ${quantity(probabilities[under])}.
    On average the factor is ${quantity(data.expected[under])}, where ${limitName(data)} allows ${quantity(data.limit)}${data.limit.value === 1 ? " for one-hot beliefs" : nothing}.
    ${data.flagged[under] ? "An observation that the other belief rules out counts as the greatest distance, 2, in both figures." : nothing}
    All of these are exact.`;
}

export default defineFigure({
  title:
    "Example 3: a rare observation can pull close beliefs far apart; on average, the gap at most doubles",
  hint: html`Drag the beliefs, or lower the slider: the <span class="gap">worst gap</span> stays large, but its observation gets rarer.`,
  settings: {
    pair: choice({
      label: "Beliefs",
      value: "paper",
      options: { paper: "Paper’s", dragged: "Yours", sharp: "Sharp", oneHot: "One-hot" },
    }),
    xi: real({
      label: "Sensor’s error",
      symbol: "ξ",
      value: 0.04,
      min: 0.001,
      max: 0.25,
      scale: "log",
      when: ({ pair }) => pair !== "sharp",
    }),
    eta: real({
      label: "Disagreement",
      symbol: "η",
      value: 0.15,
      min: 0.001,
      max: 0.9,
      scale: "log",
      when: ({ pair }) => pair === "sharp",
    }),
    under: choice({
      label: "Observations are drawn under",
      value: "first",
      options: { first: "First belief", second: "Second belief" },
      control: "more",
      drawOnly: true,
    }),
    first: real({ label: "Probability of state 1 in the first belief", value: 0.05, ...dragged }),
    second: real({ label: "Probability of state 1 in the second belief", value: 0.2, ...dragged }),
  },
  styles: css`
    svg.drawing { margin-inline: auto; }
    .row { fill: var(--wash); }
    @container (max-width: 620px) {
      .main-controls .control { grid-column: 1 / -1; }
    }
    .track { stroke: var(--edge); }
    .area { fill: currentColor; fill-opacity: 0.35; }
    .area.worst { fill-opacity: 0.9; }
    .handle .knob.filled { fill: currentColor; }
  `,
  compute: (job) => job.call<Example3Data>(),
  panels: {
    picture: { draw: beliefRows },
    ratios: { title: "Distance after, over distance before", draw: ratios },
    probabilities: { title: "The probability of each state", draw: probabilities },
  },
  more: "the ratios at every setting",
  caption,
  table: ({ data }) => ({
    columns: [
      "observation",
      "probability under b₁",
      "probability under b₂",
      "distance after",
      "ratio of distances",
    ],
    rows: [
      ...data.outcomes.map(({ observation, probabilities, distance, ratio }) => [
        observation,
        ...probabilities,
        distance,
        ratio,
      ]),
      ...BELIEFS.map((name, i) => [`mean under ${name}`, null, null, data.meanDistance[i], data.expected[i]]),
    ],
  }),
});
