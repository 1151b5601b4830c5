// The paper's rows and formulas, each with its number and a bar. A row that has a curve opens its chart.
import { css, html, nothing } from "lit";
import type { CoveringNumber, FdvfRatio, Quantity, Table1Row } from "#wasm";
import { formatNumber, htmlText, inexactness, piece, quantity, tex, toNumber } from "../../charts/index.ts";
import { againstHorizon, type RowName, type Table1View, trendInWords } from "./rows.ts";

/** Below this width a row's name goes above its two cells, which leave out their formulas. */
const NARROW = 720;
const [NAME_SHARE, PADDING] = [0.26, 10];

export const tableStyles = css`
  .table-1 { width: 100%; border-collapse: collapse; table-layout: fixed; }
  .table-1 :is(th, td) { padding: 5px ${PADDING}px; text-align: left; }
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
  .cell { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between; gap: 0 10px; }
  .cell > .printed { font-size: 12.5px; }
  .answer > .number { font-size: 18px; font-weight: 650; }
  .remark { color: var(--muted); font-size: 13px; line-height: 1.3; }
  .narrow, .narrow :is(thead, tbody) { display: block; }
  .narrow tr { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .narrow :is(thead td, .printed) { display: none; }
  .narrow tbody :is(th, td[colspan]) { grid-column: 1 / -1; padding-bottom: 0; }
  .narrow th[scope="row"] small { display: inline; }
  .table-1.narrow th[scope="rowgroup"] small { display: block; margin: 0; }
  .narrow :is(td, thead th) { padding-left: 0; }
  .table-1 td[colspan] { padding-inline: 0; }
`;

type Cell = { formula: unknown; value: Quantity; remark?: unknown };
type Row = { name: unknown; meaning: string; cells: [Cell, Cell]; chart?: RowName };

export const greedy = ({ greedy }: CoveringNumber): unknown =>
  html`a greedy cover${greedy.basis === "exact" ? "" : " of a sample"} has ${quantity(toNumber(greedy))}`;

const atStep = ({ step, ratio }: FdvfRatio): string =>
  `at step ${step}${ratio.basis === "infinite" ? ", some error is invisible in the data" : ""}`;

function bellmanRows({ data: { bellman, balls, worstCase } }: Table1View): Row[] {
  return [
    {
      name: "Coverage",
      meaning: "the largest weight",
      chart: "bellman",
      cells: [
        {
          formula: tex`\|d^{\pi_e}(\history{\tau_h},a)/d^{D}(\history{\tau_h},a)\|_\infty`,
          value: bellman.history.last,
        },
        {
          formula: tex`\|d^{\pi_e^\phi}(\abstract{\phi(b)},a)/d^{D}(\abstract{\phi(b)},a)\|_\infty`,
          value: bellman.binned.last,
        },
      ],
    },
    {
      name: "Worst-case scale",
      meaning: "how many things need visits",
      cells: [
        { formula: tex`(|\mathcal O||\mathcal A|)^{\history H}`, value: worstCase[0] },
        {
          formula: tex`\mathrm{Covering}(\mathcal B,\abstract\varepsilon)`,
          value: balls.packing,
          remark: greedy(balls),
        },
      ],
    },
  ];
}

function windowRows({ data: { l2, linf, fdvf, worstCase } }: Table1View): Row[] {
  return [
    {
      name: "Coverage",
      meaning: "the FDVF ratio",
      cells: [
        {
          formula: tex`\sup_V \|\mathcal BV(s_h,\history{\tau_h})\|_{\pi_e}/\|\mathcal BV(\tau_h)\|_{\pi_b}`,
          value: fdvf[0].ratio,
          remark: atStep(fdvf[0]),
        },
        {
          formula: tex`\sup_V \|\mathcal BV(s_h,\abstract{w})\|_{\pi_e^\phi}/\|\mathcal BV(\tau_h)\|_{\pi_b}`,
          value: fdvf[1].ratio,
          remark: atStep(fdvf[1]),
        },
      ],
    },
    {
      name: html`${tex`L_2`} coverage †`,
      meaning: "the mean squared weight (Theorem 4)",
      chart: "l2",
      cells: [
        {
          formula: tex`\mathrm E_{\pi_b}[(d^{\pi_e}/d^{\pi_b})(s_H,\history{\tau_H})^2]`,
          value: l2.history.last,
        },
        {
          formula: tex`\mathrm E_{\pi_b}[(d^{\pi_e^\phi}/d^{\pi_b})(s_H,\abstract{w})^2]`,
          value: l2.binned.last,
        },
      ],
    },
    {
      name: html`${tex`L_\infty`} coverage †`,
      meaning: "the largest weight (Theorem 5)",
      chart: "linf",
      cells: [
        { formula: tex`\|(d^{\pi_e}/d^{\pi_b})(s_H,\history{\tau_H})\|_\infty`, value: linf.history.last },
        { formula: tex`\|(d^{\pi_e^\phi}/d^{\pi_b})(s_H,\abstract{w})\|_\infty`, value: linf.binned.last },
      ],
    },
    {
      name: html`${tex`L_\infty`} worst case †`,
      meaning: "a count, for ideal data",
      cells: [
        { formula: tex`(|\mathcal O||\mathcal A|)^{\history H}`, value: worstCase[0] },
        { formula: tex`(|\mathcal O||\mathcal A|)^{\abstract T}`, value: worstCase[1] },
      ],
    },
  ];
}

