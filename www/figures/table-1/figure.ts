import { html } from "lit";
import type { Table1Data, Table1Row } from "#wasm";
import {
  type Cell,
  formatNumber,
  formatPercent,
  lineChart,
  panels,
  quantity,
  tex,
} from "../../charts/index.ts";
import { builtIn, choice, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { table, tableStyles } from "./table.ts";

const againstHorizon =
  (title: unknown, name: string, bins: string, { history, binned }: Table1Row) =>
  (width: number): unknown =>
    lineChart({
      width,
      height: 240,
      title,
      description: `${name} against the horizon, on histories and on ${bins}`,
      x: { label: "Horizon H", whole: true },
      y: { scale: "log", include: [1] },
      series: [
        { label: "histories", tone: "history", points: history.curve },
        { label: bins, tone: "abstract", points: binned.curve },
      ],
    });

export default defineFigure({
  title: "Table 1, with numbers",
  hint: html`Raise ${tex`H`}, and compare <span class="history">histories</span> with
    <span class="abstract">their abstraction</span>. Smaller is better: the data needed grows with coverage.`,
  settings: {
    horizon: integer({ label: "Horizon", symbol: "H", value: 20, min: 1, max: 1000, scale: "log" }),
    windowLength: integer({ label: "Window", symbol: "T", value: 2, min: 1, max: 6 }),
    epsilon: real({ label: "Radius", symbol: "ε", value: 0.2, min: 0.02, max: 2, scale: "log" }),
    model: choice({
      label: "Model",
      value: "A",
      options: {
        A: "Ring of two, even",
        B: "Ring of two, uneven",
        C: "Ring of three",
        machine: "Machine",
        drift: "Drift",
        wear: "Wear",
        tiger: "Tiger",
        tree: "Tree",
        lock: "Combination lock",
      },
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
    }),
    exploration: real({
      label: "Behaviour",
      format: (share) =>
        share === 1 ? "uniform" : share === 0 ? "the target" : `${formatPercent(share)} random`,
      value: 1,
      min: 0,
      max: 1,
      step: 0.05,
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
    seed: seed(),
  },
  presets: [
    { label: "A thousand steps", settings: { horizon: 1000 } },
    { label: "A belief policy", settings: { model: "C" } },
    { label: "Poor data", settings: { model: "lock", windowLength: 1 } },
  ],
  takesModel: true,
  styles: tableStyles,
  compute: (job) => job.call<Table1Data>(),
  draw: ({ data, settings, width }) =>
    html`${table(data, settings)}${panels(width, [
      againstHorizon("Bellman coverage", "Bellman coverage", "the cover", data.bellman),
      againstHorizon(html`${tex`L_\infty`} coverage`, "L∞ coverage", "windows", data.linf),
    ])}`,
  caption: ({ data: { linf, sizes }, settings }) =>
    html`With ${formatNumber(sizes[0])} states, ${sizes[1]} actions and ${sizes[2]} observations, at step ${settings.horizon}
      the largest ratio is ${quantity(linf.history.last, { digits: 4 })} on <span class="history">histories</span> and
      ${quantity(linf.binned.last, { digits: 4 })} on <span class="abstract">windows</span>. The right column is for the
      abstract target ${tex`\pi_e^\phi`}, which sees only its ball or its window.`,
  table({ data, settings }) {
    const { horizon } = settings;
    const curves = (name: string, { history, binned }: Table1Row): Cell[][] =>
      history.curve.map(({ x, y }, i) => [name, x, y, binned.curve[i].y]).reverse();
    return {
      columns: ["row", "step", "on histories", "on the cover or windows"],
      rows: [
        ["histories, and balls", horizon, data.histories, data.balls],
        [`balls at Corollary 1’s radius, ${data.corollaryEpsilon.value}`, horizon, null, data.corollaryBalls],
        ["FDVF ratio on histories", data.fdvf[0].step, data.fdvf[0].ratio, null],
        ["FDVF ratio on windows", data.fdvf[1].step, null, data.fdvf[1].ratio],
        ["L∞ worst case", horizon, ...data.worstCase],
        ...curves("Bellman coverage", data.bellman),
        ...curves("L2 coverage", data.l2),
        ...curves("L∞ coverage", data.linf),
      ],
    };
  },
});
