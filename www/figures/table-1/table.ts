// The paper's rows, each with its numbers and their bars. A row that has a curve opens its chart.
import { css, html, nothing } from "lit";
import type { CoveringNumber, Quantity, Table1Row } from "#wasm";
import {
  formatNumber,
  formatPercent,
  htmlText,
  inexactness,
  piece,
  quantity,
  tex,
  toNumber,
} from "../../charts/index.ts";
import { againstHorizon, ROWS, type RowName, type Table1View, trendInBrief } from "./rows.ts";

/** Below this width a row's name goes above its two cells. */
const NARROW = 720;
const [NAME_SHARE, PADDING] = [0.26, 10];

export const tableStyles = css`
  .table-1 { width: 100%; border-collapse: collapse; table-layout: fixed; }
  .table-1 :is(th, td) { padding: 6px ${PADDING}px; text-align: left; }
  .table-1 tr { border-bottom: 1px solid var(--rule); }
  .table-1 thead tr { border-bottom: 1px solid var(--ink); }
  .table-1 thead th { font-size: 16px; font-weight: 650; }
  .table-1 thead td { width: ${100 * NAME_SHARE}%; }
  .table-1 th[scope="row"] { padding-left: 0; font-weight: 600; line-height: 1.25; }
  .table-1 th[scope="rowgroup"] { padding: 12px 0 3px; font-weight: 650; }
  .table-1 th small { display: block; color: var(--muted); font-size: 13px; font-weight: 400; }
  .table-1 th[scope="rowgroup"] small { display: inline; margin-left: 8px; }
  .table-1 th button { min-height: 24px; margin-left: 6px; padding: 0 8px; font-size: 12.5px; }
  .table-1 td svg.scale { display: block; }
  .cell { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 8px; }
  .table-1 td { vertical-align: top; }
  .table-1 thead td { padding-left: 0; vertical-align: baseline; }
  .formulas { display: flex; flex-wrap: wrap; align-items: baseline; padding: 4px 0; font-size: 13.5px; }
  .formulas > * { flex: 1 0 280px; }
  .answer > .number { font-size: 18px; font-weight: 650; }
  .remark { color: var(--muted); font-size: 13px; line-height: 1.3; }
  .narrow, .narrow :is(thead, tbody) { display: block; }
  .narrow tr { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .narrow .words { order: 1; }
  .narrow thead td { display: none; }
  .narrow tbody :is(th, td[colspan]) { grid-column: 1 / -1; padding-bottom: 0; }
  .narrow th[scope="row"] small { display: inline; }
  .table-1.narrow th[scope="rowgroup"] small { display: block; margin: 0; }
  .narrow :is(td, thead th) { padding-left: 0; }
  .table-1 td[colspan] { padding-inline: 0; }
`;

type Cell = { value: Quantity; remark?: unknown };
type Row = { name: string; term: unknown; cells: Cell[]; chart?: RowName };

export const greedy = ({ greedy }: CoveringNumber): unknown =>
  html`a greedy cover${greedy.basis === "exact" ? "" : " of a sample"} has ${quantity(toNumber(greedy))}`;

const withTrends = ({ history, binned }: Table1Row): Cell[] =>
  [history, binned].map((side) => ({ value: side.last, remark: trendInBrief(side, side === history) }));

const bellmanRows = ({ data: { bellman, balls, worstCase } }: Table1View): Row[] => [
  {
    name: "Largest weight, all steps",
    term: "Bellman coverage",
    chart: "bellman",
    cells: withTrends(bellman),
  },
  {
    name: "Places to visit",
    term: "worst-case scale",
    cells: [
      { value: worstCase[0], remark: "history–action pairs" },
      { value: balls.packing, remark: html`balls; ${greedy(balls)}` },
    ],
  },
];

