// Runs one of the core's experiments across the workers, and draws an error against the number of episodes.
import { html, nothing } from "lit";
import type { Curve, Measured } from "#wasm";
import { type Cell, formatQuantity, lineChart, type Point } from "../charts/index.ts";
import { type Job, toggle } from "../element/figure.ts";
import { curveRows } from "./curves.ts";

/** The wait between summaries of unfinished work doubles: late runs change little, and drawing slows the workers. */
const [FIRST_REDRAW_MS, LAST_REDRAW_MS] = [100, 600];
/** A figure that has other things to draw waits this long, so that a slider in motion starts no experiment. */
const SETTLE_MS = 200;

/** On a user's model an experiment takes many seconds, so it waits to be asked for. */
export const measureOwn = toggle({
  label: "Measure an estimator’s error",
  value: false,
  when: (_, own) => own,
});

/** The parts that each experiment has finished so far, and what they were made from. */
const kept = new Map<string, { source: unknown[]; parts: unknown[] }>();

type Options = {
  /** Settings that the experiment doesn't depend on, so that changing them repeats none of it. */
  ignore?: string[];
  /** Whether to let the controls settle first. */
  patient?: boolean;
  /** What to send in place of the figure's own settings. */
  settings?: object;
};

/** Streams an experiment's parts, showing summaries as they grow. Work that was stopped goes on from where it was. */
export async function measure<Summary extends { parts: number } = Measured>(
  job: Job<object>,
  name: string,
  show: (summary: Summary) => void,
  { ignore = [], patient = false, settings = job.settings }: Options = {},
): Promise<Summary> {
  const { inputs } = job;
  const text = JSON.stringify(settings, (key, value) => (ignore.includes(key) ? undefined : value));
  const source = [text, inputs.model, inputs.target, inputs.behavior];
  const before = kept.get(name);
  const parts = before?.source.every((each, i) => each === source[i]) ? before.parts : [];
  kept.set(name, { source, parts });

  const summarise = () => job.call<Summary>({ ...settings, parts: parts.filter(Boolean) }, name);
  const first = await summarise();
  const missing = Array.from({ length: first.parts }, (_, part) => part).filter((part) => !parts[part]);
  if (missing.length === 0) return first;
  show(first);
  if (patient) await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));

  let [due, wait, drawn] = [0, FIRST_REDRAW_MS, 0];
  const gather = async (results: unknown[]): Promise<void> => {
    for (const [i, result] of results.entries()) parts[missing[i]] ??= result;
    const done = parts.filter(Boolean).length;
    // One part is only the true value, so the first run may come second, and is not kept waiting.
    if (done > 2 && performance.now() < due) return;
    due = Infinity;
    const summary = await summarise();
    if (done > drawn) show(summary);
    drawn = Math.max(drawn, done);
    [due, wait] = [performance.now() + wait, Math.min(2 * wait, LAST_REDRAW_MS)];
  };
  await job.stream(
    missing.map((part) => ({ ...settings, part })),
    gather,
    name,
  );
  return summarise();
}

/** With a band of two standard errors. */
export const withBand = (errors: Curve): Point[] =>
  errors.map(({ x, y }) => {
    const [value, noise] = [y.value ?? 0, 2 * (y.standardError ?? 0)];
    return { x, y, low: Math.max(value - noise, value / 3), high: value + noise };
  });

/** One estimator's measured error beside a rate of the paper's. */
export const errorAgainstEpisodes =
  (measured: Measured, estimator: string, rate: string, height?: number) =>
  (width: number): unknown => {
    const [{ errors, slope, unavailable }] = measured.methods;
    return html`${lineChart({
      width,
      height,
      title: html`Measured error${slope ? `: slope ${formatQuantity(slope, 2)}` : nothing}`,
      description: `The root mean square error of ${estimator} against the number of episodes, beside a line of slope ${rate}`,
      x: { label: "Episodes n", scale: "log", include: measured.points },
      y: { label: "Root mean square error", scale: "log" },
      empty: unavailable ? "The estimator could not run." : "No run has finished yet.",
      series: [
        { label: estimator, tone: "gap", mark: "line-dots", points: withBand(errors) },
        { label: `slope ${rate}`, tone: "muted", dash: "dashed", points: measured.reference },
      ],
    })}${unavailable ? html`<p class="small">${unavailable}</p>` : nothing}`;
  };

export const errorRows = ({ methods: [{ errors, slope }], truth }: Measured): Cell[][] => [
  ["true value", null, truth],
  ["slope of the measured error", null, slope],
  ...curveRows({ "measured error, by n": errors }),
];
