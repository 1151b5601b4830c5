// Tables of results, for the terminal and for the docs.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { Failure } from "../../scripts/lib/shell.mjs";

/** Prints Markdown. Under --write, it also replaces what the docs hold between `<!-- bench:ID -->` and `<!-- /bench -->`. */
export function publish(id, text) {
  console.log(`\n${text}`);
  if (!process.env.BELIEFCOVER_WRITE_DOCS) return;
  const block = new RegExp(`(?<=<!-- bench:${id} -->)[\\s\\S]*?(?=<!-- /bench -->)`);
  const page = readdirSync(at("docs"))
    .map((file) => at(`docs/${file}`))
    .find((file) => file.endsWith(".md") && block.test(readFileSync(file, "utf8")));
  if (!page)
    throw new Failure(
      `No page has a place for this. Add <!-- bench:${id} --><!-- /bench --> to one in docs.`,
    );
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(block, () => `\n\n${text}\n\n`),
  );
}

/** @param {string} id @param {string[]} header @param {unknown[][]} rows */
export function table(id, header, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  publish(id, [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n"));
}

export const count = (number) => number.toLocaleString("en-US");

/** Two significant digits, which is all that a timing has. @param {number} number */
export const rough = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 2 });
