// <log-workbench>: from a log to a decision. One card has the answer, and the rest is folded.
import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { count } from "../../charts/index.ts";
import { Tab } from "../tab.ts";
import { taskResult, taskStatus } from "../task-view.ts";
import { step } from "../widgets.ts";
import type { LogPiece } from "../work/piece.ts";
import { card } from "./card.ts";
import { contrastsStep, eachTargetStep } from "./comparison-view.ts";
import { estimateStep } from "./estimate-step.ts";
import { fileStep, invitation } from "./file-step.ts";
import { heldOutStep } from "./held-out.ts";
import { hiddenStatesStep } from "./hidden-states.ts";
import "./answer.css";
import "./log.css";
import { fitStep, windowStep } from "./memory-steps.ts";
import { openFile } from "./opening.ts";
import { overlapStep } from "./overlap.ts";
import { questionCard } from "./question.ts";
import type { Subject } from "./requests.ts";
import { LogSession } from "./session.ts";
import { targetStep } from "./target-step.ts";
import { verdictStep } from "./verdict-step.ts";
import { isCompared, targetNames } from "./work.ts";

/** `gist` says what is inside, while it is closed. */
function fold(
  session: LogSession,
  name: string,
  title: string,
  gist: string,
  content: unknown,
): TemplateResult {
  const toggle = ({ target }: Event): void => session.setFold(name, (target as HTMLDetailsElement).open);
  return html`<section class="fold" aria-label=${title}>
    <details data-fold=${name} ?open=${session.folds.has(name)} @toggle=${toggle}>
      <summary><h2>${title}</h2><span class="gist">${gist}</span></summary>
      ${content}
    </details>
  </section>`;
}

function comparisonFolds(session: LogSession): unknown {
  return taskResult(session.comparison, (answer) => {
    const pairs = count(answer.comparison.contrasts.length, "pair");
    return html`${fold(session, "contrasts", "The differences", `${pairs}, as a table`, contrastsStep(answer))}
      ${fold(session, "each", "The checks", "on each target, and what is assumed", eachTargetStep(session, answer))}`;
  });
}

function evidenceFolds(session: LogSession, subject: Subject): TemplateResult {
  const { log, piece } = subject;
  const evidence = taskResult(session.evaluation, (answer) => {
    const { checks, estimates, diagnostics, hiddenStates } = answer.evaluation;
    const { propensities } = diagnostics;
    const passed = `${checks.filter(({ level }) => level === "supported").length} of ${checks.length} passed`;
    return html`${fold(session, "checks", "The checks", passed, verdictStep(session, subject, answer))}
      ${propensities ? fold(session, "overlap", "Overlap", "whether like rows got each action", overlapStep(session, propensities)) : nothing}
      ${hiddenStates ? fold(session, "states", "Hidden states and beliefs", count(hiddenStates.states.length, "state"), hiddenStatesStep(hiddenStates, answer.placed, log.actions)) : nothing}
      ${fold(session, "estimators", "Every estimator", `${estimates.length}, side by side`, estimateStep(answer))}`;
  });
  // Windows and POMDPs are made of the observation, and know nothing of covariates.
  const isDiscrete = log.covariates.length === 0 || log.observationCount > 1 || piece.fit;
  if (log.horizon === 1 || !isDiscrete || session.evaluation.status === "failed") return html`${evidence}`;
  return html`${evidence}
    ${fold(session, "windows", "How far back must one look?", "a sweep over windows of observations", windowStep(session))}
    ${fold(session, "model", "A POMDP for this log", "to open in the model tab", fitStep(session))}`;
}

function logSteps(session: LogSession): TemplateResult {
  const { piece, subject } = session;
  const notes = subject?.log.warnings.length;
  const about = `${piece.source.name}${notes ? `, with ${count(notes, "note")} on how it was read` : ""}`;
  const split = piece.isHeldOut ? "in use" : "for a policy that was learned on this log";
  const question = subject
    ? [
        card(session, subject),
        fold(
          session,
          "targets",
          "The policy to evaluate",
          targetNames(piece).join(" · "),
          targetStep(session, subject),
        ),
      ]
    : (questionCard(session) ??
      (session.folds.has("log") ? nothing : taskStatus(session.reading, "Reading the log")));
  return html`<div class="question" tabindex="-1">${question}</div>
    ${fold(session, "log", "Your log", about, fileStep(session))}
    ${subject ? (isCompared(piece) ? comparisonFolds(session) : evidenceFolds(session, subject)) : nothing}
    ${subject || piece.isHeldOut ? fold(session, "split", "Held-out episodes", split, heldOutStep(session)) : nothing}`;
}

/** Notes an element's height before a redraw. What it returns keeps that height afterwards, or lets it go. */
function heightHolder(root: Element, selector: string): (isHeld: boolean) => void {
  const find = (): HTMLElement | null => root.querySelector(selector);
  const height = find()?.offsetHeight;
  return (isHeld) => find()?.style.setProperty("min-height", isHeld && height ? `${height}px` : null);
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
    // Keyed, so that no field carries its undo history or a half-made choice to another log.
    return session ? keyed(session, logSteps(session)) : step("Your log", invitation(this));
  }

  /** The card is above the fields that change it, and must not move them while they are in use. */
  protected override update(changed: PropertyValues): void {
    const field = this.querySelector(".fold :is(input, select, button):focus");
    const top = field?.getBoundingClientRect().top;
    const holdQuestion = heightHolder(this, ".question");
    const holdCard = heightHolder(this, ".answer-card");
    super.update(changed);
    holdQuestion(Boolean(field) && this.session?.condition === "busy");
    holdCard(Boolean(field) && !this.querySelector(".answer-card .result"));
    if (field?.isConnected && top !== undefined && top > 0 && top < innerHeight)
      scrollBy(0, field.getBoundingClientRect().top - top);
  }
}

customElements.define("log-workbench", LogWorkbench);
