import { existsSync, realpathSync } from "node:fs";
import { defineConfig } from "vite";
import { VERSION } from "./cli/site.js";
import { at } from "./scripts/lib/project.mjs";
import { article, preloadFonts } from "./scripts/vite/article.mjs";
import { manual } from "./scripts/vite/manual.mjs";
import { mathematics, woff2Only } from "./scripts/vite/mathematics.mjs";

const pages = ["index", "workbench", "embed", "manual/index"].map((name) => at(`www/${name}.html`));

// Only a release build writes the smaller core for figures.
const figureCore = [at("dist/figures.wasm")].find(existsSync) ?? at("dist/wasm/beliefcover_bg.wasm");

export default defineConfig({
  root: at("www"),
  base: "./",
  appType: "mpa",
  define: { __VERSION__: JSON.stringify(VERSION) },
  resolve: { alias: [{ find: /^figure-core/, replacement: figureCore }] },
  plugins: [article(), manual(), preloadFonts(), mathematics()],
  css: { postcss: { plugins: [woff2Only] } },
  worker: { format: "es" },
  optimizeDeps: { entries: ["**/*.ts"] },
  server: { fs: { allow: [at("."), realpathSync(at("node_modules"))] } },
  build: {
    outDir: at("dist/site"),
    emptyOutDir: true,
    // The first browsers with both light-dark(), by which a figure follows its host's colour scheme, and :has().
    target: ["chrome123", "firefox121", "safari17.5"],
    // A data: URL would need its own entry in a host's Content Security Policy.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      input: [...pages, at("www/embed.ts")],
      output: {
        entryFileNames: ({ facadeModuleId }) =>
          facadeModuleId?.endsWith("/embed.ts") ? "embed.js" : "assets/[name]-[hash].js",
      },
    },
  },
});
