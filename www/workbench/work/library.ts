// Every piece of work in this browser. Each change is stored at once, and the other tabs follow it.
import { group } from "d3-array";
import { type IDBPDatabase, openDB } from "idb";
import { withBlobs, withBytes } from "./bytes.ts";
import { freeName } from "./names.ts";
import { DEFAULTS, type Kind, type Piece, type PieceOf, VERSION } from "./piece.ts";
import { changedRecords, type Fields, type Key, type StoredRecord, withRecords } from "./records.ts";

const NAME = "beliefcover-work";
const STORE = "records";
/** A deleted piece can be restored for this long. */
export const DAYS_KEPT = 30;
const DAY_MS = 86_400_000;
/** Where the user is looking. It is stored, but two tabs may each keep their own. */
const VIEW_FIELDS = ["view", "editing", "figures", "action", "episode"];

/** What one tab tells the others, once it is stored: some records have changed, or a whole piece has come or gone. */
type News = { id: string; keys?: Key[] };

const recordsOf = (id: string): IDBKeyRange => IDBKeyRange.bound([id], [id, []]);

/** Tries one, and leaves nothing. After `commit`, WebKit would drop a Blob that it can't store, and report success. */
async function takesBlobs(database: IDBPDatabase): Promise<boolean> {
  const { store, done } = database.transaction(STORE, "readwrite");
  const steps = [store.put({ key: "trial", value: new Blob(["."]) }), store.delete("trial"), done];
  return Promise.all(steps).then(
    () => true,
    () => false,
  );
}

class Library {
  /** Whether some change could not be stored. */
  hasFailed = false;
  /** Whether the browser has not promised to keep its storage. */
  mayBeErased = false;
  /** The names of pieces that a later release stored. They are left as they are. */
  readonly later = new Map<string, string>();
  #database?: IDBPDatabase;
  #unstored = 0;
  #persisting?: Promise<void>;
  readonly #pieces = new Map<string, Piece>();
  /** How often this tab has written each record. */
  readonly #writes = new Map<string, number>();
  readonly #listeners = new Set<() => void>();
  #channel?: BroadcastChannel;
  /** Only where Blobs can't be stored: the last conversion to bytes, which the next write must follow. */
  #converting?: Promise<unknown>;

  get isStoring(): boolean {
    return this.#unstored > 0;
  }

