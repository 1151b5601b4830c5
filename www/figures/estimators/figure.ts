import { html, nothing } from "lit";
import type { Contestant, Measured, Sweep } from "#wasm";
import {
  type AxisSpec,
  formatNumber,
  lineChart,
  panels,
  quantity,
  type Series,
  toNumber,
} from "../../charts/index.ts";
import { builtIn, choice, choices, defineFigure, integer, real, seed } from "../../element/figure.ts";
import { measure } from "../experiment.ts";
import { EVERY_METHOD, METHODS } from "./methods.ts";
import { spread } from "./spread.ts";

const AXES: Record<Sweep, AxisSpec & { symbol: string }> = {
  horizon: { label: "Horizon H", symbol: "H", scale: "log", whole: true },
  episodes: { label: "Episodes n", symbol: "n", scale: "log", whole: true },
  epsilon: { label: "Radius ε", symbol: "ε", scale: "log" },
  window: { label: "Window T", symbol: "T", whole: true },
};

/** A line that climbs more than this many times above the best error runs off the chart, so that the others stay apart. */
const TALLEST = 2000;

const orChosen = (value: number): string => (value === 0 ? "from the data" : String(value));

const uses =
  (...methods: Contestant[]) =>
  (settings: { methods?: Contestant[] }): boolean =>
    methods.some((method) => settings.methods?.includes(method));
const usesFeatures = uses("double-sampling", "abstract-double-sampling", "lstd", "single-sampling");

function errors(data: Measured, methods: Contestant[], sweep: Sweep, width: number): unknown {
  const series: Series[] = methods.map((method, i) => ({
    ...METHODS[method],
    points: data.methods[i].errors,
  }));
  const heights = series.flatMap(({ points }) => points.map(({ y }) => toNumber(y))).filter((y) => y > 0);
  if (data.importanceErrors.length > 0)
    series.push({ label: "IS, in theory", tone: "rose", dash: "dotted", points: data.importanceErrors });
  const ceiling = Math.max(TALLEST * Math.min(...heights), 3 * Math.max(...heights));
  return lineChart({
    width,
    height: Math.max(width < 420 ? 270 : 340, 16 * series.length + 90),
    title: sweep === "horizon" ? "Error for each step" : "Error",
    description: `Each method’s root mean square error, against ${AXES[sweep].label}`,
    x: {
      ...AXES[sweep],
      include: data.places,
      ticks: sweep !== "episodes" && (width > 420 || data.places.length < 7) ? data.places : undefined,
    },
    y: {
      label: "Root mean square error",
      scale: "log",
      max: data.importanceErrors.some(({ y }) => toNumber(y) > ceiling) ? ceiling : undefined,
    },
    series,
    rules: data.focus === data.places.at(-1) ? [] : [{ x: data.focus }],
  });
}

const named = (method: Contestant): unknown =>
  html`<span class=${METHODS[method].tone}>${METHODS[method].label}</span>`;

/** What the methods that had a free hand chose on the first log. */
function chosen(
  data: Measured,
  methods: Contestant[],
  free: (setting: "epsilon" | "window") => boolean,
): string {
  const picks = methods.flatMap((method, i) => {
    const { label, reads } = METHODS[method];
    const value = reads && free(reads) && data.methods[i].first?.[reads];
    return value ? [`${AXES[reads].symbol} = ${value} (${label})`] : [];
  });
  return picks.length > 0 && picks.length < 5
    ? `The first log chose ${new Intl.ListFormat("en-GB").format(picks)}.`
    : "";
}

export default defineFigure({
  title: "Every estimator on the same logs",
  hint: html`Lower is better. As the horizon grows, estimators on <span class="history">histories</span> fall behind those on a
    <span class="abstract">cover</span>, or on a <span class="teal">window</span> that is long enough.`,
  own: {
    title: "Every estimator on the same logs",
    hint: html`Logs are drawn from the behaviour policy, and each estimate is compared with the target’s true value. Lower is better.`,
  },
  settings: {
    model: choice({
      label: "Model",
      value: "machine",
      options: { machine: "Machine", drift: "Drift", wear: "Wear", tiger: "Tiger", C: "Ring of three" },
      when: builtIn,
    }),
    sweep: choice({
      label: "Error against",
      value: "horizon",
      options: { horizon: "H", episodes: "n", epsilon: "ε", window: "T" },
    }),
    horizon: integer({
      label: "Horizon",
      symbol: "H",
      value: 64,
      min: 2,
      max: 256,
      stops: [2, 4, 8, 12, 16, 20, 32, 48, 64, 128, 256],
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
    }),
    windowLength: integer({ label: "Window", symbol: "T", value: 0, min: 0, max: 8, format: orChosen }),
    methods: choices<Contestant>({
      label: "Methods",
      value: ["is", "wpdis", "fqe-history", "truncated-is", "fdvf", "fqe-cover", "double-sampling"],
      options: Object.fromEntries(EVERY_METHOD.map((method) => [method, METHODS[method].name])) as Record<
        Contestant,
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
    runs: integer({ label: "Runs", value: 12, min: 2, max: 200, scale: "log", control: "more" }),
    seed: seed(),
  },
  presets: [
    { label: "The curse of horizon", settings: {} },
    {
      label: "The curse of memory",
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
  compute: (job) => measure(job, "estimators", job.show),
  draw({ data, settings: { methods, sweep }, width }) {
    const title = html`Each run, at <var>${AXES[sweep].symbol}</var> = ${formatNumber(data.focus)}`;
    return html`${panels(width, [(w) => errors(data, methods, sweep, w), (w) => spread(data, methods, title, w)], { shares: [4, 3] })}
      ${methods.map((method, i) => (data.methods[i].unavailable ? html`<p class="small">${named(method)}: ${data.methods[i].unavailable}</p>` : nothing))}`;
  },
  caption({ data, settings }) {
    const { methods, sweep } = settings;
    const given = { epsilon: settings.epsilon, window: settings.windowLength };
    const [best, worst] = [data.ranking[0], data.ranking.at(-1) ?? 0];
    if (best === undefined) return "No estimate has come in.";
    const error = (place: number): unknown =>
      html`${named(methods[place])} (${quantity(data.methods[place].error, { digits: 2 })})`;
    return html`At <var>${AXES[sweep].symbol}</var> = ${formatNumber(data.focus)} the true value is
      ${quantity(data.truth, { digits: 4, basis: true })}${data.discount < 1 ? `, with a discount of ${data.discount}` : nothing}.
      Over ${data.methods[best].estimates.length} runs, the least error is that of
      ${error(best)}${worst === best ? nothing : html`, and the greatest that of ${error(worst)}`}.
      ${chosen(data, methods, (setting) => given[setting] === 0 && sweep !== setting)}`;
  },
  table: ({ data, settings: { methods, sweep } }) => {
    const error = sweep === "horizon" ? "error for each step" : "error";
    return {
      columns: ["method", "figure", AXES[sweep].symbol, "value"],
      rows: [
        ...data.truths.map(({ x, y }) => ["", "true value", x, y]),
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
