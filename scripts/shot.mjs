// Screenshots of the sources, with the last wasm build.
import { mkdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { launchChromium } from "./lib/browsers.mjs";
import { awaitFigures } from "./lib/pictures.mjs";
import { at } from "./lib/project.mjs";
import { Failure, main } from "./lib/shell.mjs";

const USAGE = `npm run shot -- TARGET... [options]
  TARGET           a figure (table-1, or "table-1?horizon=200"), or a page (index.html)
  --views LIST     any of desktop,phone,dark (default: desktop), or all
  --file PATH      give this file to the first file input
  --click SELECTOR click this before the picture; may be repeated
  --slices         cut a long page into screens
  --out DIR        where the pictures go (default: test-results/shots)`;

const VIEWS = {
  desktop: { viewport: { width: 1200, height: 900 } },
  phone: { viewport: { width: 375, height: 740 }, hasTouch: true, deviceScaleFactor: 1.5 },
  dark: { viewport: { width: 1200, height: 900 }, colorScheme: "dark" },
};

/** @param {import("@playwright/test").Page} page @param {string} stem @param {boolean} slices */
async function save(page, stem, slices) {
  for (const text of await page.locator(".message:visible").allInnerTexts())
    console.log(`  message: ${text}`);
  const { width } = page.viewportSize();
  const size = await page.evaluate(() => [document.documentElement.scrollWidth, document.body.scrollHeight]);
  if (size[0] > width) console.log(`  the page scrolls sideways: ${size[0]} px in ${width}`);
  const height = slices ? 1600 : size[1];
  for (let y = 0; y < size[1]; y += height) {
    const path = `${stem}${slices ? `-${y / height + 1}` : ""}.png`;
    await page.screenshot({ path, fullPage: true, clip: { x: 0, y, width, height } });
    console.log(path);
  }
}

await main(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      views: { type: "string", default: "desktop" },
      file: { type: "string" },
      click: { type: "string", multiple: true, default: [] },
      slices: { type: "boolean", default: false },
      out: { type: "string", default: at("test-results/shots") },
    },
  });
  const views = values.views === "all" ? Object.keys(VIEWS) : values.views.split(",");
  if (positionals.length === 0 || views.some((view) => !VIEWS[view])) throw new Failure(USAGE);
  mkdirSync(values.out, { recursive: true });

  const { createServer } = await import("vite");
  const config = { configFile: at("vite.config.mjs"), logLevel: "warn", server: { port: 0, watch: null } };
  const [server, browser] = await Promise.all([
    createServer(config).then((s) => s.listen()),
    launchChromium(),
  ]);
  try {
    for (const target of positionals) {
      const path = target.includes(".html") ? target : `embed.html?figure=${target.replace("?", "&")}`;
      for (const view of views) {
        const page = await browser.newPage({ ...VIEWS[view], reducedMotion: "reduce" });
        page.on("console", (line) => line.type() === "error" && console.log(`  console: ${line.text()}`));
        page.on("pageerror", (error) => console.log(`  error: ${error.stack}`));
        // The workbench fetches its tab's code after the page has loaded.
        await page.goto(server.resolvedUrls.local[0] + path, { timeout: 120_000, waitUntil: "networkidle" });
        if (path !== target) await page.locator("belief-cover").waitFor();
        await awaitFigures(page);
        const acts = values.click.map((selector) => () => page.locator(selector).first().click());
        if (values.file)
          acts.unshift(() => page.locator("input[type=file]").first().setInputFiles(values.file));
        for (const act of acts) {
          await act();
          await page.waitForTimeout(1000);
          await awaitFigures(page);
        }
        await save(
          page,
          `${values.out}/${target.replace(".html", "").replace(/[^\w-]+/g, "_")}-${view}`,
          values.slices,
        );
        await page.close();
      }
    }
  } finally {
    await browser.close();
    await server.close();
  }
});
