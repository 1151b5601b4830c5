// What the card says under any answer: how far to trust it, and what to do next.
import { html, nothing, type TemplateResult } from "lit";
import type { Advice, Comparison, Evaluation, Level } from "#wasm";
import { button } from "../widgets.ts";
import { suggestedCovariates } from "./covariates.ts";
import { hasPropensities, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";

const MARKS: Record<Level, string> = { supported: "✓", weak: "!", unsupported: "✕" };

export const badge = (level: Level): TemplateResult =>
  html`<span class="badge ${level}" role="img" aria-label=${level} title=${level}>${MARKS[level]}</span>`;

/** The verdict on the card's answer, in the core's words. `more` follows its reasons. */
export const trust = (
  { verdict, trust }: Evaluation | Comparison,
  why: unknown,
  more: unknown,
): TemplateResult =>
  html`<div class="trust"><h3>How far to trust it</h3>
    <p class="verdict ${verdict.level}" data-level=${verdict.level}><strong>${verdict.level}.</strong> ${trust}</p>
    ${verdict.level === "supported" ? nothing : verdict.reasons.map((reason) => html`<p>${reason}</p>`)}
    <p>${why} ${more}</p>
  </div>`;

function adviceText(session: LogSession, { remedy, amount, text }: Advice): TemplateResult {
  const shorten = () => session.change({ horizon: String(amount?.value) });
  return html`${text} ${remedy === "shorterHorizon" ? button(`Set the horizon to ${amount?.value}`, shorten, "chip") : ""}`;
}

/** `first` are steps that only this answer calls for; those that are false are left out. */
export function nextSteps(
  session: LogSession,
  subject: Subject,
  advice: Advice[],
  first: unknown[] = [],
): TemplateResult {
  const { piece, preview, log } = subject;
  const show = (label: string, fold: string): TemplateResult =>
    button(label, () => session.reveal(fold), "chip");
  const steps = [
    ...first,
    !hasPropensities(preview) &&
      html`If you know the logging policy’s probabilities, as in a randomised trial, give them. ${show("Give the probabilities", "log")}`,
    // While the log's fold is open, it makes the same offer.
    log.covariates.length === 0 && !session.folds.has("log") && suggestedCovariates(session, preview),
    ...advice.map((one) => adviceText(session, one)),
    !piece.isHeldOut &&
      html`A policy that was learned on this log must be judged on other episodes. ${show("Split the log", "split")}`,
  ].filter(Boolean);
  return html`<div class="next"><h3>What to do next</h3>
    <ul class="advice">${steps.map((step) => html`<li>${step}</li>`)}
      <li>Send a colleague the report: one HTML file with the question, the answer and the checks.</li></ul>
  </div>`;
}
