// Release 0.1.0 kept one draft of a model and one of a log for each tab. This turns them into pieces of work.
import { group } from "d3-array";
import { openDB } from "idb";
import type { FitRequest, LogOptions } from "#wasm";
import type { AnyValues } from "../../controls/settings.ts";
import { sameBytes } from "../../engine/blobs.ts";
import { pool } from "../../engine/pool.ts";
import { parseNumber } from "../log/numbers.ts";
import { FIRST_TARGET, type Form, type LogSource, TARGET, type Table, type Target } from "../log/work.ts";
import type { ModelSource, ModelWork, PolicyEntry, Role } from "../model/work.ts";
import { FIRST_MODEL_WORK, QMDP, UNIFORM } from "../model/work.ts";
import { library } from "./library.ts";
import { freeName } from "./names.ts";
import { type LogPiece, type ModelPiece, newPiece, type Piece } from "./piece.ts";
import { pieceFile } from "./piece-file.ts";

const STORE = "drafts";
const RELEASED_VERSION = 1;

type Draft<T = unknown> = { name: string; tab: string; version: number; time: number; value: T };

type ModelDraft = Omit<ModelWork, "policies" | "figures"> & {
  /** Models that others had replaced, the latest first. */
  earlier: ModelSource[];
  /** `owner` is the name of the model that the policy had fitted. */
  policies: (PolicyEntry & { name: string; owner?: string })[];
  figures: Record<string, AnyValues>;
};

type LogDraft = Pick<LogPiece, "discount" | "horizon" | "constant" | "seed" | "states"> & {
  options: LogOptions;
  form?: Form;
  column?: string;
  columns?: Map<string, string>;
  table?: Table;
  moreActions: string[];
  fit?: FitRequest;
};

/** The gallery's RockSample has been corrected since, so a stored text of it is no longer that preset's. */
const corrected = (source?: ModelSource): ModelSource | undefined =>
  source?.preset?.name === "rockSample" ? { ...source, preset: undefined } : source;

/** The draft's open model first. */
function modelPieces({ source, good, earlier, policies, figures, ...settings }: ModelDraft): ModelPiece[] {
  // A file that could not be read left the model before it on view, and `good` is then that other model.
  const isOther = good && good.name !== source?.name && !earlier.some(({ stamp }) => stamp === good.stamp);
  const sources = [source, ...(isOther ? [good] : []), ...earlier];
  const isKnown = (owner?: string): boolean => sources.some((each) => each && each.name === owner);

  return sources.flatMap((each, index) => {
    const isOpen = index === 0;
    const owned = new Map<string, PolicyEntry>();
    for (const { name, owner, ...entry } of policies)
      if (isKnown(owner) ? owner === each?.name : isOpen)
        owned.set(freeName(name, [UNIFORM, QMDP, ...owned.keys()]), entry);
    if (!each && owned.size === 0) return [];
    // The draft had one pair of roles, which applied to whichever model had a policy of that name.
    const role = (name: "target" | "behavior"): Role =>
      [UNIFORM, QMDP, ...owned.keys()].includes(settings[name].policy)
        ? settings[name]
        : FIRST_MODEL_WORK[name];
    return newPiece("model", each?.name ?? [...owned.keys()][0], {
      ...settings,
      source: corrected(each),
      good: isOpen && good?.name === each?.name ? corrected(good) : undefined,
      editing: isOpen && settings.editing,
      policies: owned,
      target: role("target"),
      behavior: role("behavior"),
      figures: new Map(Object.entries(figures)),
    });
  });
}

async function logPiece(file: Omit<LogSource, "stamp">, draft: LogDraft | undefined): Promise<LogPiece> {
  const source = { ...file, stamp: "released" };
  if (!draft) return newPiece("log", file.name, { source });
  const { form, column, columns, table, moreActions, fit, ...settings } = draft;
  const target: Target = { form, column, columns, table, moreActions };
  const targets = new Map([[TARGET, target]]);

  // With no form chosen, the table was typed for an earlier file, and must not override this file's own target.
  if (table && !form) {
    const request = { blob: file.blob, options: settings.options };
    const preview = await pool.run("previewLogFile", request).catch(() => undefined);
    const hasOwn = file.sampleTarget || preview?.columns.targetProbability;
    targets.set(hasOwn ? "Table typed earlier" : TARGET, { ...target, form: "table" });
    if (hasOwn) targets.set(TARGET, FIRST_TARGET);
  }

  // The field's text and the number in use were stored apart, and could differ. The results were the number's.
  const used = settings.options.columns?.behaviorProbability;
  if (typeof used === "number") {
    if (parseNumber(settings.constant) !== used) settings.constant = String(used);
    settings.options = {
      ...settings.options,
      columns: { ...settings.options.columns, behaviorProbability: null },
    };
  }
  return newPiece("log", file.name, { ...settings, source, targets, fit: fit && { request: fit } });
}

