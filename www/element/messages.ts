// What a figure says about its own condition.
import { html, nothing, type TemplateResult } from "lit";
import { explain } from "../engine/protocol.ts";
import type { Session } from "./session.ts";

export const retryButton = (retry: () => void, label = "Try again"): TemplateResult =>
  html`<button type="button" class="quiet" @click=${retry}>${label}</button>`;

/** The progress bar and its Stop button. Styles keep them out of sight for a job's first moments. */
export function progress(session: Session): unknown {
  if (session.state !== "busy") return nothing;
  const { reading } = session.sources;
  const fraction = reading ? undefined : session.computation.progress;
  return html`<div class="working">
    <progress aria-label="Progress" value=${fraction ?? nothing}></progress>
    <span>${reading ? `Reading ${reading}` : "Computing"}${fraction === undefined ? "…" : ` ${Math.floor(100 * fraction)}%`}</span>
    <button type="button" @click=${() => session.stop()}>Stop</button>
  </div>`;
}

export function messages(session: Session): TemplateResult {
  const { status, error, result } = session.computation;
  const { refusal, failures, warnings, reading } = session.sources;
  const again = (label?: string): TemplateResult => retryButton(() => session.retry(), label);
  const kept = !result
    ? ""
    : result.partial
      ? "The drawing is unfinished."
      : "The drawing is of the earlier settings.";
  const notices = [session.linkProblem, ...session.attributeProblems, ...warnings].filter(Boolean);
  return html`<div role="alert">
      ${refusal ? html`<p class="message error">${refusal}</p>` : nothing}
      ${failures.length > 0 && !reading ? html`<p class="message error">${failures.join(" ")} ${again()}</p>` : nothing}
      ${status === "failed" ? html`<p class="message error">${explain(error)} <span class="muted">${kept}</span> ${again()}</p>` : nothing}
    </div>
    <div role="status">
      ${notices.length > 0 ? html`<p class="message">${notices.join(" ")}</p>` : nothing}
      ${status === "stopped" ? html`<p class="message">Stopped. ${kept} ${again("Run again")}</p>` : nothing}
    </div>`;
}
