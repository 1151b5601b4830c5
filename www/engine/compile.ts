// Compiles the core once, for every worker.
import wasmUrl from "../../dist/wasm/beliefcover_bg.wasm?url";
import { EngineError } from "./protocol.ts";

/** The code of the error that says that this browser, or this page's policy, cannot run the core. */
export const UNAVAILABLE = "unavailable";

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  if (typeof WebAssembly === "undefined") throw new Error("WebAssembly is switched off");
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  // Streaming compilation insists on the right type, which some hosts don't send.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

export function compiledCore(): Promise<WebAssembly.Module> {
  compiled ??= compile().catch((error: Error) => {
    compiled = undefined;
    throw new EngineError({
      code: UNAVAILABLE,
      message: `WebAssembly could not be started: ${error.message}`,
    });
  });
  return compiled;
}
