// What a page downloads to embed one figure.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { at } from "./project.mjs";

// Each `sort_by` in the figures' core adds about 1 KB. `sort_by_cached_key` is compiled once for each type of key.
export const BUDGET_BYTES = 900_000;

/** Each font, with the classes in typeset formulas that call for it; or none, if any figure may. */
const FONTS = [
  [/source-sans-3|KaTeX_(Main-Regular|Math-Italic)/, /^/],
  [/KaTeX_Caligraphic-Regular/, /mathcal/],
  [/KaTeX_AMS/, /mathbb|amsrm/],
  [/KaTeX_Size1/, /delimsizing size1|delim-size1|small-op/],
  [/KaTeX_Size2/, /delimsizing size2|large-op/],
  [/KaTeX_Size3/, /delimsizing size3/],
  [/KaTeX_Size4/, /delimsizing size4|delim-size4/],
];

/** The .woff files are fetched only to make a download. @param {string} file */
const isForScreen = (file) => file.endsWith(".woff2");

/** @param {string[]} files */
const gzipped = (files) =>
  files.reduce((sum, file) => sum + gzipSync(readFileSync(at(`dist/site/${file}`))).length, 0);

/** Prints the gzipped size of the largest figure. @param {import("vite").Rolldown.RolldownOutput["output"]} output */
export function reportSize(output) {
  const byName = new Map(output.map((file) => [file.fileName, file]));
  const named = (pattern) => [...byName.keys()].filter((name) => pattern.test(name));
  const withImports = (names) => {
    const all = new Set(names);
    for (const name of all) for (const imported of byName.get(name).imports) all.add(imported);
    return [...all];
  };
  const [cut, whole] = [/figures-.*\.wasm$/, /beliefcover.*\.wasm$/].map((file) => gzipped(named(file)));
  const wasm = cut || whole;
  const sizes = output.flatMap(({ facadeModuleId, fileName, code }) => {
    const name = facadeModuleId?.match(/figures\/([^/]+)\/figure\.ts$/)?.[1];
    if (!name) return [];
    const scripts = gzipped([...withImports(["embed.js", fileName]), ...named(/assets\/worker-.*\.js$/)]);
    const fonts = gzipped(
      FONTS.flatMap(([file, use]) => (use.test(code) ? named(file) : [])).filter(isForScreen),
    );
    return [{ name, scripts, fonts, total: wasm + scripts + fonts }];
  });
  const kb = (bytes) => `${Math.round(bytes / 1000)} KB`;
  const [largest] = sizes.sort((a, b) => b.total - a.total);
  if (!largest) return;
  const { name, scripts, fonts, total } = largest;
  console.log(
    `${total <= BUDGET_BYTES ? "✓" : "✗"} The largest figure, ${name}, is ${kb(total)} gzipped, of ${kb(BUDGET_BYTES)} allowed:`,
    `wasm ${kb(wasm)}, scripts ${kb(scripts)}, fonts ${kb(fonts)}`,
  );
  console.log(`  A model of the user's own calls for the whole core, of ${kb(whole)}.`);
}