  /** Without storage, the library still works until the page is closed. */
  async open(): Promise<void> {
    try {
      const database = await openDB(NAME, undefined, {
        upgrade: (created) => void created.createObjectStore(STORE, { keyPath: "key" }),
      });
      if (!(await takesBlobs(database))) this.#converting = Promise.resolve();
      this.#database = database;
      // Firefox refuses this too, where it refuses storage.
      this.#channel = new BroadcastChannel(NAME);
      let hearing = this.#readAll(database);
      this.#channel.onmessage = ({ data }: MessageEvent<News>) => {
        hearing = hearing.then(() => this.#hear(database, data)).catch(() => this.#fail());
      };
      await hearing;
      if (this.#pieces.size > 0) this.#persisting ??= this.#persist();
    } catch {
      this.#fail();
    }
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }

  get<K extends Kind>(kind: K, id: string | undefined): PieceOf<K> | undefined {
    const piece = this.#pieces.get(id ?? "");
    return piece?.kind === kind ? (piece as PieceOf<K>) : undefined;
  }

  /** The pieces that are not deleted, the oldest first. */
  list<K extends Kind>(kind: K): PieceOf<K>[] {
    return this.#all(kind).filter(({ deleted }) => !deleted);
  }

  /** The same, with the one that was changed last first. */
  recent<K extends Kind>(kind: K): PieceOf<K>[] {
    return this.list(kind).sort((a, b) => b.changed - a.changed);
  }

  deleted<K extends Kind>(kind: K): PieceOf<K>[] {
    return this.#all(kind).filter(({ deleted }) => deleted);
  }

  /** A name that no other piece of this kind has. */
  freeName(kind: Kind, name: string, except?: string): string {
    const others = this.#all(kind).filter(({ id, deleted }) => id !== except && !deleted);
    return freeName(
      name,
      others.map((other) => other.name),
    );
  }

  /** Settles with whether the piece was stored. It can be used at once. */
  add(piece: Piece): Promise<boolean> {
    const named = { ...piece, name: this.freeName(piece.kind, piece.name, piece.id) };
    this.#pieces.set(piece.id, named);
    if (!piece.isUnkept) this.#persisting ??= this.#persist();
    return this.#write({ id: piece.id }, changedRecords(piece.id, {}, named));
  }

  /** Takes a log and the models fitted to it out of the browser's storage, or puts them back. They stay in this page. */
  setKept({ id }: Piece, isKept: boolean): void {
    for (const piece of [...this.#pieces.values()].filter((each) => each.id === id || each.fittedTo === id)) {
      if (isKept) void this.add({ ...piece, isUnkept: undefined });
      else {
        this.#erase(piece.id);
        this.#pieces.set(piece.id, { ...piece, isUnkept: true });
      }
    }
  }

  /** Call it on every change: a delay would lose the last keystrokes before a reload. */
  change<P extends Piece>({ id }: P, changes: Partial<P>): void {
    const piece = this.#pieces.get(id);
    if (!piece || changedRecords(id, piece, changes).length === 0) return;
    const dated = { ...changes, changed: Date.now() };
    const records = changedRecords(id, piece, dated);
    this.#pieces.set(id, { ...piece, ...dated });
    const keys = records.map(({ key }) => key).filter(([, field]) => !VIEW_FIELDS.includes(field));
    void this.#write({ id, keys }, records);
  }

  /** Deletes a piece and the models that were fitted to it, which hold its data in brief. Gives all of those. */
  delete(piece: Piece): Piece[] {
    const pieces = [piece, ...this.list("model").filter(({ fittedTo }) => fittedTo === piece.id)];
    const deleted = Date.now();
    for (const each of pieces) this.change(each, { deleted });
    return pieces;
  }

  restore(piece: Piece): void {
    for (const each of this.#deletedWith(piece))
      this.change(each, { deleted: undefined, name: this.freeName(each.kind, each.name, each.id) });
  }

  /** Takes a deleted piece out of the browser's storage, for good. */
  erase(piece: Piece): void {
    for (const { id } of this.#deletedWith(piece)) this.#erase(id);
  }

  #all<K extends Kind>(kind: K): PieceOf<K>[] {
    const pieces = [...this.#pieces.values()].filter((piece) => piece.kind === kind);
    return pieces.sort((a, b) => a.created - b.created) as PieceOf<K>[];
  }

  #deletedWith({ id }: Piece): Piece[] {
    const piece = this.#pieces.get(id);
    if (!piece?.deleted) return [];
    const fitted = this.deleted("model").filter((model) => model.fittedTo === id);
    return [piece, ...fitted.filter(({ deleted }) => deleted === piece.deleted)];
  }

  #erase(id: string): void {
    this.#pieces.delete(id);
    void this.#write({ id }, [], recordsOf(id));
  }

  /** Firefox asks the user, and may never answer. A page that is not secure can't ask at all. */
  async #persist(): Promise<void> {
    for (const ask of ["persisted", "persist"] as const) {
      this.mayBeErased = !(await navigator.storage?.[ask]?.().catch(() => false));
      this.#notify();
      if (!this.mayBeErased) return;
    }
  }

  /** Writes without reading first, and commits at once, so that a reload in the next instant loses nothing. */
  async #write(news: News, records: StoredRecord[], erased?: IDBKeyRange): Promise<boolean> {
    queueMicrotask(() => this.#notify());
    if (this.#pieces.get(news.id)?.isUnkept) return false;
    for (const { key } of records) this.#writes.set(String(key), (this.#writes.get(String(key)) ?? 0) + 1);
    this.#unstored++;
    try {
      if (this.#converting) {
        const converted = this.#converting.then(() => withBytes(records));
        this.#converting = converted.catch(() => {});
        records = await converted;
      }
      const transaction = (this.#database as IDBPDatabase).transaction(STORE, "readwrite");
      const { store, done } = transaction;
      const requests = records.map((record) =>
        record.value === undefined ? store.delete(record.key as IDBValidKey) : store.put(record),
      );
      if (erased) requests.push(store.delete(erased));
      transaction.commit();
      await Promise.all([...requests, done]);
      this.#channel?.postMessage(news);
      return true;
    } catch {
      this.hasFailed = true;
      return false;
    } finally {
      this.#unstored--;
      this.#notify();
    }
  }

  async #readAll(database: IDBPDatabase): Promise<void> {
    const byPiece = group((await database.getAll(STORE)) as StoredRecord[], ({ key }) => key[0]);
    for (const [id, records] of byPiece) {
      this.#take(id, records);
      const { deleted = Infinity } = this.#pieces.get(id) ?? {};
      // One tab can write to a piece just as another erases it, which leaves records of no piece.
      const isRemnant = !this.#pieces.has(id) && !this.later.has(id);
      if (isRemnant || deleted < Date.now() - DAYS_KEPT * DAY_MS) this.#erase(id);
    }
  }

  /** Takes all of a piece's records. */
  #take(id: string, records: StoredRecord[]): void {
    const fields = withRecords({}, withBlobs(records));
    this.#pieces.delete(id);
    this.later.delete(id);
    if (fields.version === undefined) return;
    const defaults = fields.version === VERSION ? DEFAULTS[fields.kind as Kind] : undefined;
    if (defaults) this.#pieces.set(id, { ...defaults, ...fields } as Piece);
    else this.later.set(id, String(fields.name ?? "unnamed"));
  }

  /** Reads what another tab stored. The database has put the two tabs' writes in order, so both come to agree. */
  async #hear(database: IDBPDatabase, { id, keys }: News): Promise<void> {
    // Another tab wrote to it just as this one took it out of storage.
    if (this.#pieces.get(id)?.isUnkept) return database.delete(STORE, recordsOf(id));
    if (!keys || !this.#pieces.has(id)) this.#take(id, await database.getAll(STORE, recordsOf(id)));
    else {
      const counts = keys.map((key) => this.#writes.get(String(key)));
      const { store } = database.transaction(STORE);
      const found = await Promise.all(keys.map((key) => store.get(key as IDBValidKey)));
      // What this tab wrote in the meantime is newer.
      const records = keys
        .map((key, i) => ({ key, value: found[i]?.value }))
        .filter(({ key }, i) => this.#writes.get(String(key)) === counts[i]);
      const piece = this.#pieces.get(id);
      if (piece) this.#pieces.set(id, withRecords(piece as Fields, withBlobs(records)) as Piece);
    }
    this.#notify();
  }

  #fail(): void {
    this.hasFailed = true;
    this.#notify();
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}

export const library = new Library();
