// The package in Node, whose fetch can't read a file.
import { readFile } from "node:fs/promises";
import { load } from "./runtime.js";

export * from "./index.js";

export default function init(source?: string | object): Promise<void> {
  return load(() => source ?? readFile(new URL("../wasm/beliefcover_bg.wasm", import.meta.url)));
}
