import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/lib/browsers.mjs";

const port = Number(process.env.PORT ?? 4180);

// Tests open the built site, or with DEV=1 the sources, which needs no build.
const command = process.env.DEV
  ? `npx vite --host 127.0.0.1 --port ${port} --strictPort`
  : `node cli/main.js --port ${port} --no-open`;

export default defineConfig({
  testDir: "tests/browser",
  outputDir: "test-results/browser",
  timeout: 240_000,
  expect: { timeout: 30_000 },
  fullyParallel: true,
  workers: process.env.DEV ? 1 : 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: { baseURL: `http://127.0.0.1:${port}/`, launchOptions: launchOptions() },
  webServer: { command, port },
});
