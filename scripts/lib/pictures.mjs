// Opens the built site in a browser, for a picture of each figure and the room that it needs in the article.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { findChromium, launchChromium } from "./browsers.mjs";
import { at, figureNames } from "./project.mjs";
import { Failure, step } from "./shell.mjs";

const CACHE = at(".tools/pictures");
const ARTICLE = at("dist/site/index.html");

/** The widths of common screens. */
const WIDTHS = [360, 375, 390, 412, 430, 600, 768, 820, 1024, 1200];

/** Brings each figure into view, and waits until it has finished. @param {import("@playwright/test").Page} page */
export async function awaitFigures(page) {
  for (const figure of await page.locator("belief-cover:visible").all()) {
    await figure.evaluate((element) => element.scrollIntoView());
    await figure.and(page.locator("[data-state=ready], [data-state=error]")).waitFor({ timeout: 300_000 });
  }
  await page.evaluate(() => document.fonts.ready.then(() => scrollTo(0, 0)));
}

/** @param {import("@playwright/test").Page} page @param {string} site */
async function takePictures(page, site) {
  for (const name of figureNames()) {
    await page.goto(`${site}embed.html?figure=${name}&controls=none&no-toolbar`);
    const figure = page.locator("belief-cover");
    await figure.waitFor();
    await awaitFigures(page);
    if ((await figure.getAttribute("data-state")) === "error") {
      throw new Failure(`The figure ${name} failed: ${await figure.locator(".message").allInnerTexts()}`);
    }
    // Nothing in a picture can be pressed.
    const style = ".actions, .hint, .more { display: none }";
    await figure.screenshot({ path: `${CACHE}/pictures/${name}.png`, style });
  }
}

/** CSS that keeps each figure's room while it loads. @param {import("@playwright/test").Page} page @param {string} site */
async function measureHeights(page, site) {
  await page.goto(site);
  await awaitFigures(page);
  const blocks = [];
  for (const [i, width] of WIDTHS.entries()) {
    await page.setViewportSize({ width, height: 900 });
    const rules = await page.evaluate(async () => {
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      return [...document.querySelectorAll("belief-cover")].map(({ shadowRoot }, index) => {
        const { height } = shadowRoot.querySelector(".frame").getBoundingClientRect();
        return `[data-index="${index}"]{--belief-cover-height:${height.toFixed(1)}px}`;
      });
    });
    blocks.push(`@media (min-width:${i === 0 ? 0 : (WIDTHS[i - 1] + width) / 2}px){${rules.join("")}}`);
  }
  return blocks.join("\n");
}

/** Fills the cache, unless it is of this very build. @param {string} article */
async function refreshCache(article) {
  // The scripts' file names are hashes of their content, so any change to the site changes the article.
  const key = `${CACHE}/${createHash("sha256").update(article).digest("hex")}`;
  if (existsSync(key)) return true;
  if (!findChromium()) return false;
  step("Taking the figures' fallback pictures");
  rmSync(CACHE, { recursive: true, force: true });
  mkdirSync(`${CACHE}/pictures`, { recursive: true });
  const browser = await launchChromium();
  // It needs a package that set-up may only just have installed.
  const { listen } = await import("../../cli/serve.js");
  const { server, url } = await listen(0);
  try {
    const options = {
      viewport: { width: 1072, height: 900 },
      deviceScaleFactor: 1.5,
      reducedMotion: "reduce",
    };
    await takePictures(await browser.newPage(options), url);
    writeFileSync(`${CACHE}/heights.css`, await measureHeights(await browser.newPage(options), url));
  } finally {
    await browser.close();
    server.close();
  }
  writeFileSync(key, "");
  return true;
}

/**
 * Gives each figure of the built article something to show without JavaScript.
 * @param {{ required: boolean }} options Without a browser, a sentence stands in. One that fails is an error only if `required`.
 */
export async function addPictures({ required }) {
  let article = readFileSync(ARTICLE, "utf8");
  const made = await refreshCache(article).catch((error) => {
    if (required) throw error;
    console.warn(error.message);
    return false;
  });
  if (made) {
    cpSync(`${CACHE}/pictures`, at("dist/site/pictures"), { recursive: true });
    article = article.replace(
      "</head>",
      `<style>${readFileSync(`${CACHE}/heights.css`, "utf8")}</style>\n</head>`,
    );
  } else
    console.log(
      "The figures have no fallback pictures, which need Chromium. Install it, and run `npm run build`.",
    );

  let index = 0;
  article = article.replace(/<belief-cover([^>]*\bfigure="([\w-]+)"[^>]*)>/g, (_, attributes, name) => {
    // An element with an id is a second view of its figure, which that figure’s picture would misrepresent.
    const picture =
      made && !attributes.includes(' id="')
        ? `<img src="./pictures/${name}.png" alt="A still picture of the figure “${name}”">`
        : "";
    const note = '<p class="small">Turn on JavaScript to use this figure.</p>';
    return `<belief-cover${attributes} data-index="${index++}"><noscript>${picture}${note}</noscript>`;
  });
  writeFileSync(ARTICLE, article);
}
