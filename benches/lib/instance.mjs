// Instances of the WebAssembly that share no memory, so that each call's memory can be measured.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { at } from "../../scripts/lib/project.mjs";

const GLUE = pathToFileURL(at("dist/wasm/beliefcover.js"));
const compiled = new WebAssembly.Module(readFileSync(at("dist/wasm/beliefcover_bg.wasm")));
let made = 0;

/** The API, and the size of its memory, which never shrinks and so is the peak. */
export async function freshInstance() {
  const api = await import(`${GLUE}?instance=${made++}`);
  const { memory } = api.initSync({ module: compiled });
  return { api, megabytes: () => memory.buffer.byteLength / 1e6 };
}
