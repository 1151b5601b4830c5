import { css, html, nothing } from "lit";
import type { LimitsData } from "#wasm";
import { count, panels, plural, quantity } from "../../charts/index.ts";
import type { Values } from "../../controls/settings.ts";
import { choice, defineFigure, integer, real, type View } from "../../element/figure.ts";
import { markStyles } from "../marks.ts";
import * as sketches from "./sketches.ts";

// Each card folds away its own slider, and only one is open at a time.
const settings = {
  depth: integer({ label: "Depth of the tree", value: 6, min: 2, max: 9, control: "placed" }),
  samples: real({
    label: "Samples",
    symbol: "n",
    value: 10000,
    min: 1,
    max: 1e8,
    scale: "log",
    control: "placed",
  }),
  lockLength: integer({ label: "Length of the lock", value: 20, min: 2, max: 60, control: "placed" }),
  tigerWindow: integer({ label: "Window", symbol: "T", value: 6, min: 1, max: 12, control: "placed" }),
  windowLength: integer({
    label: "Window on the lock",
    symbol: "T",
    value: 1,
    min: 1,
    max: 5,
    control: "more",
  }),
  model: choice({
    label: "Model of the growing sample",
    value: "workshop",
    options: { workshop: "Machine (good, worn, broken)", C: "Ring of three" },
    control: "more",
  }),
};

type LimitsView = View<Values<typeof settings>, LimitsData>;

type Card = {
  title: string;
  /** The model, in a sentence or two. */
  setting: string;
  slider: "depth" | "samples" | "lockLength" | "tigerWindow";
  abstraction: "cover" | "window";
  helps: boolean;
  sketch(width: number): unknown;
  finding: unknown;
};

const cards = ({ data: { tree, sample, lock, tiger }, settings }: LimitsView): Card[] => [
  {
    title: "No two histories are alike",
    setting: "Each history ends in a state of its own, and you see which.",
    slider: "depth",
    abstraction: "cover",
    helps: tree.helps,
    sketch: (width) => sketches.tree(settings.depth, width),
    finding: html`${quantity(tree.histories)} histories need ${quantity(tree.balls)} balls, so nothing is pooled.`,
  },
  {
    title: "There is data enough for every belief",
    setting: "Episodes are short. With more data, the best balls are smaller, and each pools less.",
    slider: "samples",
    abstraction: "cover",
    helps: sample.helps,
    sketch: (width) => sketches.sample(sample, width),
    finding: html`With ${count(settings.samples, "sample")}, ${quantity(sample.beliefs)} beliefs are spread over
      ${quantity(sample.balls)} ${plural(sample.balls, "ball")}.`,
  },
  {
    title: "The log seldom goes where the target goes",
    setting: "The target knows a lock’s code. The log guesses, and one wrong key jams it.",
    slider: "lockLength",
    abstraction: "window",
    helps: lock.helps,
    sketch: (width) => sketches.lock(lock, width),
    finding: html`The largest weight is ${quantity(lock.coverage)} with a window, and ${quantity(lock.historyCoverage)} without.`,
  },
  {
    title: "The past does not fade",
    setting: "Until a door is opened, the tiger stays put, so old growls count in full.",
    slider: "tigerWindow",
    abstraction: "window",
    helps: tiger.helps,
    sketch: (width) => sketches.tiger(tiger, settings.tigerWindow, width),
    finding: "It pools opposite beliefs, so it can’t mimic a policy that acts on them.",
  },
];

function card(
  view: LimitsView,
  { title, setting, slider, abstraction, helps, sketch, finding }: Card,
  width: number,
): unknown {
  const inner = width - 26;
  const control = view.control(slider);
  return html`<div class="case">
    <div class="chart-title">${title}</div>
    <p class="setting">${setting}</p>
    <svg class="drawing" width=${inner} height=${sketches.HEIGHT} viewBox="0 0 ${inner} ${sketches.HEIGHT}" role="img" aria-label=${title}>
      ${sketch(inner)}
    </svg>
    <p class="finding"><b>A ${abstraction} ${helps ? "still helps" : "does not help"}.</b> ${finding}</p>
    ${control === nothing ? nothing : html`<details name="sliders"><summary>Vary this case</summary>${control}</details>`}
  </div>`;
}

export default defineFigure({
  title: "Four cases where pooling stops helping",
  hint: "Open “Vary this case” to change its size.",
  settings,
  styles: css`
    ${markStyles}
    .case { height: 100%; padding: 12px; border: 1px solid var(--rule); border-radius: 8px; }
    .case .controls { display: block; }
    .setting { margin: 0 0 6px; font-size: 14px; line-height: 1.35; }
    .finding { margin: 6px 0 0; font-size: 14px; }
    .branches { fill: none; stroke: currentColor; stroke-opacity: 0.55; }
    .slot { fill: var(--paper); stroke: currentColor; stroke-opacity: 0.5; }
  `,
  compute: (job) => job.call<LimitsData>(),
  panels: {
    cards: {
      draw: (view) =>
        panels(
          view.width,
          cards(view).map((each) => (width) => card(view, each, width)),
          { minWidth: 300 },
        ),
    },
  },
  names: () => ({ model: "One for each case" }),
  caption: () =>
    html`Pooling helps only when many <span class="history">histories</span> are alike, too many for the log to visit one by one, and the
      log goes where the target goes. Here “helps” means by a factor of 2 or more.`,
  table: ({ data: { tree, sample, lock, tiger } }) => ({
    columns: ["case", "figure", "value"],
    rows: [
      ["tree", "histories", tree.histories],
      ["tree", "balls", tree.balls],
      ["tree", "coverage on histories", tree.coverage[0]],
      ["tree", "coverage on the cover", tree.coverage[1]],
      ["large log", "beliefs", sample.beliefs],
      ["large log", "radius", sample.radius],
      ["large log", "balls of a greedy cover", sample.balls],
      ["lock", "L∞ coverage on histories", lock.historyCoverage],
      ["lock", "L∞ coverage on windows", lock.coverage],
      ["lock", "Table 1’s worst case, for ideal data", lock.count],
      ["Tiger", "distance between the two beliefs", tiger.distance],
      ...tiger.ratios.map(({ ratio }, i) => ["Tiger", `FDVF ratio at T = ${i + 2}`, ratio]),
    ],
  }),
});
