// npm run build [-- --quick]: writes dist/site, dist/package and dist/wasm. A quick build is unoptimised, with no pictures.
import { parseArgs } from "node:util";
import { ensureChromium } from "./lib/browsers.mjs";
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;
  ensureBuildTools();
  buildWasm({ release: !quick });
  try {
    if (!quick) ensureChromium();
  } catch (error) {
    console.warn(error.message);
  }
  await buildSite({ pictures: quick ? "none" : "required" });
});
