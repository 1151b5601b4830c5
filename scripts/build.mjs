// npm run build [-- --quick]: writes dist/wasm and dist/site.
import { parseArgs } from "node:util";
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  const { values } = parseArgs({ options: { quick: { type: "boolean", default: false } } });
  ensureBuildTools();
  buildWasm({ release: !values.quick });
  await buildSite();
});
