// What <model-workbench> and <log-workbench> have in common: a list of pieces of work, of which one is open.

import { html, LitElement, nothing, type PropertyValues } from "lit";
import { count } from "../charts/format.ts";
import { explain } from "../engine/protocol.ts";
import { Task, type Work } from "../engine/task.ts";
import { bring } from "./files.ts";
import { holdFocus } from "./focus.ts";
import { taskStatus } from "./task-view.ts";
import { button, type Notice } from "./widgets.ts";
import { library } from "./work/library.ts";
import type { Kind, Piece, PieceOf } from "./work/piece.ts";
import { pieceList } from "./work/piece-list.ts";
import { reverted } from "./work/records.ts";

/** The results for one open piece, which follow its changes. */
export type Session = {
  /** Called when the piece may have changed, here or in another browser tab. */
  follow(): void;
  close(): void;
  readonly condition: "busy" | "ready" | "error";
  /** Whether some result on view is not yet that of the piece as it stands. */
  readonly isComputing: boolean;
};

/** The key, in this browser tab's own storage, of the piece that it has open. */
export const openKey = (kind: Kind): string => `beliefcover-open-${kind}`;

/** Asks the shell to show a piece in its own tab. */
export function handOver(piece: Piece, notice?: Notice): void {
  dispatchEvent(new CustomEvent("show-piece", { detail: { piece, notice } }));
}

export abstract class Tab<K extends Kind = Kind, S extends Session = Session> extends LitElement {
  abstract readonly kind: K;
  session?: S;
  notices: Notice[] = [];
  /** Whether the open piece's name is being edited. */
  isRenaming = false;
  /** The state of "Don’t keep this file" while no piece is open. */
  isNextUnkept = false;
  redraws = 0;
  #openId?: string;
  #isStarted = false;
  readonly #afterRedraw: (() => void)[] = [];
  readonly #arrivals: Work<void>[] = [];
  readonly #opening = new Task<void>(() => this.requestUpdate());

  /** Makes pieces of some files, or adds them to the open one. */
  abstract take(files: File[]): void;
  protected abstract newSession(piece: PieceOf<K>): S;
  protected abstract steps(): unknown;

  get piece(): PieceOf<K> | undefined {
    return library.get(this.kind, this.#openId);
  }

  /** Whether a file, or a gallery model's new setting, is on its way in. */
  get isOpening(): boolean {
    return this.#opening.status === "busy";
  }

  get isComputing(): boolean {
    return this.isOpening || Boolean(this.session?.isComputing);
  }

  /** Waits for a redraw after which `isMet` holds. Drawing a result is what starts its computation. */
  async until(isMet: () => boolean, signal: AbortSignal): Promise<void> {
    this.requestUpdate();
    do {
      await new Promise<void>((resume) => this.#afterRedraw.push(resume));
      signal.throwIfAborted();
    } while (this.isUpdatePending || !isMet());
  }

  /** Opens a piece, or with none shows how to begin. */
  show(piece: PieceOf<K> | undefined): void {
    if (piece?.id !== this.#openId) {
      this.session?.close();
      this.isNextUnkept = this.isUnkept;
      this.#openId = piece?.id;
      this.session = this.piece && this.newSession(this.piece);
      this.session?.follow();
      this.isRenaming = false;
    }
    try {
      sessionStorage[openKey(this.kind)] = piece?.id ?? "";
    } catch {
      // The shell has said that this browser stores nothing.
    }
    this.notices = this.notices.filter(({ isError }) => isError && this.isOpening);
    this.requestUpdate();
  }

  /** Whether "Don’t keep this file" is ticked. It holds for the next log that is opened too. */
  get isUnkept(): boolean {
    return this.kind === "log" && (this.piece ? Boolean(this.piece.isUnkept) : this.isNextUnkept);
  }

  /** Stores a new piece, and opens it. */
  add(piece: PieceOf<K>): void {
    void library.add({ ...piece, isUnkept: this.isUnkept || undefined });
    this.show(piece);
  }

  /** Takes the place of any earlier notice, unless both come from one batch of files. */
  notify(notice: Notice): void {
    this.notices = [...(this.isOpening ? this.notices : []), notice];
    this.requestUpdate();
  }

  refuse(name: string, error: unknown): void {
    this.notify({ text: `${name} was not used. ${explain(error)}`, isError: true });
  }

  /**
   * Changes the open piece in a way that removes something, and offers to put it back. Unless `undo` says otherwise, that
   * restores only the fields, policies and targets that this changed, and leaves what has been made since.
   */
  changeWithUndo(
    text: string,
    changes: Partial<PieceOf<K>>,
    undo?: (now: PieceOf<K>) => Partial<PieceOf<K>>,
  ): void {
    const piece = this.piece as PieceOf<K>;
    library.change(piece, changes);
    const act = (): void => {
      const now = library.get(this.kind, piece.id) ?? piece;
      library.change(piece, undo?.(now) ?? (reverted(piece, changes, now) as PieceOf<K>));
    };
    this.notify({ text, actions: [["Undo", act]] });
  }

  /** Runs work that opens something, after any such work before it, so that a quick second drop cancels nothing. */
  enqueue(work: Work<void>): void {
    if (!this.isOpening) this.#arrivals.length = 0;
    this.#arrivals.push(work);
    if (this.isOpening) return;
    this.notices = [];
    this.#drain();
  }

  /** Pasted text may be a slip of the hand, so it opens at once only if nothing else is open. */
  paste(text: string): void {
    const open = (): void => bring([new File([text], "pasted.txt")]);
    const question = `You pasted ${count(text.trim().split("\n").length, "line")} of text. Nothing has changed.`;
    if (this.piece) this.notify({ text: question, actions: [["Open the pasted text", open]] });
    else open();
  }

  #drain(): void {
    this.#opening.run(
      async (run) => {
        await this.#arrivals[0]?.(run);
        if (!run.signal.aborted) this.#arrivals.shift();
      },
      () => this.#arrivals.length > 0 && this.#drain(),
    );
  }

