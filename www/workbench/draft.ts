// Work that survives a reload, in IndexedDB, which holds large files as well as plain data.

/** Drafts of this many tabs are kept, for each name. */
const TABS_KEPT = 5;
const STORE = "drafts";

type Saved<T> = { name: string; tab: string; version: number; time: number; value: T };

let failed = (): void => {};
let database: Promise<IDBDatabase> | undefined;

/** Hears when a draft could not be saved, so that the page can say so. */
export function onStorageFailure(listener: () => void): void {
  failed = listener;
}

const settled = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function store(): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open("beliefcover", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: ["name", "tab"] });
    database = settled(request);
  }
  return (await database).transaction(STORE, "readwrite").objectStore(STORE);
}

/** Outlives a reload but not the tab, so that two tabs don't overwrite each other's work. */
function thisTab(): string {
  sessionStorage.beliefcoverTab ??= Math.random().toString(36).slice(2);
  return sessionStorage.beliefcoverTab;
}

/** One saved value, which may hold Blobs. Raise `version` when its shape changes: other versions are passed over. */
export class Draft<T> {
  readonly #name: string;
  readonly #version: number;

  constructor(name: string, version: number) {
    this.#name = name;
    this.#version = version;
  }

  /** What this tab saved, or else the latest of any tab. With `from`, what that tab saved or nothing. */
  async load(from?: string): Promise<{ value: T; tab: string } | undefined> {
    try {
      const drafts = await store();
      const all: Saved<T>[] = await settled(drafts.getAll(this.#ofEveryTab));
      const isOwn = ({ tab }: Saved<T>): number => Number(tab === (from ?? thisTab()));
      all.sort((a, b) => isOwn(b) - isOwn(a) || b.time - a.time);
      for (const { name, tab } of all.slice(TABS_KEPT)) drafts.delete([name, tab]);
      return all.find(({ version, tab }) => version === this.#version && tab === (from ?? tab));
    } catch {
      return undefined;
    }
  }

  /** Erases what every tab saved. */
  async clear(): Promise<void> {
    await store().then((drafts) => drafts.delete(this.#ofEveryTab), failed);
  }

  get #ofEveryTab(): IDBKeyRange {
    return IDBKeyRange.bound([this.#name], [this.#name, []]);
  }

  /** Call it on every change: a delay would lose the last keystrokes before a reload. */
  async save(value: T): Promise<void> {
    try {
      const drafts = await store();
      const saved: Saved<T> = {
        name: this.#name,
        tab: thisTab(),
        version: this.#version,
        time: Date.now(),
        value,
      };
      drafts.put(saved);
      drafts.transaction.onabort = () => failed();
      drafts.transaction.commit();
    } catch {
      failed();
    }
  }
}
