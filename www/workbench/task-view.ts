// How the workbench shows a task: its progress, its error and its result.
import { html, nothing, type TemplateResult } from "lit";
import { explain, isTransient } from "../engine/protocol.ts";
import type { Task } from "../engine/task.ts";
import { button } from "./widgets.ts";

/** The last result, if there is one, dimmed while newer work runs. */
export function taskResult<T>({ result, status }: Task<T>, draw: (result: T) => unknown): unknown {
  if (result === undefined) return nothing;
  return html`<div class="result" aria-busy=${status === "busy"}>${draw(result)}</div>`;
}

/** The progress bar and its Stop button, or the error. `doing` is like "Reading the log". */
export function taskStatus<T>(
  task: Task<T>,
  doing: string,
  describe: (error: unknown) => unknown = explain,
): TemplateResult {
  const { status, progress, error } = task;
  const again = (label: string): TemplateResult => button(label, () => task.runAgain(), "quiet");
  const bar = html`<div class="task">
    <progress aria-label=${doing} value=${progress ?? nothing}></progress>
    <span>${doing}${progress === undefined ? "…" : ` ${Math.floor(100 * progress)}%`}</span>
    ${button("Stop", () => task.stop())}
  </div>`;
  return html`${status === "busy" ? bar : nothing}
    <div role="alert">${status === "failed" ? html`<p class="message error">${describe(error)} ${isTransient(error) ? again("Try again") : nothing}</p>` : nothing}</div>
    <div role="status">${status === "stopped" ? html`<p class="message">Stopped. ${again("Run again")}</p>` : nothing}</div>`;
}
