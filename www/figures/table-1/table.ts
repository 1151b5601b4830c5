// The paper's rows and formulas, each with its number.
import { css, html, nothing } from "lit";
import type { FdvfRatio, Quantity, Table1Data, Table1Row } from "#wasm";
import { formatNumber, htmlText, piece, quantity, tex } from "../../charts/index.ts";
import { trendInWords } from "./summary.ts";

type Settings = { horizon: number; windowLength: number; epsilon: number; samples: number };

export const tableStyles = css`
  .table-1 { width: 100%; border-collapse: collapse; table-layout: fixed; }
  .table-1 :is(th, td) { padding: 7px 14px; text-align: left; }
  .table-1 tr { border-bottom: 1px solid var(--rule); }
  .table-1 thead tr { border-bottom: 1px solid var(--ink); }
  .table-1 thead th { font-size: 16px; font-weight: 650; }
  .table-1 thead td { width: 24%; }
  .table-1 th[scope="row"] { padding-left: 0; font-weight: 600; line-height: 1.25; }
  .table-1 th[scope="rowgroup"] { padding: 16px 0 4px; font-weight: 650; }
  .table-1 th small { display: block; color: var(--muted); font-size: 13px; font-weight: 400; }
  .table-1 th[scope="rowgroup"] small { display: inline; margin-left: 8px; }
  .table-1 tbody td:nth-child(2) { background: color-mix(in srgb, var(--history) 5%, var(--paper)); }
  .table-1 tbody td:nth-child(3) { background: color-mix(in srgb, var(--abstract) 5%, var(--paper)); }
  .cell { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 2px 10px; }
  .answer { margin-left: auto; text-align: right; line-height: 1.2; }
  .answer > .number { font-size: 19px; font-weight: 650; }
  .answer > .basis { display: block; }
  .remark { color: var(--muted); font-size: 13px; line-height: 1.3; }
  .remark .number { color: var(--ink); }
  @container (max-width: 720px) {
    .table-1, .table-1 :is(thead, tbody) { display: block; }
    .table-1 tr { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); }
    .table-1 :is(th, td) { padding: 7px; }
    .table-1 thead td { display: none; }
    .table-1 tbody th { grid-column: 1 / -1; }
    .table-1 th[scope="rowgroup"] small { display: block; margin: 0; }
    .cell { display: block; font-size: 11.5px; }
    .answer { display: block; margin-top: 6px; text-align: left; }
    .answer > .basis { display: inline; }
  }
`;

const cell = (tone: string, formula: unknown, value: Quantity, remark?: unknown): unknown =>
  html`<td><div class="cell"><span>${formula}</span><span class="answer ${tone}">${quantity(value, { digits: 4, basis: true })}</span></div>
    ${remark ? html`<div class="remark">${remark}</div>` : nothing}</td>`;

const left = cell.bind(null, "history");
const right = cell.bind(null, "abstract");

const row = (name: unknown, meaning: string, ...cells: unknown[]): unknown =>
  piece(() => html`<tr><th scope="row">${name}<small>${meaning}</small></th>${cells}</tr>`);

const heading = (name: string, detail: unknown): unknown =>
  html`<tr><th scope="rowgroup" colspan="3">${name}<small>${detail}</small></th></tr>`;

const lifted = ({ lifted }: Table1Row): unknown =>
  lifted && html`For the abstract target: ${quantity(lifted, { digits: 4 })}`;

const atStep = ({ step, ratio }: FdvfRatio): string =>
  `At step ${step}${ratio.basis === "infinite" ? ", where some residual is invisible in the data" : ""}`;

const trends = ({ history, binned }: Table1Row): unknown =>
  row(
    html`As ${tex`H \to \infty`}`,
    "what was measured",
    [history, binned].map((side) => html`<td>It ${htmlText(trendInWords(side))}</td>`),
  );

function aboutCover({ bellman, atCenters }: Table1Data): string | undefined {
  const { basis, value } = bellman.binned.last;
  if (basis === "atLeast" && value === 1)
    return "Too many balls for a sample to say more: try a larger radius";
  return atCenters ? undefined : "With the target as given: it does not act on beliefs";
}

