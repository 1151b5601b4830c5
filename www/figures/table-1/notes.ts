// The paper's formula for each cell, and what the cells leave unsaid.
import { html, nothing } from "lit";
import { formatNumber, htmlText, quantity, tex } from "../../charts/index.ts";
import { ROWS, type RowName, type Table1View } from "./rows.ts";
import { greedy } from "./table.ts";

const FORMULAS: [string, unknown, unknown][] = [
  [
    "Bellman coverage",
    tex`\|d^{\pi_e}(\history{\tau_h},a)/d^{D}(\history{\tau_h},a)\|_\infty`,
    tex`\|d^{\pi_e^\phi}(\abstract{\phi(b)},a)/d^{D}(\abstract{\phi(b)},a)\|_\infty`,
  ],
  [
    "Worst-case scale",
    tex`(|\mathcal O||\mathcal A|)^{\history H}`,
    tex`\mathrm{Covering}(\mathcal B,\abstract\varepsilon)`,
  ],
  [
    "FDVF ratio",
    tex`\sup_V \|\mathcal BV(s_h,\history{\tau_h})\|_{\pi_e}/\|\mathcal BV(\tau_h)\|_{\pi_b}`,
    tex`\sup_V \|\mathcal BV(s_h,\abstract{w})\|_{\pi_e^\phi}/\|\mathcal BV(\tau_h)\|_{\pi_b}`,
  ],
  [
    "L₂ coverage",
    tex`\mathrm E_{\pi_b}[(d^{\pi_e}/d^{\pi_b})(s_H,\history{\tau_H})^2]`,
    tex`\mathrm E_{\pi_b}[(d^{\pi_e^\phi}/d^{\pi_b})(s_H,\abstract{w})^2]`,
  ],
  [
    "L∞ coverage",
    tex`\|(d^{\pi_e}/d^{\pi_b})(s_H,\history{\tau_H})\|_\infty`,
    tex`\|(d^{\pi_e^\phi}/d^{\pi_b})(s_H,\abstract{w})\|_\infty`,
  ],
  [
    "L∞ worst case",
    tex`(|\mathcal O||\mathcal A|)^{\history H}`,
    tex`(|\mathcal O||\mathcal A|)^{\abstract T}`,
  ],
];

const formulas = html`${FORMULAS.map(
  ([name, ...sides]) =>
    html`<div class="formulas"><b>${htmlText(name)}</b>${sides.map((side) => html`<span>${side}</span>`)}</div>`,
)}
  <p class="small">${tex`d`} is how often a policy, or the log ${tex`D`}, gets somewhere. ${tex`\phi(b)`} is a ball, and ${tex`w`} a
    window. ${tex`\mathcal BV`} is the error of the prices ${tex`V`}; alone, ${tex`\mathcal B`} is the set of beliefs.</p>`;

export function notes({ data, settings }: Table1View): unknown {
  const lifted = (Object.keys(ROWS) as RowName[]).map((row) =>
    data[row].lifted
      ? html` Its own ${htmlText(ROWS[row].name)} on histories is ${quantity(data[row].lifted, { digits: 4 })}.`
      : nothing,
  );
  return html`${formulas}<ul>
    <li>The right column is for the abstract target ${tex`\pi_e^\phi`}, which sees only its ball or its window.${lifted}
      ${data.atCenters ? nothing : "This target does not act on beliefs, so on the cover it is taken as given."}</li>
    <li>${quantity(data.histories)} histories are possible at step ${tex`H`}. The most exploratory data needs only
      ${tex`|\mathcal A|^H`} = ${quantity(data.exploratory[0])} in the Bellman row, and ${tex`|\mathcal A|^{H-1}`} = ${quantity(data.exploratory[1])}
      in the ${tex`L_\infty`} row. Poor data can be far worse than either count.</li>
    <li>The covering number is at least the number of beliefs that lie more than ${tex`2\varepsilon`} apart, and at most the size of a
      greedy cover of them all. With ${tex`n`} = ${formatNumber(settings.samples)}, Corollary 1 asks for ${tex`\varepsilon`} =
      ${quantity(data.corollaryEpsilon, { digits: 2 })}, where it is ${quantity(data.corollaryBalls.packing)}, and ${greedy(data.corollaryBalls)}.</li>
    ${data.oneHot ? nothing : html`<li>Beliefs here are not one-hot, so the rows marked † are computed as defined, but need not control FDVF: its own ratio does.</li>`}
  </ul>`;
}
