// The third step: whether the log can answer, why, and what would help.
import { html, nothing, type TemplateResult } from "lit";
import type { Advice, Evaluation, Level } from "#wasm";
import { type DataTable, lineChart, responsive } from "../../charts/index.ts";
import { button, messages } from "../widgets.ts";
import { answerDownloads } from "./exports.ts";
import { isStillTheLogger, type Subject } from "./requests.ts";
import type { Answer, LogSession } from "./session.ts";

const POINTS_DRAWN = 300;
const MARKS: Record<Level, string> = { supported: "✓", weak: "!", unsupported: "✕" };

export const badge = (level: Level): TemplateResult =>
  html`<span class="badge ${level}" role="img" aria-label=${level} title=${level}>${MARKS[level]}</span>`;

function meaning({ verdict, headline, estimates }: Evaluation): string {
  const isAssumed = headline && estimates[headline.index].assumption;
  if (verdict.level === "supported") return "This log can tell what the target is worth.";
  if (verdict.level === "weak" && headline)
    return isAssumed
      ? "This log can answer only under an assumption."
      : "This log gives a guide, not a firm answer.";
  return isAssumed
    ? "This log can’t answer by itself. The estimate below holds only under an assumption."
    : "This log can’t tell what the target is worth.";
}

function weightsChart({ diagnostics, checks }: Evaluation, episodes: number, width: number): TemplateResult {
  const steps = diagnostics.byStep;
  const { thresholds = [] } = checks.find(({ code }) => code === "effectiveSampleSize") ?? {};
  // Each verdict begins at the mildest threshold that leads to it.
  const rules = (["weak", "unsupported"] as const).flatMap((level) => {
    const below = thresholds.find((threshold) => threshold.level === level)?.below;
    return below ? [{ y: below, label: `${level} below` }] : [];
  });
  const stride = Math.ceil(steps.length / POINTS_DRAWN);
  const points = steps
    .map(({ effectiveSampleSize }, i) => ({ x: i + 1, y: effectiveSampleSize }))
    .filter((_, i) => i % stride === 0 || i === steps.length - 1);
  return lineChart({
    width,
    height: 240,
    description:
      "The effective sample size at each step, against the thresholds for a weak and a supported verdict",
    x: { label: "Step", whole: true },
    y: {
      label: "Effective sample size",
      scale: "log",
      include: [1, episodes, ...rules.map(({ y }) => 2 * y)],
    },
    series: [{ label: "episodes", tone: "history", points, mark: points.length > 30 ? "line" : "line-dots" }],
    rules,
  });
}

const weightsTable = ({ diagnostics }: Evaluation): DataTable => ({
  columns: ["step", "effective sample size", "mean weight"],
  rows: diagnostics.byStep.map(({ effectiveSampleSize, meanWeight }, i) => [
    i + 1,
    effectiveSampleSize,
    meanWeight,
  ]),
});

function adviceItem(session: LogSession, { remedy, amount, text }: Advice): TemplateResult {
  const shorten = () => session.change({ horizon: String(amount?.value) });
  return html`<li>${text} ${remedy === "shorterHorizon" ? button(`Set the horizon to ${amount?.value}`, shorten, "chip") : nothing}</li>`;
}

export function verdictStep(session: LogSession, subject: Subject, answer: Answer): TemplateResult {
  const { evaluation } = answer;
  const { verdict, checks, diagnostics, advice, warnings } = evaluation;
  const steps = diagnostics.byStep;
  const chart = html`<div>
    ${responsive((width) => weightsChart(evaluation, subject.log.episodes, width))}
    ${answerDownloads(session, "weights", answer, () => weightsTable(evaluation))}
  </div>`;
  const unedited = html`<p class="message">The target is still ${evaluation.headline?.difference?.direction === "same" ? "the logger’s own policy" : "the first table, of what the logger did after each observation"}. Edit the table above to ask about another.</p>`;
  const fitting = html`<li>Use a fitted model’s beliefs in place of histories. This assumes that the model is right.
    ${button("Fit a model now", () => session.fit(), "chip")} ${session.fitting.status === "busy" ? "Fitting…" : nothing}</li>`;
  const mayFit = verdict.level !== "supported" && subject.log.horizon > 1 && !session.fitting.result;
  return html`${isStillTheLogger(subject) ? unedited : nothing} ${messages(warnings)}
    <p class="verdict ${verdict.level}" data-level=${verdict.level}>
      <strong>${verdict.level}.</strong> ${meaning(evaluation)}
    </p>
    <div class="beside">
      <ul class="findings">${checks.map(
        ({ level, text }) => html`<li>${badge(level)}<div>${text}</div></li>`,
      )}</ul>
      ${steps.length > 1 ? chart : nothing}
    </div>
    ${advice.length > 0 || mayFit ? html`<h3>What would help</h3><ul class="advice">${advice.map((one) => adviceItem(session, one))}${mayFit ? fitting : nothing}</ul>` : nothing}`;
}
