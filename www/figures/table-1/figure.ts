import { html, nothing } from "lit";
import type { Table1Data } from "#wasm";
import {
  type Cell,
  count,
  formatNumber,
  formatPercent,
  htmlText,
  quantity,
  tex,
} from "../../charts/index.ts";
import { builtIn, choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { latexTable } from "./latex.ts";
import { notes } from "./notes.ts";
import { againstHorizon, ROWS, type RowName, type Table1View } from "./rows.ts";
import { table, tableStyles } from "./table.ts";

function caption({ data, settings, live }: Table1View): unknown {
  const row = live.row === "none" ? "bellman" : live.row;
  const [{ name, bins }, { history, binned }, { baseline }] = [ROWS[row], data[row], data];
  return html`At ${tex`H`} = ${formatNumber(settings.horizon)}, ${htmlText(name)} is ${quantity(history.last)} on
    <span class="history">histories</span>, and ${quantity(binned.last)} on the <span class="abstract">${bins}</span>.
    ${binned.last.basis === "atLeast" ? "The second is only a lower bound, so it does not show how much pooling gains." : nothing}
    ${row === "bellman" && data.balls.greedy.basis !== "exact" ? "The cover is built from a sample of the beliefs, so it depends on the seed and on the work allowed." : nothing}
    ${
      baseline
        ? html`<b>For FDVF, histories are an unfair baseline here.</b> These policies use at most ${count(baseline.window, "observation")}, so the
          earlier analysis needs only ${tex`T`} = ${baseline.window}, where ${tex`L_\infty`} is
          ${quantity(baseline.linf, { digits: 4 })} and its own ratio ${quantity(baseline.fdvf.ratio, { digits: 4 })}.`
        : nothing
    }`;
}

export default defineFigure({
  title: "The paper’s Table 1: weights explode on histories; on a cover or a window they need not",
  hint: html`Raise ${tex`H`}, or chart a row. With weights of 1,000, a guarantee asks for 1,000 times the data, or more.`,
  own: {
    title: "Table 1: coverage on histories, and on a cover or a window",
    hint: html`Raise ${tex`H`}, and compare <span class="history">histories</span> with
      <span class="abstract">their abstraction</span>. The data that a guarantee asks for grows with coverage.`,
  },
  settings: {
    horizon: integer({ label: "Horizon", symbol: "H", value: 40, min: 1, max: 1000, scale: "log" }),
    windowLength: integer({ label: "Window", symbol: "T", value: 2, min: 1, max: 6, control: "more" }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0.2,
      min: 0.02,
      max: 2,
      scale: "log",
      control: "more",
    }),
    model: choice({
      label: "Model",
      value: "workshop-2",
      options: {
        "workshop-2": "Machine (good, worn)",
        workshop: "Machine (good, worn, broken)",
        A: "Ring of two, even",
        B: "Ring of two, uneven",
        C: "Ring of three",
        machine: "Machine that breaks",
        drift: "Drift",
        wear: "Wear",
        tiger: "Tiger",
        tree: "Tree",
        lock: "Combination lock",
      },
      control: "more",
      when: builtIn,
    }),
    target: choice({
      label: "Target policy",
      value: "usual",
      options: {
        usual: "The usual one",
        qmdp: "Softmax of QMDP values",
        reactive: "Follows the last observation",
        leaky: "Follows a fading average",
      },
      control: "more",
    }),
    exploration: real({
      label: "Behaviour",
      format: (share) =>
        share === 1 ? "uniform" : share === 0 ? "the target" : `${formatPercent(share)} random`,
      value: 1,
      min: 0,
      max: 1,
      step: 0.05,
      control: "more",
    }),
    samples: real({
      label: "Samples for Corollary 1",
      symbol: "n",
      value: 1000,
      min: 1,
      max: 1e9,
      scale: "log",
      control: "more",
    }),
    row: choice({
      label: "Row to chart",
      value: "none",
      options: { none: "None", bellman: ROWS.bellman.name, l2: ROWS.l2.name, linf: ROWS.linf.name },
      control: "none",
      drawOnly: true,
    }),
    seed: seed(),
  },
  presets: [
    { label: "A thousand steps", settings: { horizon: 1000 } },
    { label: "A target with no memory", settings: { target: "reactive", row: "linf" } },
    { label: "Poor data", settings: { model: "lock", windowLength: 1, row: "linf" } },
  ],
  takesModel: true,
  styles: tableStyles,
  roughFirst: true,
  compute: (job) => job.call<Table1Data>(),
  panels: {
    table: { draw: table },
    chart: {
      title: "Coverage against the horizon",
      draw: ({ data, live, width }) =>
        againstHorizon(data, live.row === "none" ? "bellman" : live.row, width, 320),
    },
    notes: { title: "The paper’s formulas, and notes", draw: notes },
  },
  more: "settings, a chart, and the paper’s formulas",
  discount: ({ data }) => data.discount,
  caption,
  latex: latexTable,
  table({ data, settings }) {
    const { horizon } = settings;
    const curves = (row: RowName): Cell[][] =>
      data[row].history.curve
        .map(({ x, y }, i) => [ROWS[row].name, x, y, data[row].binned.curve[i].y])
        .reverse();
    const { baseline } = data;
    return {
      columns: ["row", "step", "on histories", "on the cover or windows"],
      rows: [
        ["histories, and the covering number", horizon, data.histories, data.balls.packing],
        ["balls of a greedy cover", horizon, null, data.balls.greedy],
        [
          `covering number at Corollary 1’s radius, ${data.corollaryEpsilon.value}`,
          horizon,
          null,
          data.corollaryBalls.packing,
        ],
        ["balls of a greedy cover at that radius", horizon, null, data.corollaryBalls.greedy],
        ["FDVF ratio on histories", data.fdvf[0].step, data.fdvf[0].ratio, null],
        ["FDVF ratio on windows", data.fdvf[1].step, null, data.fdvf[1].ratio],
        ["L∞ worst case", horizon, ...data.worstCase],
        ...(baseline
          ? [
              [`L∞ coverage on the policies’ own window of ${baseline.window}`, horizon, null, baseline.linf],
              [
                `FDVF ratio on the policies’ own window of ${baseline.window}`,
                baseline.fdvf.step,
                null,
                baseline.fdvf.ratio,
              ],
            ]
          : []),
        ...(Object.keys(ROWS) as RowName[]).flatMap(curves),
      ],
    };
  },
});
