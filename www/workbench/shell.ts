// The workbench's two tabs: shows the one that the address names, and gives each file that reaches the page to its tab.

import { fragmentFields } from "../element/link.ts";
import { copyOf } from "../engine/blobs.ts";
import { kindOfFile } from "./routing.ts";
import { openKey, type Tab } from "./tab.ts";
import type { Notice } from "./widgets.ts";
import { library } from "./work/library.ts";
import type { Kind, Piece } from "./work/piece.ts";
import { isPieceFile, readPieceFile } from "./work/piece-file.ts";
import { migrateDrafts } from "./work/released-drafts.ts";

const KINDS = ["model", "log"] as const;
const MODULES = {
  model: () => import("./model/model-workbench.ts"),
  log: () => import("./log/log-workbench.ts"),
};
const NOT_STORED =
  "This browser won’t store your work, so a reload will lose it. Press “Save as a file” for what you want to keep.";

const element = (kind: Kind): Tab => document.querySelector(`${kind}-workbench`) as Tab;
const current = (): Kind => (fragmentFields(location.hash).has("log") ? "log" : "model");

const complaints = new Set<string>();

function complain(text: string): void {
  if (complaints.has(text)) return;
  complaints.add(text);
  const box = document.getElementById("shell-message") as HTMLElement;
  Object.assign(box, { textContent: [...complaints].join(" "), hidden: false });
}

function reportStorage(): void {
  if (library.hasFailed) complain(NOT_STORED);
  for (const name of library.later.values())
    complain(
      `“${name}” was saved by a later release of beliefcover. It has been left as it is: open it with that release.`,
    );
}

async function openLibrary(): Promise<void> {
  library.subscribe(reportStorage);
  await library.open();
  reportStorage();
  if (library.hasFailed) return;
  try {
    const { open, left } = await migrateDrafts();
    for (const { kind, id } of open) sessionStorage[openKey(kind)] = id;
    if (left) complain(left);
  } catch {
    complain("Drafts from an earlier release could not be read. They have been left as they are.");
  }
}

const opened = openLibrary();

/** Gives nothing if the tab could not be loaded. */
async function show(kind: Kind): Promise<Tab | undefined> {
  if (kind !== current()) history.pushState(null, "", `#${kind}`);
  for (const other of KINDS) {
    element(other).hidden = other !== kind;
    const link = document.querySelector(`.kinds [href="#${other}"]`) as HTMLElement;
    link.ariaCurrent = other === kind ? "page" : null;
  }
  try {
    await opened;
    await MODULES[kind]();
    return element(kind);
  } catch {
    complain("Part of the workbench could not be loaded. Check the connection, and reload the page.");
  }
}

async function showPiece(piece: Piece, notice?: Notice): Promise<void> {
  const tab = await show(piece.kind);
  tab?.show(piece);
  if (notice) tab?.notify(notice);
  tab?.querySelector<HTMLElement>(".pieces h2")?.focus({ preventScroll: true });
  scrollTo({ top: 0 });
}

async function openSaved(file: File): Promise<void> {
  try {
    const piece = await readPieceFile(await copyOf(file));
    (await show(piece.kind))?.add(piece);
    await showPiece(piece);
  } catch (error) {
    (await show(current()))?.refuse(file.name, error);
  }
}

async function open(files: File[]): Promise<void> {
  const shown = current();
  const byKind: Record<Kind, File[]> = { model: [], log: [] };
  for (const file of files)
    if (await isPieceFile(file)) await openSaved(file);
    else byKind[await kindOfFile(file, shown)].push(file);
  // The tab on view goes last, so that it stays on view if it has a file.
  for (const kind of shown === "log" ? KINDS : KINDS.toReversed())
    if (byKind[kind].length > 0) (await show(kind))?.take(byKind[kind]);
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const files = [...(event.dataTransfer?.files ?? [])];
  if (event.defaultPrevented || files.length === 0) return;
  event.preventDefault();
  void open(files);
});
addEventListener("paste", async (event) => {
  const [field] = event.composedPath();
  if (event.defaultPrevented || (field instanceof Element && field.matches("textarea, input:read-write")))
    return;
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const files = [...(event.clipboardData?.files ?? [])];
  if (files.length > 0) await open(files);
  else if (text.trim()) (await show(current()))?.paste(text);
});

// From files.ts and tab.ts.
addEventListener("bring-files", (event) => open((event as CustomEvent<File[]>).detail));
addEventListener("show-piece", (event) => {
  const { piece, notice } = (event as CustomEvent<{ piece: Piece; notice?: Notice }>).detail;
  void showPiece(piece, notice);
});

// A large log takes some seconds to store.
addEventListener("beforeunload", (event) => {
  if (library.isStoring) event.preventDefault();
});
addEventListener("hashchange", () => show(current()));
document.querySelector('.masthead [href$="workbench.html"]')?.setAttribute("aria-current", "page");
void show(current());
