// Assembles pages from their sections.
import { readFileSync } from "node:fs";
import { at } from "../lib/project.mjs";

/** A cell of a Markdown table as HTML, with x_i lowered and x^(…) raised. @param {string} cell */
const cellHtml = (cell) =>
  cell
    .trim()
    .replaceAll("\\|", "|")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll("'", "’")
    .replace(/`(.+?)`/g, "<code>$1</code>")
    .replace(/_([\p{L}\d]+)/gu, "<sub>$1</sub>")
    .replace(/\^(?:\(((?:[^()]|\([^()]*\))+)\)|([\p{L}\d]+))/gu, "<sup>$1$2</sup>");

/** The first two columns of a document's table, as a list of definitions. @param {string} path */
function notes(path) {
  const rows = readFileSync(at(path), "utf8").match(/^\|.*/gm) ?? [];
  const items = rows.slice(2).map((row) => row.split(/(?<!\\)\|/).map(cellHtml));
  return `<dl>${items.map(([, term, note]) => `<dt>${term}</dt><dd>${note}</dd>`).join("\n")}</dl>`;
}

/** @param {string} page @returns {string} */
const expand = (page) =>
  page
    .replace(/<!-- include (\S+) -->/g, (_, path) => expand(readFileSync(at(`www/${path}`), "utf8")))
    .replace(/<!-- notes (\S+) -->/g, (_, path) => notes(path));

/** Replaces each <!-- include PATH --> with that file of www/, and <!-- notes PATH --> with that table. @returns {import("vite").Plugin} */
export const article = () => ({
  name: "article",
  transformIndexHtml: {
    order: "pre",
    handler: (page) => expand(page),
  },
});

/** Preloads the article's text fonts, so that the prose seldom reflows. @returns {import("vite").Plugin} */
export const preloadFonts = () => ({
  name: "preload-fonts",
  transformIndexHtml: (_, { path, bundle = {} }) =>
    Object.keys(bundle)
      .filter((file) => path === "/index.html" && /source-\w+-\d-latin-wght-normal/.test(file))
      .map((file) => ({
        tag: "link",
        attrs: { rel: "preload", as: "font", crossorigin: true, href: `./${file}` },
      })),
});
