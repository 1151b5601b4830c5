// <log-workbench>: from a log to a decision.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { estimateStep } from "./estimate-step.ts";
import { fileStep } from "./file-step.ts";
import type { Subject } from "./inputs.ts";
import "./log.css";
import { fitStep, windowStep } from "./memory-steps.ts";
import { Session } from "./session.ts";
import { targetStep } from "./target-step.ts";
import { verdictStep } from "./verdict-step.ts";

const step = (title: string, content: unknown): TemplateResult =>
  html`<section class="step" aria-label=${title}><h2>${title}</h2>${content}</section>`;

class LogWorkbench extends LitElement {
  readonly #session = new Session(this);
  readonly #restored = this.#session.restore().then(() => {
    this.#isRestored = true;
    this.requestUpdate();
  });
  #isRestored = false;

  readonly open = async (file: File): Promise<void> => {
    await this.#restored;
    await this.#session.open(file.name, file);
  };

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override updated(): void {
    const states = this.#session.tasks.map(({ status }) => status);
    const isBusy = !this.#isRestored || this.#session.isOpening || states.includes("busy");
    this.dataset.state = isBusy ? "busy" : states.includes("failed") ? "error" : "ready";
  }

  #answer(subject: Subject): TemplateResult {
    const session = this.#session;
    const { evaluation } = session;
    const answer = evaluation.result;
    const result = (content: unknown): TemplateResult =>
      html`<div class="result" aria-busy=${evaluation.status === "busy"}>${content}</div>`;
    const said = evaluation.status === "ready" ? `The verdict is ${answer?.evaluation.verdict.level}.` : "";
    const hasMemory = subject.log.horizon > 1 && evaluation.status !== "failed";
    return html`${step("The policy to evaluate", targetStep(session, subject))}
      ${step(
        "Can the log answer?",
        html`<p class="unseen" role="status">${said}</p>
          ${evaluation.view("Evaluating")} ${answer ? result(verdictStep(session, subject, answer)) : nothing}`,
      )}
      ${answer ? step("What is the policy worth?", result(estimateStep(session, subject, answer))) : nothing}
      ${hasMemory ? step("How far back must one look?", windowStep(session, subject)) : nothing}
      ${hasMemory ? step("Beliefs from a fitted model", fitStep(session, subject)) : nothing}`;
  }

  protected override render(): unknown {
    if (!this.#isRestored) return nothing;
    const { subject } = this.#session;
    return html`${step("Your log", fileStep(this.#session, this.open))} ${subject ? this.#answer(subject) : nothing}`;
  }
}

customElements.define("log-workbench", LogWorkbench);