/** One tab's drafts of one kind, and the pieces that they make. */
async function piecesOf(tab: string, drafts: Draft[]): Promise<Piece[]> {
  const value = <T>(name: string) => drafts.find((draft) => draft.name === name)?.value as T | undefined;
  const model = value<ModelDraft>("model");
  if (model) return modelPieces(model);
  // A tab that still runs the release goes on saving its inputs after its file has been taken from the drafts.
  const taken = library.recent("log").find(({ id }) => id.startsWith(`draft-${tab}-`));
  const file = value<LogSource>("log-file") ?? taken?.source;
  return file ? [await logPiece(file, value<LogDraft>("log-inputs"))] : [];
}

async function twinOf(piece: Piece, others: Piece[]): Promise<Piece | undefined> {
  const file = pieceFile(piece);
  for (const other of others) if (await sameBytes(file, pieceFile(other))) return other;
}

/**
 * Moves every released draft into the library, and erases it once it is safely stored there.
 * Gives the pieces that this tab had open, and a sentence about any drafts that were left.
 */
export async function migrateDrafts(): Promise<{ open: Piece[]; left?: string }> {
  // Created as the release creates it, since a pinned copy of the release may share this origin.
  const database = await openDB("beliefcover", undefined, {
    upgrade: (created) => void created.createObjectStore(STORE, { keyPath: ["name", "tab"] }),
  });
  const drafts: Draft[] = await database.getAll(STORE);
  const groups = group(drafts, ({ name, tab }) => `${tab}-${name.replace(/^log-.*/, "log")}`);
  const [open, moved]: Piece[][] = [[], []];
  const [later, damaged]: Draft[][] = [[], []];

  for (const [key, members] of groups) {
    const isKnown = ({ name, version }: Draft): boolean =>
      version === RELEASED_VERSION && ["model", "log-file", "log-inputs"].includes(name);
    if (!members.every(isKnown)) {
      later.push(members.find((draft) => !isKnown(draft)) as Draft);
      continue;
    }
    const [{ tab }, time] = [members[0], Math.max(...members.map((draft) => draft.time))];
    const made = await piecesOf(tab, members).catch(() => void damaged.push(members[0]));
    if (!made) continue;
    const stored: boolean[] = [];
    for (const [i, piece] of made.entries()) {
      // Each new tab began with a copy of the latest draft, so several drafts may be the same.
      const twin = await twinOf(piece, moved);
      // The id follows from the draft, so that two tabs that open at once make the same piece.
      const dated = { ...piece, id: `draft-${key}-${time}-${i}`, created: time - i, changed: time - i };
      if (i === 0 && tab === sessionStorage.beliefcoverTab) open.push(twin ?? dated);
      if (twin) continue;
      stored.push(Boolean(library.get(dated.kind, dated.id)) || (await library.add(dated)));
      if (stored.at(-1)) moved.push(dated);
    }
    if (stored.includes(false)) continue;
    const { store, done } = database.transaction(STORE, "readwrite");
    for (const { name, time } of members)
      if ((await store.get([name, tab]))?.time === time) await store.delete([name, tab]);
    await done;
  }
  database.close();

  const sentences = [
    ...later.map(
      ({ name, version }) =>
        `A saved draft (“${name}”) has format ${version}, from a later release of beliefcover. It has been left as it is: open it with that release.`,
    ),
    ...damaged.map(({ name }) => `A saved draft (“${name}”) could not be read. It has been left as it is.`),
  ];
  return { open, left: [...new Set(sentences)].join(" ") || undefined };
}
