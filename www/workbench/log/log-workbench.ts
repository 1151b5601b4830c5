// <log-workbench>: from a log to a decision.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Tab } from "../tab.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import { step } from "../widgets.ts";
import type { LogPiece } from "../work/piece.ts";
import { estimateStep } from "./estimate-step.ts";
import { fileStep, invitation } from "./file-step.ts";
import "./log.css";
import { fitStep, windowStep } from "./memory-steps.ts";
import { openFile } from "./opening.ts";
import type { Subject } from "./requests.ts";
import { LogSession } from "./session.ts";
import { targetStep } from "./target-step.ts";
import { verdictStep } from "./verdict-step.ts";

function answerSteps(session: LogSession, subject: Subject): TemplateResult {
  const { evaluation } = session;
  const answer = evaluation.result;
  const estimates = taskResult(evaluation, (answer) => estimateStep(session, answer));
  const said = evaluation.status === "ready" ? `The verdict is ${answer?.evaluation.verdict.level}.` : "";
  const hasMemory = subject.log.horizon > 1 && evaluation.status !== "failed";
  return html`${step("The policy to evaluate", targetStep(session, subject))}
    ${step(
      "Can the log answer?",
      html`<p class="unseen" role="status">${said}</p>
        ${taskStatus(evaluation, "Evaluating")} ${taskResult(evaluation, (answer) => verdictStep(session, subject, answer))}`,
    )}
    ${answer ? step("What is the policy worth?", estimates) : nothing}
    ${hasMemory ? step("How far back must one look?", windowStep(session)) : nothing}
    ${hasMemory ? step("Beliefs from a fitted model", fitStep(session)) : nothing}`;
}

class LogWorkbench extends Tab<"log", LogSession> {
  readonly kind = "log";

  override take(files: File[]): void {
    for (const file of files) openFile(this, file);
  }

  protected override newSession(piece: LogPiece): LogSession {
    return new LogSession(this, piece);
  }

  protected override steps(): unknown {
    const { session } = this;
    if (!session) return step("Your log", invitation(this));
    const { subject } = session;
    // Keyed, so that no field carries its undo history or a half-made choice to another log.
    return keyed(
      session,
      html`${step("Your log", fileStep(session))} ${subject ? answerSteps(session, subject) : nothing}`,
    );
  }
}

customElements.define("log-workbench", LogWorkbench);
