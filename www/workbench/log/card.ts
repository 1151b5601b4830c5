// The card at the top of the page, with the answer for one target or for all of them.
import { html, nothing, type TemplateResult } from "lit";
import { isQuestion } from "../../engine/protocol.ts";
import type { Task } from "../../engine/task.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import { button } from "../widgets.ts";
import { answerView } from "./answer-view.ts";
import { comparisonView } from "./comparison-view.ts";
import { afterActionWarnings } from "./covariates.ts";
import { Incomplete } from "./incomplete.ts";
import { questionView } from "./question.ts";
import { isUnstated, type Subject } from "./requests.ts";
import type { LogSession } from "./session.ts";
import { regimesButton } from "./target-list.ts";
import { isCompared, TARGET } from "./work.ts";

function scopeSwitch(session: LogSession): unknown {
  const { piece } = session;
  if (piece.targets.size < 2) return nothing;
  const option = (label: string, isComparing: boolean): TemplateResult =>
    html`<button type="button" class="chip" aria-pressed=${isComparing === piece.isComparing} title=${label}
      @click=${() => session.change({ isComparing })}>${label}</button>`;
  return html`<div class="row scope" role="group" aria-label="What to answer">
    ${option(`Compare all ${piece.targets.size}`, true)} ${option(`${piece.target} alone`, false)}</div>`;
}

function status<T>(session: LogSession, subject: Subject, task: Task<T>, doing: string): TemplateResult {
  if (isQuestion(task.error) && task.status === "failed") return questionView(session, task.error);
  if (!(task.error instanceof Incomplete)) return taskStatus(task, doing);
  return html`<p class="prompt">${task.error.message} ${button("Go to the target", () => session.reveal("targets"), "chip")}
    ${isUnstated(subject) && !isCompared(subject.piece) ? regimesButton(session, subject, "chip") : nothing}</p>`;
}

export function card(session: LogSession, subject: Subject): TemplateResult {
  const { piece, log } = subject;
  const { evaluation, comparison } = session;
  const isOne = !isCompared(piece);
  const name = piece.target === TARGET && piece.targets.size === 1 ? "the target" : `“${piece.target}”`;
  const isReady = (isOne ? evaluation : comparison).status === "ready";
  return html`<section class="answer-card" aria-label="The answer">
    <header>
      <div><h2 tabindex="-1">${isOne ? `What is ${name} worth?` : "Which target is best?"}</h2>
        <p class="small study">${piece.isHeldOut ? "From the held-out part: " : ""}${log.study}${piece.horizon.trim() ? ` The horizon is ${piece.horizon}.` : ""}${piece.discount === "1" ? "" : ` The discount is ${piece.discount}.`}</p></div>
      ${scopeSwitch(session)}
    </header>
    <p class="unseen" role="status">${isReady ? "The answer is ready." : ""}</p>
    ${afterActionWarnings(session, subject)}
    <div class="progress">${isOne ? status(session, subject, evaluation, "Evaluating") : status(session, subject, comparison, "Comparing")}</div>
    ${
      isOne
        ? taskResult(evaluation, (answer) => answerView(session, subject, answer))
        : taskResult(comparison, (answer) => comparisonView(session, subject, answer))
    }
  </section>`;
}
