// npm start [-- --port N --no-open]: sets up, builds, and opens the article.
// It leaves out link-time optimisation, wasm-opt and the fallback pictures, which take minutes and matter only to a published site.
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  await buildWasm("start");
  await buildSite({ pictures: "none" });
  await import("../cli/main.js");
});
