// Assembles pages from their sections.
import { readFileSync } from "node:fs";
import { at } from "../lib/project.mjs";

/** @param {string} page @returns {string} */
const expand = (page) =>
  page.replace(/<!-- include (\S+) -->/g, (_, path) => expand(readFileSync(at(`www/${path}`), "utf8")));

/** Replaces each <!-- include PATH --> with that file of www/. @returns {import("vite").Plugin} */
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
