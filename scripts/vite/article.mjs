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

/** Numbers the figures, and links each <!-- figure NAME --> to the one with that id, or else the first of that name. @param {string} page */
function numbered(page) {
  const numbers = new Map();
  let count = 0;
  return page
    .replace(/<belief-cover (.*?)><\/belief-cover>/g, (_, attributes) => {
      const [, name] = attributes.match(/\bid="(.*?)"/) ?? attributes.match(/\bfigure="(.*?)"/);
      numbers.set(name, ++count);
      return `<div class="figure" id="figure-${count}"><belief-cover ${attributes} number="${count}"></belief-cover></div>`;
    })
    .replace(/<!-- figure (\S+) -->/g, (_, name) => {
      if (!numbers.has(name)) throw new Error(`The article refers to a figure “${name}” that it lacks.`);
      return `<a href="#figure-${numbers.get(name)}">Figure&nbsp;${numbers.get(name)}</a>`;
    });
}

/** A list of the sections, part by part. @param {string} page */
function contents(page) {
  const parts = page
    .split('<p class="part">')
    .slice(1)
    .map((part) => {
      const sections = [...part.matchAll(/<h2 id="(.*?)">(.*?)<\/h2>/g)];
      const items = sections.map(([, id, name]) => `<li><a href="#${id}">${name}</a></li>`);
      return `<li><b>${part.slice(0, part.indexOf("<"))}</b><ol>${items.join("")}</ol></li>`;
    });
  return `<nav class="contents" aria-label="Contents"><details>
    <summary>Contents <span class="here"></span></summary><ol>${parts.join("")}</ol></details></nav>`;
}

/** Replaces each <!-- include PATH --> with that file of www/, and <!-- notes PATH --> with that table, and fills in figures’ numbers and <!-- contents -->. @returns {import("vite").Plugin} */
export const article = () => ({
  name: "article",
  transformIndexHtml: {
    order: "pre",
    handler(source) {
      const page = numbered(expand(source));
      return page.replace("<!-- contents -->", () => contents(page));
    },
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
