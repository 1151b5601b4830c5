// Where things are in the checkout.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** The absolute form of a path in the checkout. @param {string} path */
export const at = (path) => join(root, path);

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(at(path), "utf8"));

/** The names of the figures: every folder of www/figures that holds a figure.ts. */
export const figureNames = () =>
  readdirSync(at("www/figures")).filter((name) => existsSync(at(`www/figures/${name}/figure.ts`)));
