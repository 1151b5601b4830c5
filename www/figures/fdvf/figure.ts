import { css, html } from "lit";
import type { FdvfData } from "#wasm";
import { formatPercent, quantity, toNumber } from "../../charts/index.ts";
import { defineFigure, numbers, real, toggle } from "../../element/figure.ts";
import { FAMILIES } from "../theory-parts.ts";
import { past } from "./past.ts";
import { type FdvfView, PRICES, prices, tenths } from "./prices.ts";

function caption({ data: { states, prices, sounds } }: FdvfView): unknown {
  const missed = states.filter(({ landed }) => !landed);
  if (missed.length === 0)
    return html`<b>Both land.</b> A price of ${tenths(prices[0])} for “${sounds[0]}” and ${tenths(prices[1])} for “${sounds[1]}” is a
      future-dependent value function: it needs only the sound, yet on average it gives each hidden state’s value.`;
  const misses = missed.map(
    ({ name, average, value }) =>
      `a ${name} machine averages ${tenths(toNumber(average))}, but is worth ${tenths(toNumber(value))}`,
  );
  return `Not yet: ${misses.join("; ")}.`;
}

export default defineFigure({
  title: "The state is hidden, so put its value on the sound that comes next",
  hint: html`Drag the two <span class="behavior">prices</span> until each state’s average price (the triangle) is its value. Then blur the sensor.`,
  settings: {
    accuracy: real({
      label: "Sensor’s accuracy",
      value: 0.75,
      min: 0.6,
      max: 1,
      step: 0.01,
      format: (share) => formatPercent(share, 3),
    }),
    solve: toggle({ label: "Find the prices for me", value: false }),
    prices: numbers({ label: "The price of each sound", value: [11, 1], ...PRICES }),
    spread: real({
      label: "The two pasts differ by",
      format: (share) => `${Math.round(100 * share)} points`,
      value: 0.2,
      min: 0.1,
      max: 1,
      step: 0.05,
      control: "placed",
    }),
  },
  styles: css`
    svg.drawing { margin-inline: auto; }
  `,
  compute: (job) => job.call<FdvfData>(),
  panels: {
    prices: { draw: prices },
    past: {
      title: "When all pasts lead to nearly one belief, a large error passes every test",
      hint: html`Drag the two <span class="history">pasts</span> together, and then all the way apart.`,
      draw: past,
      caption: ({ data: { pasts, ratio } }) =>
        html`Pasts that leave the machine ${formatPercent(pasts[1], 3)} and ${formatPercent(pasts[0], 3)} likely to be worn test only those two
          mixtures. An error of 1 there can be an error of ${quantity(ratio)} in each state: the <b>FDVF ratio</b> is ${quantity(ratio)}.`,
    },
  },
  more: "how the past checks the prices",
  caption,
  discount: ({ data }) => data.discount,
  names: () => ({ model: FAMILIES["workshop-2"], target: "always runs the machine" }),
  table: ({ data }) => ({
    columns: ["figure", "of", "value"],
    rows: [
      ...data.states.flatMap(({ name, value, average, sounds }) => [
        ["true value", name, value],
        ["average price", name, average],
        ...sounds.map((often, i) => [`probability of ${data.sounds[i]}`, name, often]),
      ]),
      ...data.sounds.flatMap((sound, i) => [
        ["price", sound, data.prices[i]],
        ["price that works", sound, data.solution[i]],
      ]),
      ...data.pasts.map((belief, i) => [
        `probability of ${data.states[0].name}`,
        `older history ${i + 1}`,
        belief,
      ]),
      ["FDVF ratio", null, data.ratio],
    ],
  }),
});