  /** The shell loads a tab only once the library is open. */
  override connectedCallback(): void {
    super.connectedCallback();
    if (this.#isStarted) return;
    this.#isStarted = true;
    library.subscribe(() => this.#follow());
    const last = this.#lastOpen();
    if (last) this.show(last);
  }

  /** What this browser tab had open, or in a new one what was changed last. */
  #lastOpen(): PieceOf<K> | undefined {
    const id: string | undefined = library.hasFailed ? undefined : sessionStorage[openKey(this.kind)];
    const pieces = library.recent(this.kind);
    return id === undefined ? pieces[0] : pieces.find((piece) => piece.id === id);
  }

  #follow(): void {
    const { piece } = this;
    if (this.#openId && (!piece || piece.deleted)) {
      this.show(undefined);
      const undo = (): void => {
        library.restore(piece as Piece);
        this.show(library.get(this.kind, piece?.id));
      };
      this.notify({
        text: `${piece?.name ?? `The open ${this.kind}`} was deleted elsewhere in this browser.`,
        actions: piece && [["Undo", undo]],
      });
    }
    this.session?.follow();
    this.requestUpdate();
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override update(changed: PropertyValues): void {
    const restoreFocus = holdFocus(this);
    this.redraws++;
    super.update(changed);
    restoreFocus();
    const condition = this.session?.condition ?? "ready";
    const isBusy = condition === "busy" || this.isOpening || library.isStoring;
    const hasError = this.#opening.status === "failed" || this.notices.some(({ isError }) => isError);
    this.dataset.state = isBusy ? "busy" : hasError ? "error" : condition;
    for (const resume of this.#afterRedraw.splice(0)) resume();
  }

  #notice(notice: Notice): unknown {
    const then = (act?: () => unknown) => (): void => {
      this.notices = this.notices.filter((other) => other !== notice);
      this.requestUpdate();
      act?.();
    };
    return html`<p class="message ${notice.isError ? "error" : ""}">${notice.text}
      ${notice.actions?.map(([label, act]) => html`${button(label, then(act), "chip")} `) ?? nothing}
      ${button("Dismiss", then(), "quiet")}</p>`;
  }

  protected override render(): unknown {
    return html`${pieceList(this)}
      <div class="notices" role="status">${this.notices.map((notice) => this.#notice(notice))}</div>
      ${taskStatus(this.#opening, "Opening")} ${this.steps()}`;
  }
}
