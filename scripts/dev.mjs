// npm run dev [-- --port N]: serves the sources, and reloads as they change. After editing Rust, `npm run wasm`.
import { parseArgs } from "node:util";
import { at } from "./lib/project.mjs";
import { main } from "./lib/shell.mjs";
import { buildWasm } from "./lib/wasm.mjs";

await main(async () => {
  const { values } = parseArgs({ options: { port: { type: "string", default: "5173" } } });
  await buildWasm("dev");
  const { createServer } = await import("vite");
  const server = await createServer({
    configFile: at("vite.config.mjs"),
    // A browser keeps saved work by address, so another port would show none of it.
    server: { port: Number(values.port), strictPort: true },
  });
  (await server.listen()).printUrls();
});
