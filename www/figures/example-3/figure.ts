import { css, html, nothing } from "lit";
import type { Example3Data } from "#wasm";
import { htmlText, quantity } from "../../charts/index.ts";
import { choice, defineFigure, real } from "../../element/figure.ts";
import { BELIEFS, beliefRows, DOTS, drawnUnder, type Example3View, lowered } from "./beliefs.ts";

const dragged = { min: 0, max: 1, control: "none" } as const;

const STEPS = ["Before", "The leap", "The others", "The mean"];

function caption(view: Example3View): unknown {
  const { data } = view;
  const under = drawnUnder(view);
  const worst = data.worst[under];
  if (worst == null) return "The two beliefs are the same, so no observation can part them. Drag one away.";
  const { observation, ratio, probabilities } = data.outcomes[worst];
  return html`At worst, “${htmlText(lowered(observation))}” multiplies the gap by <span class="gap">${quantity(ratio)}</span>, but the ${DOTS[under]}
    dot gives it probability ${quantity(probabilities[under])}, and on average the factor is ${quantity(data.expected[under])}.
    ${data.flagged[under] ? "† The other belief rules this out, which counts as the widest gap." : nothing}`;
}

export default defineFigure({
  title: "A rare observation can tear close beliefs apart, but on average they stay close",
  hint: html`Make the observation rarer, and the <span class="gap">leap</span> magnifies the gap more. Or drag the beliefs.`,
  settings: {
    model: choice({
      label: "Observations",
      value: "machine",
      options: { machine: "The machine’s", paper: "The paper’s four" },
      when: ({ pair }) => pair !== "sharp",
    }),
    pair: choice({
      label: "Beliefs",
      value: "paper",
      options: { paper: "Close", dragged: "Yours", sharp: "Sharp", oneHot: "One-hot" },
      control: "more",
    }),
    xi: real({
      label: "Chance of the rare observation",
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
    .track { stroke: var(--edge); }
    .area { fill: currentColor; fill-opacity: 0.35; }
    .area.worst { fill-opacity: 0.9; }
    .handle .knob.filled { fill: currentColor; }
  `,
  compute: (job) => job.call<Example3Data>(),
  panels: {
    picture: { draw: beliefRows },
  },
  player: { steps: () => STEPS.length - 1, seconds: 1.4, label: (step) => STEPS[step] },
  names: ({ settings: { model, pair } }) => ({
    model:
      pair === "sharp"
        ? "Four states that never change"
        : model === "paper"
          ? "The paper’s Example 3"
          : "Machine (good, worn), with a rare third sound",
  }),
  caption,
  table: ({ data }) => ({
    columns: [
      "observation",
      "probability under b₁",
      "probability under b₂",
      ...BELIEFS.map((name) => `${name} after`),
      "distance after",
      "ratio of distances",
    ],
    rows: [
      ...data.outcomes.map(({ observation, probabilities, posteriors, distance, ratio }) => [
        observation,
        ...probabilities,
        ...posteriors.map((belief) => belief?.join(" ")),
        distance,
        ratio,
      ]),
      ...BELIEFS.map((name, i) => [
        `mean under ${name}`,
        null,
        null,
        null,
        null,
        data.meanDistance[i],
        data.expected[i],
      ]),
    ],
  }),
});
