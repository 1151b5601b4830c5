import { defineConfig } from "vitest/config";
import { mathematics } from "./scripts/vite/mathematics.mjs";

export default defineConfig({
  cacheDir: ".tools/vite",
  plugins: [mathematics()],
  test: {
    include: ["tests/{unit,node,install}/**/*.test.js"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    server: { deps: { external: [/dist\/wasm/] } },
  },
});
