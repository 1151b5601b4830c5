import { css, html, nothing } from "lit";
import type { Example2Data, Example2Tapes, Measured } from "#wasm";
import { panels, tex } from "../../charts/index.ts";
import type { AnyValues } from "../../controls/settings.ts";
import { builtIn, choice, defineFigure, integer, numbers, real, seed } from "../../element/figure.ts";
import { curveRows, errorRate } from "../curves.ts";
import { errorAgainstEpisodes, errorRows, measure, measureOwn } from "../experiment.ts";
import { reuse } from "../reuse.ts";
import { sensorAccuracy, sharpness } from "../ring-settings.ts";
import { cost, forgetting, growthMeasured, windowsNeeded } from "./charts.ts";
import { race } from "./race.ts";
import { TAPE_LENGTH, tapes } from "./tapes.ts";

type Data = Example2Data & { tapes?: Example2Tapes; measured?: Measured };

const TAPE = { min: 0, max: 1, whole: true };
const TAPE_SETTINGS = ["firstTape", "secondTape", "windowLength"];

const isNoisy = ({ model }: AnyValues, own: boolean): boolean => !own && model !== "one-hot";

function whichRate({ oneHot, ratioStep, races: [simple, own] }: Example2Data): unknown {
  const rate = own.rate
    ? html`With ${tex`n`} episodes and the best window for them, Theorem 10’s bound falls as about ${errorRate(own.rate)}.`
    : own.outcome === "unknown"
      ? "No rate is measured."
      : "No rate follows from Theorem 10.";
  if (oneHot)
    return html`Beliefs here are one-hot, so no errors cancel, and the data needed is the largest weight. ${rate}`;
  return html`Beliefs here are not one-hot, so errors can cancel; the data needed is measured at step ${ratioStep}. ${rate}
    ${simple.rate ? html`The largest weight alone would suggest ${errorRate(simple.rate)}, but it does not apply.` : nothing}`;
}

