// npm run build: writes dist/site, dist/package and dist/wasm.
import { ensureChromium } from "./lib/browsers.mjs";
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  ensureBuildTools();
  buildWasm({ release: true });
  try {
    ensureChromium();
  } catch (error) {
    console.warn(error.message);
  }
  await buildSite({ pictures: "required" });
});
