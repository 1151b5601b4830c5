// One target's answer, for the card: what it is worth, how far to trust that, and what to do next.
import { html, nothing, type TemplateResult } from "lit";
import type { Evaluation } from "#wasm";
import { formatNumber, quantity, responsive } from "../../charts/index.ts";
import { button, messages } from "../widgets.ts";
import type { Answer } from "./answers.ts";
import { nextSteps, trust } from "./card-parts.ts";
import { confoundingView } from "./confounding.ts";
import { answerOffers, nameOf } from "./exports.ts";
import { digitsFor, intervalNote } from "./intervals.ts";
import { ladderChart } from "./ladder.ts";
import { isStillTheLogger, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { regimesButton } from "./target-list.ts";

const figure = (name: string, value: unknown, note: string): TemplateResult =>
  html`<div><dt>${name}</dt><dd><span class="big">${value}</span><span class="small">${note}</span></dd></div>`;

function headlineFigures(evaluation: Evaluation): TemplateResult {
  const { conclusion, behaviorValue, perStep } = evaluation;
  if (!evaluation.interval)
    return html`<p class="conclusion">${conclusion}</p><p>The logging policy earned ${quantity(behaviorValue)}.</p>`;
  const shown = perStep ?? evaluation;
  const { value, interval, difference } = shown;
  const [digits, each] = [digitsFor(interval), perStep ? ", for each step" : ""];
  return html`<dl class="headline">
      ${figure(`The target${each}`, quantity(value, { digits }), intervalNote(interval))}
      ${figure("The logging policy", quantity(shown.behaviorValue, { digits }), perStep ? "its mean reward" : "its mean return")}
      ${difference && difference.direction !== "same" ? figure("The difference", quantity(difference.value), intervalNote(difference.interval)) : nothing}
    </dl>
    <p class="conclusion">${conclusion}</p>
    ${perStep ? html`<p class="small">Summed over ${formatNumber(perStep.steps)} steps, the target is worth ${quantity(evaluation.value, { digits: digitsFor(evaluation.interval) })} (${intervalNote(evaluation.interval)}), and the logging policy ${quantity(behaviorValue, { digits: digitsFor(evaluation.interval) })}.</p>` : nothing}`;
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
  const why =
    headline && html`The estimator is <strong>${nameOf(estimates[headline.index])}</strong>. ${headline.why}`;
  return trust(evaluation, why, more);
}

export function answerView(session: LogSession, subject: Subject, answer: Answer): TemplateResult {
  const { evaluation, truth, isQuick } = answer;
  const { difference, ladder, confounding, advice, warnings } = evaluation;
  const start =
    difference?.direction === "same"
      ? "the logging policy itself"
      : "the first table, of what the logging policy did after each observation";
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
      ${confounding ? confoundingView(confounding) : nothing}
    </div>
    ${messages(warnings)}
    <div class="card-row ruled">${trustIn(session, answer)} ${nextSteps(session, subject, isUnasked ? [] : advice, first)}</div>
    ${session.downloads.row("the estimates", answerOffers(session, answer))}`;
}
