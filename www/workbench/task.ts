// One piece of a workbench's work: its progress, its result or its error.
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from "lit";
import { Latest } from "../engine/latest.ts";
import type { RunOptions } from "../engine/pool.ts";
import { explain } from "../engine/protocol.ts";
import { button } from "./half.ts";

type Work<T> = (options: RunOptions) => Promise<T>;

export class Task<T> {
  status: "idle" | "busy" | "ready" | "stopped" | "failed" = "idle";
  /** The last result. It stays while newer work runs, so that the page doesn't jump, and goes if that fails or stops. */
  result?: T;
  error?: unknown;
  #progress?: number;
  #again = (): void => {};
  readonly #latest = new Latest();
  readonly #host: ReactiveControllerHost;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** Replaces any running work. `then` hears of a result that is still the newest. */
  run(work: Work<T>, then?: (result: T) => void): void {
    this.#again = () => this.run(work, then);
    this.#become("busy", this.result);
    this.#latest.run(async (signal) => {
      const isStale = (): boolean => signal.aborted || this.#latest.superseded;
      const onProgress = (fraction: number): void => {
        this.#progress = fraction;
        this.#host.requestUpdate();
      };
      try {
        const result = await work({ signal, onProgress });
        if (isStale()) return;
        this.#become("ready", result);
        then?.(result);
      } catch (error) {
        if (!isStale()) this.#become("failed", undefined, error);
      }
    });
  }

  /** Ends any work, and forgets the result. */
  clear(status: "idle" | "stopped" = "idle"): void {
    this.#latest.cancel();
    this.#become(status);
  }

  #become(status: this["status"], result?: T, error?: unknown): void {
    Object.assign(this, { status, result, error });
    this.#progress = undefined;
    this.#host.requestUpdate();
  }

  /** The last result, if there is one, dimmed while newer work runs. */
  show(draw: (result: T) => unknown): unknown {
    if (this.result === undefined) return nothing;
    return html`<div class="result" aria-busy=${this.status === "busy"}>${draw(this.result)}</div>`;
  }

  /** The progress bar and its Stop button, or the error. `doing` is like "Reading the log". */
  view(doing: string, describe: (error: unknown) => unknown = explain): TemplateResult {
    const again = (label: string): TemplateResult => button(label, () => this.#again(), "quiet");
    const percent = this.#progress === undefined ? "…" : ` ${Math.floor(100 * this.#progress)}%`;
    const bar = html`<div class="task">
      <progress aria-label=${doing} value=${this.#progress ?? nothing}></progress>
      <span>${doing}${percent}</span>
      ${button("Stop", () => this.clear("stopped"))}
    </div>`;
    return html`${this.status === "busy" ? bar : nothing}
      <div role="alert">${this.status === "failed" ? html`<p class="message error">${describe(this.error)} ${again("Try again")}</p>` : nothing}</div>
      <div role="status">${this.status === "stopped" ? html`<p class="message">Stopped. ${again("Run again")}</p>` : nothing}</div>`;
  }
}
