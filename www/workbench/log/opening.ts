// Turns files into pieces of work. A file never replaces a log unless the user asks for that.
import type { LogPreview } from "#wasm";
import { copyOf, sameBytes } from "../../engine/blobs.ts";
import { pool, type RunOptions } from "../../engine/pool.ts";
import { explain } from "../../engine/protocol.ts";
import type { Tab } from "../tab.ts";
import { library } from "../work/library.ts";
import { newId } from "../work/names.ts";
import { type LogPiece, newPiece } from "../work/piece.ts";
import { carried, isAlike } from "./carry.ts";
import { FIRST_LOG_WORK, isSample, type LogSource, type LogWork } from "./work.ts";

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

const workOf = (piece: LogPiece, like: object): Partial<LogPiece> =>
  Object.fromEntries(Object.keys(like).map((field) => [field, piece[field as keyof LogPiece]]));

/** Gives the open log another file, and keeps its roles and targets. */
async function replace(tab: LogTab, { id }: LogPiece, source: LogSource, run: RunOptions): Promise<void> {
  const piece = library.get("log", id);
  if (!piece) return;
  const changes = { ...(await inheritance(piece, source, true, run))?.work, source };
  tab.show(piece);
  tab.changeWithUndo(
    `${source.name} has replaced the earlier file, and keeps its roles and targets.`,
    changes,
    () => workOf(piece, changes),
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

async function open(tab: LogTab, source: LogSource, run: RunOptions): Promise<void> {
  const shown = tab.piece;
  const namesakes = [...(shown ? [shown] : []), ...library.recent("log")].filter(
    (piece) => piece.source.name === source.name,
  );
  for (const piece of namesakes) if (await sameBytes(piece.source.blob, source.blob)) return tab.show(piece);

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
      actions: [["Start afresh", () => library.change(piece, FIRST_LOG_WORK)]],
    });
  else if (hasWork(earlier))
    tab.notify({
      text: `${source.name} is a new log, with roles and a target of its own. ${earlier.name} is still saved.`,
      actions: [
        [
          `Copy the roles and target of ${earlier.name}`,
          () => library.change(piece, { ...inherited.work, target: earlier.target }),
        ],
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
