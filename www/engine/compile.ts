// Compiles the core once, for every worker.
import figuresUrl from "figure-core?url";
import wholeUrl from "../../dist/wasm/beliefcover_bg.wasm?url";
import { EngineError, UNAVAILABLE } from "./protocol.ts";

export { UNAVAILABLE };

/** The whole core, or the part of it that computes the figures on their built-in models, which is a smaller download. */
export type Core = "whole" | "figures";

const compiled: Partial<Record<Core, Promise<WebAssembly.Module>>> = {};

/** The core to start a worker with: the whole, if that is wanted or has been fetched already. */
export const coreFor = (wanted: Core): Core => (compiled.whole ? "whole" : wanted);

async function compile(url: string): Promise<WebAssembly.Module> {
  if (typeof WebAssembly === "undefined") throw new Error("WebAssembly is switched off");
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  // Streaming compilation insists on the right type, which some hosts don't send.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

export function compiledCore(core: Core): Promise<WebAssembly.Module> {
  compiled[core] ??= compile(core === "whole" ? wholeUrl : figuresUrl).catch((error: Error) => {
    compiled[core] = undefined;
    throw new EngineError({
      code: UNAVAILABLE,
      message: `WebAssembly could not be started: ${error.message}`,
    });
  });
  return compiled[core];
}
