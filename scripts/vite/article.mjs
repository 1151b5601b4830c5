// Assembles pages from their sections.
import { readFileSync } from "node:fs";
import { at } from "../lib/project.mjs";

/** Replaces each <!-- include PATH --> with that file of www/. @returns {import("vite").Plugin} */
export const article = () => ({
  name: "article",
  transformIndexHtml: {
    order: "pre",
    handler: (page) =>
      page.replace(/<!-- include (\S+) -->/g, (_, path) => readFileSync(at(`www/${path}`), "utf8")),
  },
});
