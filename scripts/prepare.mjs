// Builds the package when npm packs it, or installs it from a git URL.
import { resolve } from "node:path";
import { at } from "./lib/project.mjs";
import { main } from "./lib/shell.mjs";
import { buildSite } from "./lib/site.mjs";
import { buildWasm } from "./lib/wasm.mjs";

const { npm_command: command, npm_config_local_prefix: project = "" } = process.env;

// npm also runs this after installing the checkout's own packages, when no build is wanted.
if (!["install", "ci"].includes(command) || resolve(project) !== resolve(at("."))) {
  await main(async () => {
    await buildWasm("release");
    await buildSite({ pictures: "if possible" });
  });
}
