import { html, nothing } from "lit";
import type { Example2Data, Measured, Quantity } from "#wasm";
import { formatQuantity, lineChart, panels, quantity, tex } from "../../charts/index.ts";
import { builtIn, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { curveRows, errorRate } from "../curves.ts";
import { errorAgainstEpisodes, errorRows, measure, measureOwn } from "../experiment.ts";
import { sensorAccuracy, sharpness } from "../ring-settings.ts";

type Data = Example2Data & { measured?: Measured };

const forgetting =
  (data: Example2Data, epsilon: number) =>
  (width: number): unknown =>
    lineChart({
      width,
      title: "How fast the past fades",
      description:
        "How far apart beliefs, and the policy’s choices, can be when the last T observations agree",
      x: { label: "Window T", whole: true },
      y: { label: "Largest distance within a window", scale: "log", min: 1e-5, max: 3 },
      series: [
        { label: "belief, from above", tone: "teal", points: data.upper },
        { label: "from below", tone: "teal", dash: "dotted", points: data.lower },
        { label: "policy, from above", tone: "purple", points: data.policy },
      ],
      rules: [
        { y: epsilon, label: "ε", tone: "ink" },
        { x: data.modelWindow, tone: "teal" },
        { x: data.policyWindow, tone: "purple" },
      ],
    });

const coverage =
  (data: Example2Data) =>
  (width: number): unknown =>
    lineChart({
      width,
      title: "What a longer window costs",
      description: "L∞ coverage on windows against their length, and on histories",
      x: { label: "Window T", whole: true },
      y: { label: "L∞ coverage", scale: "log", include: [1] },
      series: [{ label: "windows", tone: "abstract", mark: "line-dots", points: data.coverage }],
      rules: [
        {
          y: data.historyCoverage,
          label: `histories ${formatQuantity(data.historyCoverage)}`,
          tone: "history",
        },
      ],
    });

const needed = (window: Quantity | null | undefined, data: Example2Data): unknown =>
  window ? html`a window of ${quantity(window)}` : `no window up to ${data.upper.length} that can be shown`;

export default defineFigure({
  title: "Example 2: a past that fades",
  hint: html`Let the <span class="teal">model</span> or the <span class="purple">policy</span> forget more slowly, and watch
    the window that reaches ${tex`\varepsilon`} grow.`,
  own: {
    title: "How fast the past fades",
    hint: html`The quicker the <span class="teal">model</span> and the <span class="purple">policy</span> forget, the
      shorter the window that can stand in for the history.`,
  },
  settings: {
    mixing: real({
      label: "Model’s mixing",
      symbol: "ρ",
      value: 0.4,
      min: 0.05,
      max: 0.9,
      step: 0.05,
      when: builtIn,
    }),
    keep: real({
      label: "Policy’s memory",
      symbol: "k",
      value: 0.3,
      min: 0.05,
      max: 0.9,
      step: 0.05,
      when: builtIn,
    }),
    epsilon: real({ label: "Tolerance", symbol: "ε", value: 0.01, min: 0.0001, max: 1, scale: "log" }),
    horizon: integer({
      label: "Horizon",
      symbol: "H",
      value: 20,
      min: 5,
      max: 100,
      scale: "log",
      control: "more",
    }),
    beta: sharpness,
    accuracy: sensorAccuracy(0.8),
    measureOwn,
    seed: seed(),
  },
  takesModel: true,
  async compute(job): Promise<Data> {
    const data = await job.call<Example2Data>();
    if (job.inputs.model && !job.settings.measureOwn) return data;
    const joined = (measured: Measured): Data => ({ ...data, measured });
    const options = { ignore: ["epsilon"], patient: true };
    return joined(await measure(job, "example-2-error", (measured) => job.show(joined(measured)), options));
  },
  draw: ({ data, settings, width }) =>
    panels(width, [
      forgetting(data, settings.epsilon),
      coverage(data),
      ...(data.measured ? [errorAgainstEpisodes(data.measured, "FDVF", "−1/4")] : []),
    ]),
  caption: ({ data, settings }) =>
    html`To come within ${tex`\varepsilon`} = ${settings.epsilon}, the <span class="teal">belief</span> needs
      ${needed(data.modelWindow, data)} and the <span class="purple">policy</span> ${needed(data.policyWindow, data)}.
      ${data.growth ? html`Each further observation multiplies coverage by ${quantity(data.growth)}` : nothing}${
        data.growth && data.fading
          ? html` and the policy’s distance by ${quantity(data.fading, { digits: 2 })}`
          : nothing
      }${data.growth ? "." : nothing}
      ${
        data.rate
          ? html`The bound then falls as about ${errorRate(data.rate)}; the paper’s case gives ${tex`n^{-1/4}`}.`
          : "The past does not fade faster than coverage grows, so no rate follows."
      }`,
  table: ({ data, settings }) => ({
    columns: ["curve", "window T", "value"],
    rows: [
      ["window that the belief needs", null, data.modelWindow],
      ["window that the policy needs", null, data.policyWindow],
      ["exponent of the rate", null, data.rate],
      ["L∞ coverage on histories", settings.horizon, data.historyCoverage],
      ...(data.measured ? errorRows(data.measured) : []),
      ...curveRows({
        "L∞ coverage on windows": data.coverage,
        "diameter of beliefs, from above": data.upper,
        "diameter of beliefs, from below": data.lower,
        "diameter of the policy, from above": data.policy,
      }),
    ],
  }),
});
