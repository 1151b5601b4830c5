// npm start [-- --port N --no-open]: sets up, builds, and opens the article.
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  ensureBuildTools();
  buildWasm({ release: true });
  await buildSite({ pictures: "if possible" });
  await import("../cli/main.js");
});
