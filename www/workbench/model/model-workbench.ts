// <model-workbench>: from a model and its policies to covers, coverage and estimators.
import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Tab } from "../tab.ts";
import { step } from "../widgets.ts";
import type { ModelPiece } from "../work/piece.ts";
import { logStep } from "./log-step.ts";
import "./model.css";
import { openFiles } from "./opening.ts";
import { policyStep } from "./policy-step.ts";
import { ModelSession } from "./session.ts";
import { sourceStep } from "./source-step.ts";
import { followLink, viewsStep } from "./views-step.ts";

class ModelWorkbench extends Tab<"model", ModelSession> {
  readonly kind = "model";

  constructor() {
    super();
    addEventListener("hashchange", () => this.session && followLink(this.session));
  }

  override take(files: File[]): void {
    openFiles(this, files);
  }

  protected override newSession(piece: ModelPiece): ModelSession {
    const session = new ModelSession(this, piece);
    followLink(session);
    return session;
  }

  protected override steps(): unknown {
    const { session } = this;
    const subject = session?.subject;
    // Keyed, so that no figure or field of one model is left on view for the next.
    const results =
      session && subject
        ? keyed(
            session,
            html`${step("Its policies", policyStep(session, subject))} ${step("What they show", viewsStep(session, subject))}
              ${step("A simulated log", logStep(session, subject))}`,
          )
        : nothing;
    return html`${step("Your model", sourceStep(this, session))} ${results}`;
  }
}

customElements.define("model-workbench", ModelWorkbench);
