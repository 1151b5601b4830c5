// The checks of the log: whether it can answer with no assumption about memory, and why.
import { html, nothing, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { type DataTable, lineChart, responsive } from "../../charts/index.ts";
import type { Answer } from "./answers.ts";
import { badge } from "./card-parts.ts";
import { answerDownloads } from "./exports.ts";
import type { Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";

const POINTS_DRAWN = 300;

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

export function verdictStep(session: LogSession, subject: Subject, answer: Answer): TemplateResult {
  const { evaluation } = answer;
  const { logVerdict: verdict, checks, diagnostics, assumptions } = evaluation;
  const steps = diagnostics.byStep;
  const chart = html`<div>
    ${responsive((width) => weightsChart(evaluation, subject.log.episodes, width))}
    ${answerDownloads(session, "weights", answer, () => weightsTable(evaluation))}
  </div>`;
  return html`<p class="log-verdict" data-level=${verdict.level}>${steps.length > 1 ? "With no assumption about how long effects last" : "On these checks"}, the verdict is <strong>${verdict.level}</strong>.</p>
    <div class="beside">
      <ul class="findings">${checks.map(
        ({ level, text }) => html`<li>${badge(level)}<div>${text}</div></li>`,
      )}</ul>
      ${steps.length > 1 ? chart : nothing}
    </div>
    <h3>What every estimate assumes</h3>
    <ul>${assumptions.map((text) => html`<li>${text}</li>`)}</ul>`;
}
