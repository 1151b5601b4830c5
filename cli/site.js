// The built site, and its pinned copy.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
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

/** The site's files that could have the name of another site's: those at its top, and the manual's pages. */
const topFiles = () =>
  ["", "manual/"]
    .flatMap((folder) => readdirSync(join(siteFolder(), folder)).map((name) => folder + name))
    .filter((name) => /\.(html|js)$/.test(name));

/** Whether a file is the site's own, or as this command last wrote it. @param {string} destination @param {string} name */
function isOurs(destination, name) {
  const [digest, record] = [digestOf(join(destination, name)), join(destination, RECORD)];
  if (digest === digestOf(join(siteFolder(), name))) return true;
  return existsSync(record) && readFileSync(record, "utf8").includes(digest);
}

/** A file of a pinned copy that is not what this build would write there. @param {string} pinned */
function differingFile(pinned) {
  return readdirSync(siteFolder(), { recursive: true }).find((name) => {
    const isThere = statSync(join(pinned, name), { throwIfNoEntry: false })?.isFile();
    return isThere && digestOf(join(pinned, name)) !== digestOf(join(siteFolder(), name));
  });
}

/**
 * Writes the site into a folder, and says what it did. It deletes nothing, replaces no page or script that it didn't
 * write, and never changes a file of a pinned copy, since other people's pages rely on those.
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
  const pinned = join(destination, PINNED);
  const differing = differingFile(pinned);
  if (differing) {
    throw new Error(
      `${join(pinned, differing)} differs from this build of ${VERSION}, so new embed code would load another script. Nothing was written. Give this build a new version number or, if no page embeds that copy, delete ${pinned}`,
    );
  }
  copySite(pinned);
  copySite(destination);
  writeFileSync(
    join(destination, RECORD),
    topFiles()
      .map((name) => `${digestOf(join(destination, name))}  ${name}\n`)
      .join(""),
  );
  return `Wrote the site to ${destination}, with a pinned copy in ${pinned}`;
}
