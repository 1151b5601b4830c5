// The package's TypeScript declarations, as a page of the manual.
import { readFileSync } from "node:fs";
import { at } from "../lib/project.mjs";

const COMMENT = /\/\*\*[\s\S]*?\*\//g;
const DECLARATION =
  /^(\/\*\*(?:(?!\*\/)[\s\S])*\*\/\s*)?export (?:declare )?((function|class|interface|type) (\w+)(?:.*[;}]$|[\s\S]*?^\}.*))/gm;

const read = (path) => readFileSync(at(path), "utf8");

/** The words of some code, outside its comments and strings. @param {string} code */
const wordsOf = (code) => code.replace(COMMENT, "").match(/(?<!["\w])\w+(?!["\w])/g);

/** A doc comment as one line, without Rust's examples and links. @param {string} comment */
const sentences = (comment) =>
  comment
    .replace(/^\/\*\*|\*\/\s*$|```[\s\S]*?```/g, "")
    .replace(/^\s*\*/gm, "")
    .replace(/\[(`.+?`)\](\(crate::.+?\))?/g, "$1")
    .replace(/@param (\w+)/g, "`$1`:")
    .replace(/\s+/g, " ")
    .trim();

/** The package's exports, and every type that they mention, by name. */
function publicDeclarations() {
  const text = ["wasm/beliefcover", "package/parquet", "package/index"]
    .map((file) => read(`dist/${file}.d.ts`).replaceAll("core.", ""))
    .join("");
  const all = new Map(
    [...text.matchAll(DECLARATION)].map(([, comment = "", code, kind, name]) => [
      name,
      { comment, code, kind },
    ]),
  );
  const exported = wordsOf(read("js/index.ts").replace(/\/\/.*|^import .*|^ +return .*(\n {4}.*)*/gm, ""));
  const names = new Set(exported.filter((word) => all.has(word)));
  for (const name of names)
    for (const word of wordsOf(all.get(name).code)) if (/^[A-Z]/.test(word) && all.has(word)) names.add(word);
  return new Map([...names].sort().map((name) => [name, all.get(name)]));
}

/** Code as HTML, with each type linked to its declaration. @param {string} code @param {Map<string, object>} declared */
const codeHtml = (code, declared) =>
  code
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replace(/\/\*\*[\s\S]*?\*\/|\b[A-Z]\w+/g, (found) => {
      if (found.startsWith("/"))
        return `<span class="muted">// ${sentences(found).replaceAll("`", "")}</span>`;
      return declared.has(found) ? `<a href="#${found}">${found}</a>` : found;
    });

/** The page, in Markdown. Its anchors keep their case, since `cover` is a function and `Cover` a type. */
export function declarationsPage() {
  const declared = publicDeclarations();
  const entries = (areFunctions) =>
    [...declared]
      .filter(([, { kind }]) => (kind === "function") === areFunctions)
      .flatMap(([name, { comment, code }]) => [
        `<h3 id="${name}">${name}</h3>`,
        sentences(comment),
        `<pre class="declaration">${codeHtml(code, declared)}</pre>`,
      ]);
  return [
    "# TypeScript declarations",
    "These are generated from the source. Types that the package doesn't export by name may be renamed in any release.",
    "## Functions",
    ...entries(true),
    "## Types",
    ...entries(false),
  ].join("\n\n");
}