const windowRows = ({ data: { l2, linf, fdvf, worstCase }, settings }: Table1View): Row[] => [
  {
    name: "True error ÷ error seen",
    term: "the FDVF ratio",
    cells: fdvf.map(({ ratio, step }) => ({
      value: ratio,
      remark: `${step < settings.horizon ? "computed only to" : "at"} step ${step}`,
    })),
  },
  {
    name: "Mean squared weight",
    term: htmlText("L₂ coverage, Theorem 4 †"),
    chart: "l2",
    cells: [l2.history, l2.binned].map(({ last }) => ({ value: last })),
  },
  {
    name: "Largest weight, last step",
    term: "L∞ coverage, Theorem 5 †",
    chart: "linf",
    cells: withTrends(linf),
  },
  {
    name: "Places to visit",
    term: "L∞ worst case †",
    cells: worstCase.map((value, side) => ({ value, remark: `${side ? "window" : "history"}–action pairs` })),
  },
];

const standardError = (value: Quantity): unknown =>
  value.standardError
    ? html`<span class="remark">± ${formatPercent(value.standardError / toNumber(value), 1)}</span>`
    : nothing;

export function table(view: Table1View): unknown {
  const { data, settings, live, set, width } = view;
  const [narrow, groups] = [width < NARROW, [bellmanRows(view), windowRows(view)]];
  const room = narrow ? width / 2 - PADDING : (width * (1 - NAME_SHARE)) / 2 - 2 * PADDING;
  const longest = Math.max(
    1,
    ...groups.flat().flatMap(({ cells }) => cells.map(({ value }) => value.log10 ?? 0)),
  );

  const cell = ({ value, remark }: Cell, side: number): unknown => {
    const length =
      value.basis === "infinite" ? room : Math.max(2, ((room - 14) * (value.log10 ?? 0)) / longest);
    const tone = side ? "abstract" : "history";
    return html`<td><div class="cell"><span class="answer ${tone}">${quantity(value)}</span>${standardError(value)}
        ${remark ? html`<span class="remark words">${remark}</span>` : nothing}
      <svg class="scale ${tone}" width=${room} height="10" aria-hidden="true">
        <path class="bar ${inexactness(value) ? "inexact" : ""}" d=${value.basis === "infinite" ? `M0,1H${length - 8}l8,4l-8,4H0Z` : `M0,1H${length}v8H0Z`} />
      </svg></div></td>`;
  };
  const row = ({ name, term, cells, chart }: Row): unknown => {
    const open = chart !== undefined && chart === live.row;
    const opener = html`<button type="button" aria-expanded=${open} aria-label="Chart ${chart && ROWS[chart].name}"
      @click=${() => set({ row: open ? "none" : chart })}>${open ? "Close" : "Chart"}</button>`;
    return piece(
      () => html`<tr><th scope="row">${name}${chart ? opener : nothing} <small>${term}</small></th>${cells.map(cell)}</tr>
        ${open ? html`<tr><td colspan="3">${againstHorizon(data, chart, width, 260)}</td></tr>` : nothing}`,
    );
  };
  const heading = (name: string, detail: unknown): unknown =>
    html`<tr><th scope="rowgroup" colspan="3">${name} <small>${detail}</small></th></tr>`;

  return html`<table class="table-1 ${narrow ? "narrow" : ""}" aria-label="Coverage on histories and on an abstraction">
    <thead><tr><td class="remark">At ${tex`H`} = ${formatNumber(settings.horizon)}; lower is better</td>
      <th scope="col" class="history">On histories</th><th scope="col" class="abstract">On a cover or a window</th></tr></thead>
    <tbody>${heading("The curse of horizon", html`Bellman error minimisation, on a cover of radius ${tex`\varepsilon`} = ${settings.epsilon}`)}
      ${groups[0].map(row)}</tbody>
    <tbody>${heading("The curse of memory", html`future-dependent value functions, on windows of ${tex`T`} = ${settings.windowLength}`)}
      ${groups[1].map(row)}</tbody>
  </table>
  <p class="small">Bars are on a log scale. Solid ones are exact; outlined ones are estimates (≈, ± the standard error) or lower bounds (≥).
    †&nbsp;Stated for one-hot beliefs; this model’s ${data.oneHot ? "are" : "are not"}.</p>`;
}
