// Reads the command's input files, and names the file and the line in any error.
import { readFileSync } from "node:fs";
import { readLog, readParquetLog } from "../dist/package/node.js";
import { isParquet } from "../dist/package/parquet.js";

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** An error that names the files, and the line, at fault. @param {string[]} paths */
export function inFiles(paths, error) {
  const message = error.message.replace(`Line ${error.line}: `, "");
  return new Error(`${paths.join(", ")}${error.line ? `:${error.line}` : ""}: ${message}`, { cause: error });
}

/** @param {string} path */
export function readFile(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    const reason = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[error.code] ?? error.message;
    throw new Error(`cannot read ${path}: ${reason}`);
  }
}

/** @param {Buffer} bytes */
export function parseJson(bytes) {
  // Windows PowerShell writes UTF-16, and Notepad may add a byte-order mark, which the decoder drops.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = error.message.match(/position (\d+)/)?.[1];
    const line = position ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new Error(`it is not valid JSON${line}: ${error.message.replaceAll(/\s+/g, " ")}`);
  }
}

/** A log from CSV, JSON Lines or Parquet. @param {Buffer} bytes @param {string} path @param {object} options */
export async function parseLog(bytes, path, options) {
  try {
    return isParquet(bytes) ? await readParquetLog(bytes, options) : readLog(bytes, options);
  } catch (error) {
    throw inFiles([path], error);
  }
}
