// The built site, and its pinned copy.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {string} */
export const VERSION = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version;

/** The folder, inside a site, of the copy that embed code points to. */
export const PINNED = `v${VERSION}`;

export function siteFolder() {
  const folder = fileURLToPath(new URL("../dist/site", import.meta.url));
  if (!existsSync(join(folder, "index.html")))
    throw new Error("The site has not been built. Run: npm run build");
  return folder;
}

/** @param {string} destination */
export function copySite(destination) {
  for (const name of readdirSync(siteFolder()).filter((entry) => entry !== PINNED)) {
    cpSync(join(siteFolder(), name), join(destination, name), { recursive: true });
  }
}

/**
 * Writes the site into a folder, and says what it did. It deletes nothing, and never rewrites a pinned copy,
 * since other people's pages rely on those.
 * @param {string} destination
 */
export function writeSite(destination) {
  const index = join(destination, "index.html");
  if (existsSync(index) && !existsSync(join(destination, "embed.js"))) {
    throw new Error(
      `${index} belongs to another site. Name a folder of its own, such as ${join(destination, "beliefcover")}`,
    );
  }
  copySite(destination);
  const pinned = join(destination, PINNED);
  const kept = existsSync(pinned);
  if (!kept) copySite(pinned);
  return `Wrote the site to ${destination}, ${kept ? "and kept the" : "with a"} pinned copy in ${pinned}`;
}
