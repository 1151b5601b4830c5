// Which of the two tabs a file is for.
import { pool } from "../engine/pool.ts";
import type { Kind } from "./work/piece.ts";

const NAMES = { model: /\.(pomdpx?|mdp|alpha|pg|policy)$/i, log: /\.(csv|tsv|jsonl|ndjson|parquet)$/i };
const HEAD_BYTES = 2 ** 20;
/** What a model begins with or must hold, and no log does: in XML, in Cassandra's format and in JSON. A faulty model has it too. */
const MODEL_SIGNS = [
  [/<(pomdpx|Policy)\b/],
  [/\bactions\s*:/, /\bT\s*:/],
  [/"actions"\s*:/, /"transition"\s*:/, /"discount"\s*:/],
];

/** By its name, or else by what it holds. If neither tells, it is for the tab on view. */
export async function kindOfFile(file: File, shown: Kind): Promise<Kind> {
  if (NAMES.model.test(file.name)) return "model";
  if (NAMES.log.test(file.name)) return "log";
  try {
    const head = await file.slice(0, HEAD_BYTES).text();
    if (MODEL_SIGNS.some((signs) => signs.every((sign) => sign.test(head)))) return "model";
    if (shown === "log") return shown;
    const { columns } = await pool.run("previewLogFile", { blob: file, options: {} });
    return columns.stages || (columns.action && (columns.reward || columns.cost)) ? "log" : shown;
  } catch {
    // That tab says what is wrong with the file.
    return shown;
  }
}
