// Turns files into pieces of work. A file never replaces a log unless the user asks for that.
import type { LogPreview } from "#wasm";
import { copyOf, sameBytes } from "../../engine/blobs.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import type { Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import { freeName, newId } from "../work/names.ts";
import { type LogPiece, newPiece } from "../work/piece.ts";
import { carried, isAlike } from "./carry.ts";
import { FIRST_LOG_WORK, isSample, type LogSource, type LogWork, type Target } from "./work.ts";

type LogTab = Tab<"log">;

/** With the earlier file's separator and decimal mark, but with every role guessed. */
const guess = (blob: Blob, work: LogWork | undefined, run: RunOptions): Promise<LogPreview> =>
  pool.run("previewLogFile", { blob, options: { ...work?.options, columns: undefined } }, run);

/** What `source` can keep of an earlier log's work, and whether the two files are alike. */
async function inheritance(earlier: LogWork, source: LogSource, isCertain: boolean, run: RunOptions) {
  const look = (blob: Blob) => guess(blob, earlier, run).catch(() => undefined);
  const [before, after] = [await look(earlier.source.blob), await look(source.blob)];
  run.signal?.throwIfAborted();
  return (
    after && {
      work: carried(earlier, before ?? after, after, isCertain),
      isAlike: !before || isAlike(before, after),
    }
  );
}

/** Gives the open log another file, and keeps its roles and targets. */
async function replace(tab: LogTab, { id }: LogPiece, source: LogSource, run: RunOptions): Promise<void> {
  const piece = library.get("log", id);
  if (!piece) return;
  const changes = { ...(await inheritance(piece, source, true, run))?.work, source };
  tab.show(piece);
  tab.changeWithUndo(
    `${source.name} has replaced the earlier file, and keeps its roles and targets.`,
    changes,
  );
}

/** Copies a file, and says why if it is no log at all. */
async function receive(tab: LogTab, file: File, run: RunOptions): Promise<LogSource | undefined> {
  try {
    const blob = await copyOf(file);
    await guess(blob, undefined, run);
    return { name: file.name, blob, stamp: newId() };
  } catch (error) {
    run.signal?.throwIfAborted();
    tab.notify({ text: `${file.name} can’t be read as a log. ${explain(error)}`, isError: true });
  }
}

const hasWork = (piece: LogPiece): boolean =>
  Boolean(piece.options.columns) || [...piece.targets.values()].some(({ form }) => form);

/** The open log's targets that the user has stated, other than those in `copies`. */
const ownTargets = ({ piece }: LogTab, copies?: LogWork["targets"]): [string, Target][] =>
  [...(piece?.targets ?? [])].filter(([name, target]) => target.form && target !== copies?.get(name));

/** Removes the roles, settings and targets that a piece began with. Targets that were added or edited since then stay. */
function startAfresh(tab: LogTab, begun: LogPiece): void {
  const own = ownTargets(tab, begun.targets);
  const kept = own.length > 0 && { targets: new Map(own), target: own[0][0] };
  tab.changeWithUndo("Removed what was copied from the earlier log.", { ...FIRST_LOG_WORK, ...kept });
}

/** Gives the open log the work of an earlier one, beside any targets of its own. */
function copyWork(tab: LogTab, earlier: LogPiece, work: Omit<LogWork, "source">): void {
  const targets = new Map(work.targets);
  for (const [name, target] of ownTargets(tab)) targets.set(freeName(name, targets.keys()), target);
  const changes = { ...work, targets, target: earlier.target };
  tab.changeWithUndo(`Copied the roles and target of ${earlier.name}.`, changes);
}

async function open(tab: LogTab, source: LogSource, run: RunOptions): Promise<void> {
  const shown = tab.piece;
  const namesakes = [...(shown ? [shown] : []), ...library.recent("log")].filter(
    (piece) => piece.source.name === source.name,
  );
  for (const piece of namesakes) {
    if (!(await sameBytes(piece.source.blob, source.blob))) continue;
    const isSurprise = tab.isUnkept && !piece.isUnkept;
    tab.show(piece);
    const text = "This browser already keeps this file. Tick “Don’t keep this file” to erase that copy.";
    if (isSurprise) tab.notify({ text });
    return;
  }

  // A file of the same name and much the same columns is taken for a corrected copy.
  const [namesake] = source.name === "pasted.txt" ? [] : namesakes;
  const earlier = namesake ?? shown;
  const inherited =
    earlier && !isSample(earlier) ? await inheritance(earlier, source, !namesake, run) : undefined;
  const inherits = namesake && inherited?.isAlike;
  const piece = newPiece("log", source.name, { ...(inherits && inherited.work), source });
  tab.add(piece);
  if (!inherited?.isAlike || !earlier) return;
  if (inherits)
    tab.notify({
      text: `This file has the name of an earlier log, which is still saved. It starts with that log’s ${
        piece.target === earlier.target
          ? "roles and target"
          : "roles, but its own target column is the one evaluated"
      }.`,
      actions: [["Start afresh", () => startAfresh(tab, piece)]],
    });
  else if (hasWork(earlier))
    tab.notify({
      text: `${source.name} is a new log, with roles and a target of its own. ${earlier.name} is still saved.`,
      actions: [
        [`Copy the roles and target of ${earlier.name}`, () => copyWork(tab, earlier, inherited.work)],
      ],
    });
}

export function openFile(tab: LogTab, file: File): void {
  tab.enqueue(async (run) => {
    const source = await receive(tab, file, run);
    if (source) await open(tab, source, run);
  });
}

export function replaceFile(tab: LogTab, piece: LogPiece, file: File): void {
  tab.enqueue(async (run) => {
    const source = await receive(tab, file, run);
    if (source) await replace(tab, piece, source, run);
  });
}
