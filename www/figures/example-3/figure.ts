import { css, html, nothing } from "lit";
import type { Example3Data, Example3Settings } from "#wasm";
import { htmlText, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { choice, defineFigure, real, type View } from "../../element/figure.ts";
import { BELIEFS, beliefRows, lowered } from "./beliefs.ts";

type Example3View = View<Example3Settings, Example3Data>;

const chance = { min: 0, max: 1, control: "none" } as const;

function ratios({ data, settings, set }: Example3View, width: number): unknown {
  const sharp = settings.pair === "sharp";
  return lineChart({
    width,
    height: width < 360 ? 270 : 346,
    title: "Distance after, over distance before",
    description: "The largest ratio of distances, and the expected ratio, which never passes 2",
    x: { label: sharp ? "Disagreement η" : "Sensor’s error ξ", scale: "log" },
    y: { scale: "log", include: sharp ? [1, 2.2] : [0.2, 3] },
    series: [
      { label: "worst case", tone: "rose", points: data.worstCurve },
      ...BELIEFS.map(({ name, tone }, i) => ({
        label: `mean under ${name}`,
        tone,
        dash: i > 0 ? ("dashed" as const) : undefined,
        points: data.expectedCurves[i],
      })),
    ],
    rules: [{ y: 2, label: "Lemma 1’s bound", tone: "ink" }, { x: sharp ? settings.eta : settings.xi }],
    onPick: (x) => set({ [sharp ? "eta" : "xi"]: Number(x.toPrecision(2)) }),
  });
}

function caption({ data, settings }: Example3View): unknown {
  if (data.worst === null)
    return data.expected[0]
      ? "No observation is possible under both beliefs, so they have no ratio."
      : "The two beliefs are the same, so no observation can part them. Drag one away.";
  const { observation, ratio, probabilities } = data.outcomes[data.worst];
  const [first, second] = BELIEFS.map(({ name, tone }) => html`<b class=${tone}>${htmlText(name)}</b>`);
  return html`The beliefs start ${quantity(data.distance)} apart. Seeing ${htmlText(lowered(observation))}, which ${first} expects
    with chance ${quantity(probabilities[0])}, multiplies that by <span class="rose">${quantity(ratio)}</span>. Averaged over
    what may be seen, the factor is ${quantity(data.expected[0])} under ${first} and ${quantity(data.expected[1])} under
    ${second}${settings.pair === "sharp" ? html`: it nears 2 as ${tex`\eta`} shrinks, so Lemma 1 can’t be improved` : ", within Lemma 1’s 2"}.
    ${data.flagged.includes(true) ? "An observation that one belief rules out counts as the greatest distance, 2." : nothing}
    All of these are exact.`;
}

export default defineFigure({
  title: "Example 3: near beliefs, torn apart",
  hint: html`Drag the beliefs, or shrink the slider: the <span class="rose">worst case</span> blows up, but the mean stays
    under 2.`,
  settings: {
    pair: choice({
      label: "Beliefs",
      value: "paper",
      options: { paper: "Paper’s", dragged: "Yours", sharp: "Sharp" },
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
    first: real({ label: "Chance of state 1 in the first belief", value: 0.05, ...chance }),
    second: real({ label: "Chance of state 1 in the second belief", value: 0.2, ...chance }),
  },
  presets: [
    { label: "The paper’s pair", settings: {} },
    { label: "A better sensor", settings: { xi: 0.005 } },
    { label: "Where 2 is sharp", settings: { pair: "sharp", eta: 0.05 } },
  ],
  styles: css`
    .track { stroke: var(--edge); }
    .gap { stroke: currentColor; stroke-width: 7px; stroke-opacity: 0.3; }
    .slot { fill: var(--wash); }
  `,
  compute: (job) => job.call<Example3Data>(),
  draw: (view) => panels(view.width, [(width) => beliefRows(view, width), (width) => ratios(view, width)]),
  caption,
  table: ({ data }) => ({
    columns: ["observation", "chance under b₁", "chance under b₂", "ratio of distances"],
    rows: [
      ...data.outcomes.map(({ observation, probabilities, ratio }) => [observation, ...probabilities, ratio]),
      ...BELIEFS.map(({ name }, i) => [`mean under ${name}`, null, null, data.expected[i]]),
    ],
  }),
});
