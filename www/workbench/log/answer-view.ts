// One target's answer, for the card: what it is worth, how far to trust that, and what to do next.
import { html, nothing, type TemplateResult } from "lit";
import type { Difference, Estimate, Evaluation } from "#wasm";
import { formatNumber, quantity, responsive } from "../../charts/index.ts";
import { button, messages } from "../widgets.ts";
import type { Answer } from "./answers.ts";
import { cautionsOf, nextSteps, trust } from "./card-parts.ts";
import { answerOffers, nameOf } from "./exports.ts";
import { digitsFor, intervalNote } from "./intervals.ts";
import { ladderChart } from "./ladder.ts";
import { isStillTheLogger, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { regimesButton } from "./target-list.ts";

const figure = (name: string, value: unknown, note: string): TemplateResult =>
  html`<div><dt>${name}</dt><dd><span class="big">${value}</span><span class="small">${note}</span></dd></div>`;

function conclusion({ direction, interval }: Difference, { verdict, assumption }: Estimate): string {
  if (direction === "same") return "The target is the logger’s own policy.";
  if (direction === "unclear")
    return interval
      ? "The log can’t tell the target from the logger."
      : "With no interval, don’t decide on this alone.";
  const start = verdict.level === "supported" ? "The" : "On weak evidence, the";
  return `${assumption ? "If the assumption holds, the" : start} target is ${direction} than the logger.`;
}

function headlineFigures({ headline, estimates, behaviorValue, perStep }: Evaluation): TemplateResult {
  if (!headline)
    return html`<p class="conclusion">No estimate can be trusted, so none is put forward.</p>
      <p>The logger’s own value is ${quantity(behaviorValue)}.</p>`;
  const estimate = estimates[headline.index];
  const shown = perStep ?? { ...estimate, behaviorValue, difference: headline.difference };
  const { value, interval, difference } = shown;
  const [digits, each] = [digitsFor(interval), perStep ? ", for each step" : ""];
  return html`<dl class="headline">
      ${figure(`The target${each}`, quantity(value, { digits }), intervalNote(interval))}
      ${figure("The logger", quantity(shown.behaviorValue, { digits }), perStep ? "its mean reward" : "its mean return")}
      ${difference && difference.direction !== "same" ? figure("Paired difference", quantity(difference.value), intervalNote(difference.interval)) : nothing}
    </dl>
    ${difference ? html`<p class="conclusion">${conclusion(difference, estimate)}</p>` : nothing}
    ${perStep ? html`<p class="small">Summed over ${formatNumber(perStep.steps)} steps, the target is worth ${quantity(estimate.value, { digits: digitsFor(estimate.interval) })} (${intervalNote(estimate.interval)}), and the logger ${quantity(behaviorValue, { digits: digitsFor(estimate.interval) })}.</p>` : nothing}`;
}

function immediateEffect({ immediateEffect: effect }: Evaluation): unknown {
  if (!effect) return nothing;
  return html`<p class="immediate"><strong>The immediate effect</strong> of action “${effect.action}”, against “${effect.versus}”, is
    <strong>${quantity(effect.value)}</strong> (${intervalNote(effect.interval)}).
    <span class="small">This is the change in the same row’s reward, over ${formatNumber(effect.rows)} rows. It leaves out any later effect, so it is not a policy’s value.</span></p>`;
}

function trustIn(session: LogSession, { evaluation }: Answer): TemplateResult {
  const { headline, estimates } = evaluation;
  const more = button("See the checks", () => session.reveal("checks"), "quiet");
  if (!headline) return trust("unsupported", false, html`<p>${evaluation.verdict.reasons[0]} ${more}</p>`);
  const estimate = estimates[headline.index];
  const { verdict, assumption } = estimate;
  const cautions = cautionsOf(estimate, headline.why);
  return trust(
    verdict.level,
    Boolean(assumption),
    html`<p>The estimator is <strong>${nameOf(estimate)}</strong>. ${headline.why} ${cautions.length > 0 ? nothing : more}</p>
      ${cautions.length > 0 ? html`<p>${cautions.join(" ")} ${more}</p>` : nothing}`,
  );
}

export function answerView(session: LogSession, subject: Subject, answer: Answer): TemplateResult {
  const { evaluation, truth, isQuick } = answer;
  const { headline, ladder, advice, warnings } = evaluation;
  const start =
    headline?.difference?.direction === "same"
      ? "the logger’s own policy"
      : "the first table, of what the logger did after each observation";
  const first = [
    isQuick &&
      html`This log is large, so only the quick estimators have run. ${button("Run the others", () => session.runEveryEstimator(), "chip")}`,
  ];
  const isUnasked = isStillTheLogger(subject);
  const invitation = html`<p class="message caution">The target is still ${start}. Edit the table below to ask about another.
    ${regimesButton(session, subject, "chip")}</p>`;
  return html`${isUnasked ? invitation : nothing}
    <div class="card-row">
      <div>${headlineFigures(evaluation)} ${immediateEffect(evaluation)}
        ${truth ? html`<p class="small">This log is simulated, and the target’s true value is ${quantity(truth, { digits: 4, basis: true })}.</p>` : nothing}
      </div>
      ${ladder.length > 0 ? html`<div class="ladder">${responsive((width) => ladderChart(evaluation, width))}</div>` : nothing}
    </div>
    ${messages(warnings)}
    <div class="card-row ruled">${trustIn(session, answer)} ${nextSteps(session, subject, isUnasked ? [] : advice, first)}</div>
    ${session.downloads.row("the estimates", answerOffers(session, answer))}`;
}
