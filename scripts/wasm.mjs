// npm run wasm [-- --release]: compiles the crate to dist/wasm.
import { parseArgs } from "node:util";
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(() => {
  const { values } = parseArgs({ options: { release: { type: "boolean", default: false } } });
  ensureBuildTools();
  buildWasm(values);
});
