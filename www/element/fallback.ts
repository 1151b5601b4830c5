// What stands in for a figure that can't be downloaded or computed.
import { html, nothing, type TemplateResult } from "lit";
import { UNAVAILABLE } from "../engine/compile.ts";
import { EngineError, explain } from "../engine/protocol.ts";
import { DownloadError } from "./load.ts";
import { retryButton } from "./messages.ts";
import type { Session } from "./session.ts";
import { siteUrl } from "./site.ts";

const isUnavailable = (error: unknown): boolean => error instanceof EngineError && error.code === UNAVAILABLE;

/** Whether the core has never started, so that there is nothing to draw. */
export const cannotCompute = ({ computation: { result, status, error } }: Session): boolean =>
  !result && status === "failed" && isUnavailable(error);

export const loadFailure = (error: unknown, retry: () => void): TemplateResult =>
  html`<p class="message error" role="alert">${explain(error)} ${error instanceof DownloadError ? retryButton(retry) : nothing}</p>`;

/** The author's own picture, or the one that the build took if that is of the same model and panel. */
export function fallback(
  session: Session,
  host: Element,
  hasOwnFiles: boolean,
  retry: () => void,
): TemplateResult {
  const { name, figure, computation, showsOpeningPicture } = session;
  const isAuthors = Boolean(host.querySelector('[slot="fallback"]'));
  const isOurs = !isAuthors && !hasOwnFiles && showsOpeningPicture;
  const { title } = (hasOwnFiles && figure.own) || figure;
  const hide = ({ target }: Event): void => (target as Element).setAttribute("hidden", "");
  const caption = isAuthors && host.getAttribute("caption");
  return html`<div class="title" id="title">${title}</div>
    <slot name="fallback"></slot>
    <div class="fallback">${
      isOurs
        ? html`<img class="picture" src=${siteUrl(`pictures/${name}.png`)} @error=${hide}
            alt="A still picture of the figure “${title}”" /><p class="small">This is a picture of the figure at its default settings.</p>`
        : nothing
    }</div>
    ${caption ? html`<p class="caption">${caption}</p>` : nothing}
    <p class="message" role="alert">
      ${typeof WebAssembly === "undefined" ? "This figure needs WebAssembly, which is switched off in this browser." : html`This figure could not start. Check your connection. <span class="muted">${explain(computation.error)}</span> ${retryButton(retry)}`}
    </p>`;
}
