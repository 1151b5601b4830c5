import { css, html, nothing } from "lit";
import type { Measured, Method, Sweep } from "#wasm";
import {
  type AxisSpec,
  count,
  formatNumber,
  lineChart,
  panels,
  quantity,
  type Series,
  toNumber,
} from "../../charts/index.ts";
import { builtIn, choice, choices, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { measure } from "../experiment.ts";
import { FAMILIES } from "../theory-parts.ts";
import { dots } from "./dots.ts";
import { EVERY_METHOD, lineStyles, METHODS } from "./methods.ts";

const MOST_RUNS = 200;
const OPENING: Method[] = ["wpdis", "fqe-cover", "double-sampling"];
const NEUTRAL = "Estimates from many logs, against the truth";

type Swept = Exclude<Sweep, "none">;

const AXES: Record<Swept, AxisSpec & { symbol: string }> = {
  horizon: { label: "Horizon H", symbol: "H", scale: "log", whole: true },
  episodes: { label: "Episodes n", symbol: "n", scale: "log", whole: true },
  epsilon: { label: "Radius ε", symbol: "ε", scale: "log" },
  window: { label: "Window T", symbol: "T", whole: true },
};

/** A line that climbs more than this many times above the best error runs off the chart, so that the others stay apart. */
const TALLEST = 2000;

const orChosen = (value: number): string => (value === 0 ? "from the data" : String(value));

const uses =
  (...methods: Method[]) =>
  (settings: { methods?: Method[] }): boolean =>
    methods.some((method) => settings.methods?.includes(method));
const usesFeatures = uses("double-sampling", "abstract-double-sampling", "lstd", "single-sampling");

const inFamily = ({ model }: { model?: string }, own: boolean): boolean =>
  !own && model !== undefined && model in FAMILIES;
const ofFamily = { control: "more", when: inFamily } as const;

function errors(data: Measured, methods: Method[], sweep: Swept, width: number): unknown {
  const styles = lineStyles(methods);
  const series: Series[] = methods.map((method, i) => ({
    ...METHODS[method],
    ...styles[i],
    points: data.methods[i].errors,
  }));
  const heights = series.flatMap(({ points }) => points.map(({ y }) => toNumber(y))).filter((y) => y > 0);
  if (data.importanceErrors.length > 0)
    series.push({ label: "IS, in theory", tone: "muted", dash: "dotted", points: data.importanceErrors });
  const ceiling = Math.max(TALLEST * Math.min(...heights), 3 * Math.max(...heights));
  return lineChart({
    width,
    height: Math.max(width < 420 ? 270 : 340, 16 * series.length + 90),
    title:
      sweep === "horizon"
        ? "Error for each step, against the horizon"
        : `Error against ${AXES[sweep].symbol}`,
    empty: "No method has an error above 0 to draw.",
    description: `Each method’s root mean square error, against ${AXES[sweep].label}`,
    x: {
      ...AXES[sweep],
      include: data.points,
      ticks: sweep !== "episodes" && (width > 420 || data.points.length < 7) ? data.points : undefined,
    },
    y: {
      label: "Root mean square error",
      scale: "log",
      max: data.importanceErrors.some(({ y }) => toNumber(y) > ceiling) ? ceiling : undefined,
    },
    series,
    rules: data.focus === data.points.at(-1) ? [] : [{ x: data.focus }],
  });
}

const named = (method: Method): unknown =>
  html`<span class=${METHODS[method].tone}>${METHODS[method].label}</span>`;

/** Says which methods have the least error and the most, and never ranks those that the runs can't tell apart. */
function ranking({ least, most, methods: measured }: Measured, methods: Method[]): unknown {
  const error = (index: number): unknown => quantity(measured[index].error, { digits: 2 });
  const one = (index: number): unknown => html`${named(methods[index])} (${error(index)})`;
  const group = ([first, ...tied]: number[]): unknown =>
    html`${one(first)}${tied.length > 0 ? html` and ${tied.length > 1 ? `${tied.length} others` : one(tied[0])}` : nothing}`;
  if (most.length === 0) {
    if (least.length === 1) return html`${one(least[0])} is the only method shown`;
    return html`the methods are too close to rank: the least root mean square error is ${error(least[0])}`;
  }
  const best =
    least.length > 1
      ? "have the least root mean square error, and are too close to rank"
      : "has the least root mean square error";
  return html`${group(least)} ${best}; ${group(most)} ${most.length > 1 ? "have" : "has"} the most`;
}

export default defineFigure({
  title: "Over many steps, estimators that pool beliefs land nearer the truth",
  heading: ({ model, methods, horizon }) =>
    model === "workshop-2" && String(methods) === String(OPENING) && horizon >= 20 ? undefined : NEUTRAL,
  hint: html`Each dot is one log’s estimate, and closer to the line is better. Raise the horizon, and compare
    <span class="history">whole histories</span> with <span class="abstract">pooled ones</span>.`,
  own: {
    title: NEUTRAL,
    hint: html`Logs are drawn from the behaviour policy, and each dot is one log’s estimate. Closer to the line is better.`,
  },
  settings: {
    model: choice({
      label: "Model",
      menu: true,
      value: "workshop-2",
      options: {
        ...FAMILIES,
        machine: "Machine that breaks",
        drift: "Drift",
        wear: "Wear",
        tiger: "Tiger",
        C: "Ring of three",
      },
      control: "more",
      when: builtIn,
    }),
    sweep: choice({
      label: "Chart the error against",
      value: "none",
      options: { none: "Nothing", horizon: "H", episodes: "n", epsilon: "ε", window: "T" },
      control: "more",
    }),
    horizon: integer({
      label: "Horizon",
      symbol: "H",
      value: 40,
      min: 2,
      max: 256,
      stops: [2, 4, 8, 12, 16, 20, 32, 40, 48, 64, 128, 256],
    }),
    episodes: integer({ label: "Episodes", symbol: "n", value: 300, min: 10, max: 10_000, scale: "log" }),
    epsilon: real({
      label: "Radius",
      symbol: "ε",
      value: 0,
      min: 0,
      max: 2,
      stops: [0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6],
      format: orChosen,
      control: "more",
    }),
    windowLength: integer({
      label: "Window",
      symbol: "T",
      value: 0,
      min: 0,
      max: 8,
      format: orChosen,
      control: "more",
    }),
    methods: choices<Method>({
      label: "Methods",
      value: OPENING,
      options: Object.fromEntries(EVERY_METHOD.map((method) => [method, METHODS[method].name])) as Record<
        Method,
        string
      >,
      control: "more",
    }),
    features: choice({
      label: "Features",
      value: "tents",
      options: { tents: "Tents", bins: "Bins", linear: "Linear" },
      help: "What double sampling and its contrasts fit Q with.",
      control: "more",
      when: usesFeatures,
    }),
    penalty: real({
      label: "Stability penalty",
      symbol: "λ",
      value: 0,
      min: 0,
      max: 100,
      stops: [0, 0.1, 0.3, 1, 3, 10, 100],
      help: "From the paper’s Appendix G. It helps only where the cover is too fine for the data.",
      control: "more",
      when: usesFeatures,
    }),
    mixing: real({
      label: "Model’s mixing",
      symbol: "ρ",
      value: 0.1,
      min: 0.02,
      max: 0.8,
      stops: [0.02, 0.05, 0.1, 0.2, 0.4, 0.8],
      ...ofFamily,
    }),
    accuracy: real({
      label: "Sensor’s accuracy",
      value: 0.75,
      min: 0.55,
      max: 0.95,
      step: 0.05,
      ...ofFamily,
    }),
    beta: real({
      label: "Target’s sharpness",
      symbol: "β",
      value: 3,
      min: 0.5,
      max: 8,
      step: 0.5,
      ...ofFamily,
    }),
    discount: real({ label: "Discount", symbol: "γ", value: 1, min: 0.5, max: 1, step: 0.05, ...ofFamily }),
    runs: integer({ label: "Logs", value: 12, min: 2, max: MOST_RUNS, scale: "log", control: "more" }),
    seed: seed(),
  },
  presets: [
    {
      label: "The curse of horizon",
      settings: {
        sweep: "horizon",
        horizon: 64,
        methods: ["is", "wpdis", "fqe-history", "truncated-is", "fqe-cover"],
      },
    },
    { label: "From the log alone", settings: { methods: ["wpdis", "truncated-is", "fdvf", "fqe-fitted"] } },
    {
      label: "Windows too short and too long",
      settings: {
        model: "drift",
        sweep: "window",
        windowLength: 4,
        horizon: 20,
        episodes: 500,
        methods: ["wpdis", "truncated-is", "fdvf", "truncated-fdvf"],
      },
    },
    {
      label: "Where short windows mislead",
      settings: {
        model: "wear",
        sweep: "episodes",
        horizon: 20,
        episodes: 5000,
        windowLength: 1,
        methods: ["wpdis", "truncated-is", "fqe-window", "fdvf"],
      },
    },
    {
      label: "Why two samples",
      settings: {
        sweep: "epsilon",
        epsilon: 0.2,
        horizon: 20,
        episodes: 200,
        methods: ["fqe-cover", "double-sampling", "lstd", "single-sampling"],
      },
    },
    { label: "All methods", settings: { horizon: 32, episodes: 200, runs: 8, methods: EVERY_METHOD } },
  ],
  takesModel: true,
  styles: css`
    @media (prefers-reduced-motion: no-preference) {
      .run {
        animation: drop 0.4s ease-in;
      }
    }
    @keyframes drop {
      from {
        transform: translateY(-22px);
        opacity: 0;
      }
    }
  `,
  compute: (job) => measure<Measured>(job, "estimators", job.show, { ignore: ["runs"] }),
  discount: ({ data }) => data.discount,
  names: ({ settings, inputs }) =>
    inFamily(settings, Boolean(inputs.model)) ? { target: `softmax, β = ${settings.beta}` } : {},
  draw({ data, settings: { methods, sweep }, width }) {
    const estimates = (wide: number) => dots(data, methods, wide);
    return html`${sweep === "none" ? estimates(width) : panels(width, [(wide) => errors(data, methods, sweep, wide), estimates], { minWidth: 340 })}
      ${methods.map((method, i) => (data.methods[i].unavailable ? html`<p class="small">${named(method)}: ${data.methods[i].unavailable}</p>` : nothing))}`;
  },
  actions: ({ live, set }) =>
    html`<button type="button" ?disabled=${live.runs >= MOST_RUNS} @click=${() => set({ runs: live.runs + 1 })}>Draw another log</button>`,
  caption({ data, settings, partial }) {
    const { methods, sweep } = settings;
    const [best] = data.least;
    if (best === undefined)
      return partial ? "No estimate has come in yet." : "None of these methods could run.";
    const swept = methods.map((method) => METHODS[method].reads).find((reads) => reads === sweep);
    return html`The true value over ${count(data.horizon, "step")}${data.discount < 1 ? `, with a discount of ${data.discount},` : nothing}
      is ${quantity(data.truth, { digits: 4 })}${data.truth?.basis === "exact" ? ", exactly" : " (itself an estimate)"}. On ${count(data.methods[best].estimates.length, "log")} of
      ${count(data.episodes, "episode")}${swept ? html`, at <var>${AXES[swept].symbol}</var> = ${formatNumber(data.focus)}` : nothing},
      ${ranking(data, methods)}.`;
  },
  table: ({ data, settings: { methods, sweep } }) => {
    const error = sweep === "horizon" ? "error for each step" : "error";
    return {
      columns: ["method", "figure", AXES[sweep === "none" ? "episodes" : sweep].symbol, "value"],
      rows: [
        ...data.truths.map(({ x, y }) => [
          "",
          `true value over ${sweep === "horizon" ? "H" : data.horizon} steps`,
          x,
          y,
        ]),
        ...data.importanceErrors.map(({ x, y }) => ["IS, in theory", error, x, y]),
        ...data.methods.flatMap(({ errors, mean, first }, i) => {
          const { name } = METHODS[methods[i]];
          const details = {
            "mean estimate": mean,
            "radius, on the first log": first?.epsilon,
            "window, on the first log": first?.window,
            "guard, on the first log": first?.guard,
            "stability score, on the first log": first?.stability,
            "sums kept, on the first log": first?.moments,
          };
          return [
            ...errors.map(({ x, y }) => [name, error, x, y]),
            ...Object.entries(details).flatMap(([what, value]) =>
              value == null ? [] : [[name, what, data.focus, value]],
            ),
          ];
        }),
        ...data.methods.flatMap(({ estimates }, i) =>
          estimates.map((estimate, run) => [
            METHODS[methods[i]].name,
            `estimate of run ${run + 1}`,
            data.focus,
            estimate,
          ]),
        ),
      ],
    };
  },
});
