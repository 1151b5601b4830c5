// npm start [-- --port N]: sets up, builds, and opens the article.
import { parseArgs } from "node:util";
import { at } from "./lib/project.mjs";
import { ensureBuildTools } from "./lib/setup.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  const { values } = parseArgs({ options: { port: { type: "string", default: "4173" } } });
  ensureBuildTools();
  buildWasm({ release: true });
  await buildSite();
  const { preview } = await import("vite");
  (await preview({ configFile: at("vite.config.mjs"), preview: { port: Number(values.port) } })).printUrls();
});
