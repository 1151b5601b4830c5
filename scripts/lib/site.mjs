// Builds dist/site.
import { at } from "./project.mjs";
import { step } from "./shell.mjs";

export async function buildSite() {
  step("Building the site");
  const { build } = await import("vite");
  await build({ configFile: at("vite.config.mjs"), logLevel: "warn" });
}