const trends = ({ history, binned }: Table1Row): unknown =>
  html`<tr><th scope="row">As ${tex`H`} grows</th>${[history, binned].map(
    (side) => html`<td class="remark">It ${htmlText(trendInWords(side))}</td>`,
  )}</tr>`;

const SYMBOLS = html`${tex`d`} is how often a policy, or the log ${tex`D`}, gets somewhere. ${tex`\phi(b)`} is a ball, ${tex`w`} a
  window, and ${tex`\pi_e^\phi`} the target that sees only that. ${tex`\mathcal BV`} is the error of the prices ${tex`V`}; alone,
  ${tex`\mathcal B`} is the set of beliefs.`;

export function table(view: Table1View): unknown {
  const { data, settings, live, set, width } = view;
  const [narrow, groups] = [width < NARROW, [bellmanRows(view), windowRows(view)]];
  const room = narrow ? width / 2 - PADDING : (width * (1 - NAME_SHARE)) / 2 - 2 * PADDING;
  const longest = Math.max(
    1,
    ...groups.flat().flatMap(({ cells }) => cells.map(({ value }) => value.log10 ?? 0)),
  );

  const cell = ({ formula, value, remark }: Cell, side: number): unknown => {
    const length =
      value.basis === "infinite" ? room : Math.max(2, ((room - 14) * (value.log10 ?? 0)) / longest);
    const tone = side ? "abstract" : "history";
    return html`<td><div class="cell"><span class="answer ${tone}">${quantity(value, { digits: 4, basis: true })}</span><span class="printed">${formula}</span></div>
      <svg class="scale ${tone}" width=${room} height="10" aria-hidden="true">
        <path class="bar ${inexactness(value) ? "inexact" : ""}" d=${value.basis === "infinite" ? `M0,1H${length - 8}l8,4l-8,4H0Z` : `M0,1H${length}v8H0Z`} />
      </svg>${remark ? html`<div class="remark">${remark}</div>` : nothing}</td>`;
  };
  const row = ({ name, meaning, cells, chart }: Row): unknown => {
    const open = chart !== undefined && chart === live.row;
    const opener = html`<button type="button" aria-expanded=${open} aria-label="Chart ${meaning}"
      @click=${() => set({ row: open ? "none" : chart })}>${open ? "Close" : "Chart"}</button>`;
    return piece(
      () => html`<tr><th scope="row">${name}${chart ? opener : nothing} <small>${meaning}</small></th>${cells.map(cell)}</tr>
        ${open ? html`<tr><td colspan="3">${againstHorizon(data, chart, width, 260)}</td></tr>` : nothing}`,
    );
  };
  const heading = (name: string, detail: unknown): unknown =>
    html`<tr><th scope="rowgroup" colspan="3">${name} <small>${detail}</small></th></tr>`;

  return html`<table class="table-1 ${narrow ? "narrow" : ""}" aria-label="Coverage on histories and on an abstraction">
    <thead><tr><td class="remark">At ${tex`H`} = ${formatNumber(settings.horizon)}; lower is better</td>
      <th scope="col" class="history">On histories</th><th scope="col" class="abstract">On a cover or a window</th></tr></thead>
    <tbody>${heading("Bellman error minimisation", html`such as double sampling, on a cover of radius ${tex`\varepsilon`} = ${settings.epsilon}`)}
      ${groups[0].map(row)}${trends(data.bellman)}</tbody>
    <tbody>${heading("Future-dependent value functions", html`on windows of ${tex`T`} = ${settings.windowLength}`)}
      ${groups[1].map(row)}${trends(data.linf)}</tbody>
  </table>
  <p class="small">Bars are on a log scale. † The paper states these for one-hot beliefs; this model’s ${data.oneHot ? "are" : "are not"}.
    ${narrow ? nothing : SYMBOLS}</p>`;
}