export default defineFigure({
  title: "A longer window mimics the policy better, but needs more data",
  hint: html`Shorten the <span class="target">policy’s</span> memory, and then blur the sensor.`,
  own: {
    title: "Forgetting, against the growth of coverage",
    hint: html`The quicker the model and the <span class="target">policy</span> forget, the shorter the window that can stand
      in for the history.`,
  },
  settings: {
    windowLength: integer({
      label: "Shared window",
      symbol: "T",
      value: 5,
      min: 1,
      max: TAPE_LENGTH - 1,
      control: "more",
      when: builtIn,
    }),
    keep: real({
      label: "Share of memory kept",
      symbol: "k",
      value: 0.4,
      min: 0.05,
      max: 0.9,
      step: 0.05,
      when: builtIn,
    }),
    model: choice({
      label: "Model",
      value: "one-hot",
      options: {
        "one-hot": "Machine with a clear sensor and certain wear",
        workshop: "Machine (good, worn)",
        ring: "Ring of two",
      },
      control: "more",
      when: builtIn,
    }),
    mixing: real({
      label: "Model’s mixing",
      symbol: "ρ",
      value: 0.1,
      min: 0.05,
      max: 0.9,
      step: 0.05,
      control: "more",
      when: isNoisy,
    }),
    epsilon: real({
      label: "Tolerance",
      symbol: "ε",
      value: 0.01,
      min: 0.0001,
      max: 1,
      scale: "log",
      control: "more",
    }),
    horizon: integer({
      label: "Horizon",
      symbol: "H",
      value: 20,
      min: 5,
      max: 100,
      scale: "log",
      control: "more",
    }),
    beta: { ...sharpness, value: 3 },
    accuracy: { ...sensorAccuracy(0.75), when: isNoisy },
    firstTape: numbers({ label: "The first tape", value: [1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1], ...TAPE }),
    secondTape: numbers({ label: "The second tape", value: [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0], ...TAPE }),
    measureOwn,
    seed: seed(),
  },
  takesModel: true,
  styles: css`
    .slot { fill: var(--paper); stroke: currentColor; stroke-opacity: 0.5; }
    .pressable:hover .slot { stroke-opacity: 1; }
    .symbol { fill: none; stroke: currentColor; stroke-width: 2px; stroke-linecap: round; stroke-linejoin: round; }
    .window { fill: currentColor; fill-opacity: 0.07; stroke: currentColor; stroke-width: 1.5px; }
    svg .band.gap { fill-opacity: 0.2; }
  `,
  roughFirst: true,
  async compute(job): Promise<Data> {
    const { settings, inputs } = job;
    const [data, tapes] = await Promise.all([
      reuse<Example2Data>(job, "example-2", TAPE_SETTINGS),
      !inputs.model && job.shows("tapes") ? job.call<Example2Tapes>(settings, "example-2-tapes") : undefined,
    ]);
    const joined = (measured?: Measured): Data => ({ ...data, tapes, measured });
    if (!job.shows("error") || (inputs.model && !settings.measureOwn)) return joined();
    const options = { ignore: ["epsilon", ...TAPE_SETTINGS], patient: true };
    return joined(await measure(job, "example-2-error", (measured) => job.show(joined(measured)), options));
  },
  panels: {
    picture: {
      draw: ({ data, settings, inputs, width }) =>
        html`${inputs.model ? forgetting(data, settings.epsilon, width) : nothing}${race(data, width)}`,
    },
    tapes: {
      title: "Two pasts that share a window",
      draw: (view) =>
        view.data.tapes
          ? html`${tapes(view.data.tapes, view, Math.min(view.width, 720), 70)}
              <p class="small">Drag the edge of the window, or press an old symbol to flip it.</p>`
          : html`<p class="small">Your model has no pair of pasts that is sure to be possible.</p>`,
    },
    windows: {
      title: "Every length of window",
      draw: ({ data, settings, width }) =>
        html`${panels(width, [(wide) => forgetting(data, settings.epsilon, wide), (wide) => cost(data, wide)])}
          <p class="small">${windowsNeeded(data, settings.epsilon)} ${growthMeasured(data)}</p>`,
    },
    error: {
      title: "The error that FDVF really makes",
      draw: ({ data, width }) =>
        data.measured
          ? errorAgainstEpisodes(data.measured, "FDVF", "−1/4")(Math.min(width, 620))
          : html`<p class="small">Tick “${measureOwn.label}” to run it.</p>`,
    },
  },
  more: "two pasts, every window, and measured error",
  actions({ live, inputs, set }) {
    if (inputs.model) return nothing;
    const clear = live.model === "one-hot";
    return html`<button type="button" @click=${() => set({ model: clear ? "workshop" : "one-hot" })}>${
      clear ? "Blur the sensor" : "Make the sensor clear"
    }</button>`;
  },
  names: ({ settings }) => ({ target: `fading average, k = ${settings.keep}, β = ${settings.beta}` }),
  discount: () => 1,
  caption: ({ data, settings, inputs }) =>
    html`${inputs.model ? html`${windowsNeeded(data, settings.epsilon)} ${growthMeasured(data)}` : nothing} ${whichRate(data)}`,
  table: ({ data, settings }) => ({
    columns: ["curve", "window T, or step", "value"],
    rows: [
      ["window that the belief needs", null, data.modelWindow],
      ["window that the policy needs", null, data.policyWindow],
      ["factor k on the policy’s gap", null, data.fading.kind === "geometric" ? data.fading.factor : null],
      ...["L∞ coverage", "the FDVF ratio, squared"].flatMap((name, i) => [
        [`factor g on ${name}`, data.races[i].growth?.to, data.races[i].growth?.factor],
        [`exponent of the rate, by ${name}`, null, data.races[i].rate],
      ]),
      ["L∞ coverage on histories", settings.horizon, data.historyCoverage],
      ...(data.tapes?.beliefGaps ?? []).map((gap, i) => ["gap between the tapes’ beliefs", i + 1, gap]),
      ...(data.tapes?.policyGaps ?? []).map((gap, i) => ["gap between the tapes’ policies", i + 1, gap]),
      ...(data.measured ? errorRows(data.measured) : []),
      ...curveRows({
        "L∞ coverage on windows": data.coverage,
        [`FDVF ratio on windows, at step ${data.ratioStep}`]: data.ratio,
        "diameter of beliefs, from above": data.upper,
        "diameter of beliefs, from below": data.lower,
        "diameter of the policy, from above": data.policy,
      }),
    ],
  }),
});
