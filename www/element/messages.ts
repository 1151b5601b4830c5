// What a figure says about its own condition.
import { html, nothing, type TemplateResult } from "lit";
import { explain } from "../engine/protocol.ts";
import type { Session } from "./session.ts";

/** The progress bar and its Stop button. Styles keep them out of sight while a job is still young. */
export function progress(session: Session): unknown {
  if (session.state !== "busy") return nothing;
  const fraction = session.reading ? undefined : session.computation.progress;
  return html`<div class="working">
    <progress aria-label="Progress" value=${fraction ?? nothing}></progress>
    <span>${session.reading ? `Reading ${session.reading}` : "Computing"}${fraction === undefined ? "…" : ` ${Math.floor(100 * fraction)}%`}</span>
    <button type="button" @click=${() => session.stop()}>Stop</button>
  </div>`;
}

export function messages(session: Session): TemplateResult {
  const { status, error, result } = session.computation;
  const again = (label: string): TemplateResult =>
    html`<button type="button" class="quiet" @click=${() => session.refresh(true)}>${label}</button>`;
  const kept = result
    ? result.partial
      ? "The drawing is unfinished."
      : "The drawing is of the earlier settings."
    : "";
  return html`<div role="alert">
      ${session.refusal ? html`<p class="message error">${session.refusal}</p>` : nothing}
      ${status === "failed" ? html`<p class="message error">${explain(error)} <span class="muted">${kept}</span> ${again("Try again")}</p>` : nothing}
    </div>
    <div role="status">
      ${session.notice ? html`<p class="message">${session.notice}</p>` : nothing}
      ${status === "stopped" ? html`<p class="message">Stopped. ${kept} ${again("Run again")}</p>` : nothing}
    </div>`;
}
