// What the table's cells leave unsaid.
import { html, nothing } from "lit";
import { formatNumber, htmlText, quantity, tex } from "../../charts/index.ts";
import { ROWS, type RowName, type Table1View } from "./rows.ts";
import { greedy } from "./table.ts";

export function notes({ data, settings }: Table1View): unknown {
  const lifted = (Object.keys(ROWS) as RowName[]).map((row) =>
    data[row].lifted
      ? html` Its own ${htmlText(ROWS[row].name)} on histories is ${quantity(data[row].lifted, { digits: 4 })}.`
      : nothing,
  );
  return html`<ul>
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
