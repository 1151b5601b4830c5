// npm run wasm [-- --release]: compiles the crate to dist/wasm.
import { parseArgs } from "node:util";
import { main } from "./lib/shell.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  const { values } = parseArgs({ options: { release: { type: "boolean", default: false } } });
  await buildWasm(values.release ? "release" : "dev");
});
