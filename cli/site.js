// The built site, and its pinned copy.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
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

/** Holds the digests of the pages and scripts that `writeSite` last wrote into a folder. */
const RECORD = ".beliefcover.sha256";

/** @param {string} file */
const digestOf = (file) => createHash("sha256").update(readFileSync(file)).digest("hex");

/** The site's files that could have the name of another site's. The rest are in folders. */
const topFiles = () => readdirSync(siteFolder()).filter((name) => /\.(html|js)$/.test(name));

/** Whether a file is as some version of this command wrote it. @param {string} destination @param {string} name */
function isOurs(destination, name) {
  const [digest, record] = [digestOf(join(destination, name)), join(destination, RECORD)];
  if (existsSync(record) && readFileSync(record, "utf8").includes(digest)) return true;
  // The first release left no record, but its pinned copy has the same files.
  const pinned = readdirSync(destination)
    .filter((entry) => /^v\d/.test(entry))
    .map((entry) => join(destination, entry));
  return [siteFolder(), ...pinned]
    .filter((copy) => [name, "embed.html", "workbench.html"].every((file) => existsSync(join(copy, file))))
    .some((copy) => digestOf(join(copy, name)) === digest);
}

/**
 * Writes the site into a folder, and says what it did. It deletes nothing, replaces no page or script that it didn't
 * write, and never rewrites a pinned copy, since other people's pages rely on those.
 * @param {string} destination
 */
export function writeSite(destination) {
  const foreign = topFiles().filter(
    (name) => existsSync(join(destination, name)) && !isOurs(destination, name),
  );
  if (foreign.length > 0) {
    const file = join(destination, foreign.includes("index.html") ? "index.html" : foreign[0]);
    throw new Error(
      `${file} belongs to another site, or was edited. Move it, or name a folder of its own, such as ${join(destination, "beliefcover")}`,
    );
  }
  copySite(destination);
  writeFileSync(
    join(destination, RECORD),
    topFiles()
      .map((name) => `${digestOf(join(destination, name))}  ${name}\n`)
      .join(""),
  );
  const pinned = join(destination, PINNED);
  const kept = existsSync(pinned);
  if (!kept) copySite(pinned);
  return `Wrote the site to ${destination}, ${kept ? "and kept the" : "with a"} pinned copy in ${pinned}`;
}
