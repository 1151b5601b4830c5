// npm run build: writes dist/site, dist/package and dist/wasm. With Chromium, it takes the figures' fallback pictures too.
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  await buildWasm("release");
  await buildSite({ pictures: "required" });
});
