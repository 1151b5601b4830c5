// The constants that a bound is made of, and whether its conditions hold.
import { html, nothing, type TemplateResult } from "lit";
import type { GuaranteesAt, GuaranteesData } from "#wasm";
import { formatNumber, quantity, tex } from "../../charts/index.ts";

/** By the core's name for each constant. */
const SYMBOLS: Record<string, unknown> = {
  R_max: tex`R_{\max}`,
  gamma: tex`\gamma`,
  lambda: tex`\lambda`,
  L_pi: tex`L_\pi`,
  L_V: tex`L_V`,
  L_Q: tex`L_Q`,
  L_phi: tex`L_\phi`,
  L_E: tex`L_{\mathcal E}`,
  norms: tex`\|\mathcal V\|, \|\Theta\|`,
  C_mu: tex`C_\mu`,
  min_pi_b: tex`\min \pi_b`,
  min_P_o: tex`\min P(o)`,
  c: tex`c`,
  h: tex`h`,
};

export function constants(data: GuaranteesData, at: GuaranteesAt): TemplateResult {
  const shown = at.abstractions[at.best ?? at.least ?? 0];
  const conditions = [
    ...(shown?.conditions ?? []).map((condition) => ({
      ...condition,
      about: `, for a window of ${shown.size}`,
    })),
    ...(at.corollary?.condition ? [{ ...at.corollary.condition, about: "’s least n" }] : []),
  ];
  return html`<table class="data constants">
    <tbody>
      ${data.constants.map(
        ({
          name,
          meaning,
          value,
        }) => html`<tr><td>${SYMBOLS[name] ?? nothing}</td><th scope="row">${meaning}</th>
          <td class="numeric">${quantity(value, { basis: true })}</td></tr>`,
      )}
      ${conditions.map(
        ({ name, about, left, right, met }) => html`<tr>
          <th scope="row" colspan="2">${name}${about}:
            <span class="number">${formatNumber(left, 2)} ${met ? "≤" : ">"} ${formatNumber(right, 2)}</span></th>
          <td class="numeric"><strong>${met ? "met" : "not met"}</strong></td>
        </tr>`,
      )}
    </tbody>
  </table>`;
}
