// Builds dist/site.
import { existsSync, writeFileSync } from "node:fs";
import { copySite, PINNED } from "../../cli/site.js";
import { addPictures } from "./pictures.mjs";
import { at } from "./project.mjs";
import { step } from "./shell.mjs";
import { reportSize } from "./size.mjs";

/** @param {{ pictures: "required" | "if possible" | "none" }} options */
export async function buildSite({ pictures }) {
  step("Building the site");
  const { build } = await import("vite");
  const { output } = await build({ configFile: at("vite.config.mjs"), logLevel: "warn" });
  // Only a release build is meant to be within the budget.
  if (existsSync(at("dist/figures.wasm"))) reportSize(output);
  if (pictures !== "none") await addPictures({ required: pictures === "required" });
  // Without this, GitHub Pages would pass the files through Jekyll.
  writeFileSync(at("dist/site/.nojekyll"), "");
  copySite(at(`dist/site/${PINNED}`));
}
