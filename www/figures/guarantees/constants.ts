// The constants that a bound is made of, and whether its conditions hold.
import { html, nothing, type TemplateResult } from "lit";
import type { GuaranteesAt, GuaranteesData } from "#wasm";
import { formatNumber, quantity, tex } from "../../charts/index.ts";

/** By the core's name for each: its symbol, and what it is. */
export const CONSTANTS: Record<string, [symbol: unknown, meaning: string]> = {
  rewardSpan: [tex`R_{\max}`, "span of the rewards"],
  policy: [tex`L_\pi`, "slope of the policy"],
  value: [tex`L_V`, "slope of V, measured as a substitute"],
  assumedValue: [tex`L_V`, "slope of V, taken as the range of returns"],
  class: [tex`L_Q`, "slope of Q, measured"],
  norms: [tex`\|\mathcal V\|, \|\Theta\|`, "sizes of the classes, taken as the range of returns"],
  ratio: [tex`C_\mu`, "largest ratio of one step"],
  leastAction: [tex`\min \pi_b`, "rarest logged action"],
  leastObservation: [tex`\min P(o)`, "rarest observation"],
  uniform: [tex`c`, "constant of Equation 82"],
  abstraction: [tex`L_\phi`, "cost of ε to the value"],
  loss: [tex`L_{\mathcal E}`, "cost of ε to the loss"],
  step: [tex`h`, "step at which coverage is found"],
};

export function constants(data: GuaranteesData, at: GuaranteesAt): TemplateResult {
  const conditions = [...at.conditions, ...(at.corollaryCondition ? [at.corollaryCondition] : [])];
  return html`<div class="chart-title">What goes into it</div>
    <table class="data constants">
      <tbody>
        ${data.constants.map(({ name, value }) => {
          const [symbol, meaning] = CONSTANTS[name];
          return html`<tr><td>${symbol}</td><th scope="row">${meaning}</th><td class="numeric">${quantity(value)}</td></tr>`;
        })}
        ${conditions.map(
          ({ name, left, right, met }) => html`<tr>
            <th scope="row" colspan="2">${name}${name.startsWith("Corollary") ? "’s least n" : nothing}:
              <span class="number">${formatNumber(left, 2)} ${met ? "≤" : ">"} ${formatNumber(right, 2)}</span></th>
            <td class="numeric"><strong class=${met ? "teal" : "rose"}>${met ? "met" : "not met"}</strong></td>
          </tr>`,
        )}
      </tbody>
    </table>`;
}
