import { css, html, nothing } from "lit";
import type { Example2Data, Example2Tapes, Measured } from "#wasm";
import { panels, quantity, tex } from "../../charts/index.ts";
import type { AnyValues } from "../../controls/settings.ts";
import { builtIn, choice, defineFigure, integer, numbers, real, seed } from "../../element/figure.ts";
import { curveRows, errorRate } from "../curves.ts";
import { errorAgainstEpisodes, errorRows, measure, measureOwn } from "../experiment.ts";
import { clamp01 } from "../marks.ts";
import { reuse } from "../reuse.ts";
import { sensorAccuracy, sharpness } from "../ring-settings.ts";
import { cost, forgetting, growthMeasured, windowsNeeded } from "./charts.ts";
import { race } from "./race.ts";
import { TAPE_LENGTH, tapes } from "./tapes.ts";

type Data = Example2Data & { tapes?: Example2Tapes; measured?: Measured };

/** The player spends this many steps on the race, after one for each observation. */
const RACE_STEPS = 4;
const TAPE = { min: 0, max: 1, whole: true };
const TAPE_SETTINGS = ["firstTape", "secondTape", "windowLength"];

const isNoisy = ({ model }: AnyValues, own: boolean): boolean => !own && model !== "one-hot";

function whichRate({ oneHot, ratioStep, races: [simple, own] }: Example2Data): unknown {
  const rate = own.rate ? html`Theorem 10’s bound falls as about ${errorRate(own.rate)}.` : nothing;
  if (oneHot)
    return html`${rate} Beliefs here are one-hot, so the largest weight (${tex`L_\infty`} coverage) may stand in for the theorem’s own measure.`;
  return html`${rate} The largest weight (${tex`L_\infty`} coverage) ${simple.rate ? html`would give an error of about ${errorRate(simple.rate)} from ${tex`n`} episodes, but it` : nothing}
    applies only if the past reveals the state (one-hot beliefs), and here it doesn’t. Theorem 10’s cost is measured ${ratioStep} steps into an episode.`;
}

export default defineFigure({
  title: "Example 2: a longer window mimics the policy better, but needs more data",
  hint: html`Drag the edge of the <span class="abstract">window</span>, or click an <span class="history">old symbol</span> to
    flip it, and watch the <span class="gap">gaps</span> at the end.`,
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
      when: builtIn,
    }),
    keep: real({
      label: "Policy’s memory",
      symbol: "k",
      value: 0.4,
      min: 0.05,
      max: 0.9,
      step: 0.05,
      when: builtIn,
    }),
    model: choice({
      label: "Model",
      value: "workshop",
      options: { workshop: "Machine", "one-hot": "One-hot", ring: "Ring" },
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
    .gain { fill: currentColor; fill-opacity: 0.14; stroke: currentColor; stroke-dasharray: 3 3; }
    svg .band.gap { fill-opacity: 0.2; }
  `,
  async compute(job): Promise<Data> {
    const { settings, inputs } = job;
    const [data, tapes] = await Promise.all([
      reuse<Example2Data>(job, "example-2", TAPE_SETTINGS),
      inputs.model ? undefined : job.call<Example2Tapes>(settings, "example-2-tapes"),
    ]);
    const joined = (measured?: Measured): Data => ({ ...data, tapes, measured });
    if (!job.shows("error") || (inputs.model && !settings.measureOwn)) return joined();
    const options = { ignore: ["epsilon", ...TAPE_SETTINGS], patient: true };
    return joined(await measure(job, "example-2-error", (measured) => job.show(joined(measured)), options));
  },
  panels: {
    picture: {
      draw(view) {
        const { data, settings, width, time } = view;
        // A user's model has no pair of tapes that is sure to be possible, so all its windows are shown at once.
        const fading = (wide: number): unknown =>
          data.tapes
            ? html`<div class="chart-title">A shared window narrows the gap between two pasts</div>
                ${tapes(data.tapes, view, wide, width < 620 ? 56 : 92)}`
            : forgetting(data, settings.epsilon, wide);
        const progress = data.tapes ? clamp01((time - TAPE_LENGTH + 1) / RACE_STEPS) : 1;
        return panels(width, [fading, (wide) => race(data, wide, width < 620 ? 50 : 76, progress)], {
          shares: [3, 2],
          minWidth: 280,
        });
      },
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
  more: "every window, and measured error",
  player: {
    steps: ({ data }) => (data.tapes ? TAPE_LENGTH - 1 + RACE_STEPS : 0),
    seconds: 0.35,
    label: (step, { data }) =>
      !data.tapes ? "" : step < TAPE_LENGTH ? `Observation ${step + 1}` : "Gain and cost",
  },
  names: ({ settings }) => ({ target: `fading average, k = ${settings.keep}, β = ${settings.beta}` }),
  caption: ({ data, settings }) =>
    html`${
      data.tapes
        ? html`This policy acts on a fading average of what it observes. After ${settings.windowLength} shared ${settings.windowLength === 1 ? "observation" : "observations"}, the beliefs are
          ${quantity(data.tapes.beliefGaps.at(-1), { digits: 2 })} apart (adding both states’ differences) and the policy’s choices
          ${quantity(data.tapes.policyGaps.at(-1), { digits: 2 })}${
            data.tapes.policyBound
              ? html` (${quantity(data.tapes.policyBound, { digits: 2 })} for any two pasts)`
              : nothing
          }.`
        : html`${windowsNeeded(data, settings.epsilon)} ${growthMeasured(data)}`
    }
    ${whichRate(data)}`,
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
