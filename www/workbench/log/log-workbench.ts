// <log-workbench>: from a log to a decision.

import { html, nothing, type TemplateResult } from "lit";
import { Half, step } from "../half.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import { estimateStep } from "./estimate-step.ts";
import { fileStep } from "./file-step.ts";
import type { Subject } from "./inputs.ts";
import "./log.css";
import { fitStep, windowStep } from "./memory-steps.ts";
import { Session } from "./session.ts";
import { targetStep } from "./target-step.ts";
import { verdictStep } from "./verdict-step.ts";

class LogWorkbench extends Half {
  readonly #session = new Session(this);

  protected override restore(): Promise<void> {
    return this.#session.restore();
  }

  protected override take([file]: File[]): void {
    void this.#session.open(file);
  }

  protected override get condition() {
    const states = this.#session.tasks.map(({ status }) => status);
    if (this.#session.isOpening || states.includes("busy")) return "busy";
    return states.includes("failed") ? "error" : "ready";
  }

  #answer(subject: Subject): TemplateResult {
    const session = this.#session;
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

  protected override steps(): unknown {
    const { subject } = this.#session;
    return html`${step("Your log", fileStep(this.#session, this.open))} ${subject ? this.#answer(subject) : nothing}`;
  }
}

customElements.define("log-workbench", LogWorkbench);