function bellmanRows(data: Table1Data, { epsilon, samples }: Settings): unknown {
  const { bellman } = data;
  return html`<tbody>
    ${heading("Bellman error minimisation", html`such as double sampling, against a cover of radius ${tex`\varepsilon`} = ${epsilon}`)}
    ${row(
      "Coverage",
      "the largest weight of a history or a ball, with its action",
      left(
        tex`\displaystyle\Big\|\frac{d^{\pi_e}(\history{\tau_h},a)}{d^{D}(\history{\tau_h},a)}\Big\|_\infty`,
        bellman.history.last,
        lifted(bellman),
      ),
      right(
        tex`\displaystyle\Big\|\frac{d^{\pi_e^\phi}(\abstract{\phi(b)},a)}{d^{D}(\abstract{\phi(b)},a)}\Big\|_\infty`,
        bellman.binned.last,
        aboutCover(data),
      ),
    )}
    ${row(
      "Worst-case scale",
      "how many things need visits",
      left(
        tex`|\mathcal B| = \Theta((|\mathcal O||\mathcal A|)^H)`,
        data.worstCase[0],
        html`${quantity(data.histories)} histories are possible at step ${tex`H`}. The best data needs only ${tex`|\mathcal A|^H`} = ${quantity(data.exploratory[0])}`,
      ),
      right(
        tex`\mathrm{Covering}(\mathcal B,\varepsilon)`,
        data.balls,
        html`Corollary 1 asks for ${tex`\varepsilon`} = ${quantity(data.corollaryEpsilon, { digits: 2 })} at ${tex`n`} = ${formatNumber(samples)}, which takes ${quantity(data.corollaryBalls)} balls`,
      ),
    )}
    ${trends(bellman)}
  </tbody>`;
}

function windowRows(data: Table1Data, { windowLength }: Settings): unknown {
  const { l2, linf, fdvf } = data;
  return html`<tbody>
    ${heading("Future-dependent value functions", html`against windows ${tex`w`} of the last ${tex`T`} = ${windowLength} observations`)}
    ${row(
      "Coverage",
      "how much a residual can be magnified",
      left(
        tex`\displaystyle\sup_V\sqrt{\frac{\mathrm E_{\pi_e}[\mathcal BV(s_h,\history{\tau_h})^2]}{\mathrm E_{\pi_b}[\mathcal BV(\tau_h)^2]}}`,
        fdvf[0].ratio,
        atStep(fdvf[0]),
      ),
      right(
        tex`\displaystyle\sup_V\sqrt{\frac{\mathrm E_{\pi_e^\phi}[\mathcal BV(s_h,\abstract{w})^2]}{\mathrm E_{\pi_b}[\mathcal BV(\tau_h)^2]}}`,
        fdvf[1].ratio,
        atStep(fdvf[1]),
      ),
    )}
    ${row(
      html`${tex`L_2`} coverage`,
      "the mean squared weight; one-hot beliefs (Theorem 4)",
      left(
        tex`\displaystyle\mathrm E_{\pi_b}\Big[\Big(\frac{d^{\pi_e}(s_H,\history{\tau_H})}{d^{\pi_b}(s_H,\history{\tau_H})}\Big)^2\Big]`,
        l2.history.last,
        lifted(l2),
      ),
      right(
        tex`\displaystyle\mathrm E_{\pi_b}\Big[\Big(\frac{d^{\pi_e^\phi}(s_H,\abstract{w})}{d^{\pi_b}(s_H,\abstract{w})}\Big)^2\Big]`,
        l2.binned.last,
      ),
    )}
    ${row(
      html`${tex`L_\infty`} coverage`,
      "the largest weight of a history or a window, with its state; one-hot beliefs (Theorem 5)",
      left(
        tex`\displaystyle\Big\|\frac{d^{\pi_e}(s_H,\history{\tau_H})}{d^{\pi_b}(s_H,\history{\tau_H})}\Big\|_\infty`,
        linf.history.last,
        lifted(linf),
      ),
      right(
        tex`\displaystyle\Big\|\frac{d^{\pi_e^\phi}(s_H,\abstract{w})}{d^{\pi_b}(s_H,\abstract{w})}\Big\|_\infty`,
        linf.binned.last,
      ),
    )}
    ${row(
      html`${tex`L_\infty`} worst case`,
      "a count for ideal data; one-hot beliefs",
      left(
        tex`(|\mathcal O||\mathcal A|)^{\history H}`,
        data.worstCase[0],
        html`The best data needs only ${tex`|\mathcal A|^{H-1}`} = ${quantity(data.exploratory[1])}`,
      ),
      right(tex`(|\mathcal O||\mathcal A|)^{\abstract T}`, data.worstCase[1]),
    )}
    ${trends(linf)}
  </tbody>`;
}

export const table = (data: Table1Data, settings: Settings): unknown =>
  html`<table class="table-1" aria-label="Coverage on histories and on an abstraction">
    <thead><tr><td></td><th scope="col" class="history">On histories</th><th scope="col" class="abstract">On a cover or a window</th></tr></thead>
    ${bellmanRows(data, settings)}${windowRows(data, settings)}
  </table>
  <p class="small">The right column is for the abstract target ${tex`\pi_e^\phi`}, which sees only its ball or its window. The paper
    states three rows for one-hot beliefs, where the past leaves one state possible.
    ${data.oneHot ? "This model’s beliefs are one-hot." : html`This model’s are not, so those rows are computed as defined, but need not control FDVF: its own ratio does.`}</p>`;
