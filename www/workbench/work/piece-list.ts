// The list of a tab's pieces of work, and the buttons that rename, save, delete and restore them.

import { html, type LitElement, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { count } from "../../charts/format.ts";
import { download } from "../../controls/download.ts";
import { button, checkBox, type Notice } from "../widgets.ts";
import { DAYS_KEPT, library } from "./library.ts";
import type { Kind, Piece } from "./piece.ts";
import { EXTENSION, pieceFile } from "./piece-file.ts";

/** What the list needs of the tab that shows it. */
type Tab = LitElement & {
  readonly kind: Kind;
  readonly piece: Piece | undefined;
  readonly isUnkept: boolean;
  isNextUnkept: boolean;
  isRenaming: boolean;
  show(piece: Piece | undefined): void;
  notify(notice: Notice): void;
};

function restore(tab: Tab, piece: Piece): void {
  library.restore(piece);
  tab.show(library.get(piece.kind, piece.id));
}

function remove(tab: Tab, piece: Piece): void {
  const [, ...fitted] = library.delete(piece);
  tab.show(undefined);
  tab.notify({
    text: `Deleted ${piece.name}${fitted.length > 0 ? `, and ${count(fitted.length, "model")} fitted to it` : ""}.`,
    actions: [
      ["Undo", () => restore(tab, piece)],
      ["Erase it for good", () => library.erase(piece)],
    ],
  });
}

async function setRenaming(tab: Tab, isRenaming: boolean): Promise<void> {
  tab.isRenaming = isRenaming;
  tab.requestUpdate();
  await tab.updateComplete;
  const control = tab.querySelector<HTMLElement>(".piece-tools :is(input, button)");
  control?.focus();
  if (control instanceof HTMLInputElement) control.select();
}

function renameForm(tab: Tab, piece: Piece): TemplateResult {
  const rename = (event: SubmitEvent): void => {
    event.preventDefault();
    const name = String(new FormData(event.target as HTMLFormElement).get("name")).trim();
    if (name) library.change(piece, { name: library.freeName(piece.kind, name, piece.id) });
    void setRenaming(tab, false);
  };
  return html`<form class="row piece-tools" @submit=${rename}
    @keydown=${({ key }: KeyboardEvent) => key === "Escape" && setRenaming(tab, false)}>
    <input type="text" name="name" aria-label="New name" autocomplete="off" maxlength="120" .value=${piece.name} />
    <button>Rename</button> ${button("Cancel", () => setRenaming(tab, false), "quiet")}
  </form>`;
}

/** For the open log or, if there is none, the next. */
export function keepingBox(tab: Tab): TemplateResult {
  const change = (isUnkept: boolean): void => {
    if (tab.piece) library.setKept(tab.piece, !isUnkept);
    else tab.isNextUnkept = isUnkept;
  };
  return checkBox("Don’t keep this file", tab.isUnkept, change);
}

function storageNote({ piece }: Tab, pieces: Piece[]): unknown {
  const isAtRisk = library.mayBeErased && !library.hasFailed && pieces.some(({ isUnkept }) => !isUnkept);
  const risk = piece?.isUnkept
    ? `This ${piece.kind} is not in the browser’s storage. It and your work on it go when this page is closed or reloaded.`
    : isAtRisk &&
      "This browser has not promised to keep your work. It may erase it for space, and Safari does after seven days without a visit.";
  return risk
    ? html`<p class="small storage-note">${risk} Save as a file what you can’t afford to lose.</p>`
    : nothing;
}

const tools = (tab: Tab, piece: Piece): TemplateResult =>
  html`<div class="row piece-tools" role="group" aria-label="The open ${piece.kind}">
    ${button("Rename", () => setRenaming(tab, true), "quiet")}
    ${button("Save as a file", () => download(piece.name + EXTENSION, pieceFile(piece)), "quiet")}
    ${button("Delete", () => remove(tab, piece), "quiet")}
    ${piece.kind === "log" ? keepingBox(tab) : nothing}
  </div>`;

function deletedList(tab: Tab): unknown {
  const pieces = library.deleted(tab.kind);
  if (pieces.length === 0) return nothing;
  const item = (piece: Piece): TemplateResult => {
    const named = (label: string): TemplateResult => html`${label}<span class="unseen"> ${piece.name}</span>`;
    return html`<li>${piece.name} ${button(named("Restore"), () => restore(tab, piece), "quiet")}
      ${button(named("Erase for good"), () => library.erase(piece), "quiet")}</li>`;
  };
  return html`<details class="deleted">
    <summary>Deleted (${pieces.length})</summary>
    <p class="small">These stay in this browser for ${DAYS_KEPT} days, unless you erase them sooner.</p>
    <ul>${repeat(pieces, ({ id }) => id, item)}</ul>
  </details>`;
}

export function pieceList(tab: Tab): TemplateResult {
  const { kind, piece: open } = tab;
  const pieces = library.list(kind);
  const chip = (piece: Piece): TemplateResult =>
    html`<button type="button" class="chip piece ${piece.isUnkept ? "unkept" : ""}" aria-current=${piece.id === open?.id} title=${piece.name}
      @click=${() => tab.show(piece)}>${piece.name}</button>`;
  const isEmpty = pieces.length === 0 && library.deleted(kind).length === 0;
  return html`<section class="pieces" aria-label="Saved ${kind}s" ?hidden=${isEmpty}>
    <div class="row piece-names">
      <h2 tabindex="-1">Saved ${kind}s</h2>
      ${repeat(pieces, ({ id }) => id, chip)}
      ${open ? button(`+ New ${kind}`, () => tab.show(undefined), "quiet") : nothing}
    </div>
    ${open ? (tab.isRenaming ? renameForm : tools)(tab, open) : nothing} ${storageNote(tab, pieces)} ${deletedList(tab)}
  </section>`;
}
