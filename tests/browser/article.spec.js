import { awaitFigures } from "../../scripts/lib/pictures.mjs";
import { figureNames } from "../../scripts/lib/project.mjs";
import { heightsOfSteps, unsteadyFigures, watchHeights } from "./heights.js";
import { expectDraggingAndDownloads, expectStillAndAccessible } from "./other-browsers.js";
import { expect, expectAccessible, FEWER_LOGS, ready, resize, sidewaysScroll, test } from "./support.js";
import { BROWSERS, drive } from "./webdriver.js";

/** Runs in the page, before those figures have loaded. */
async function setAttributes(byFigure) {
  for (const [figure, attributes] of Object.entries(byFigure))
    for (const [name, value] of Object.entries(attributes))
      document.querySelector(`belief-cover[figure=${figure}]`).setAttribute(name, value);
}

/** Runs in the page: wakes a figure, and gives its state and its numbers. */
async function readFigure(index) {
  const element = document.querySelectorAll("belief-cover")[index];
  const finished = async () => {
    while ((element.dataset.state ?? "busy") === "busy")
      await new Promise((resolve) => setTimeout(resolve, 50));
  };
  element.scrollIntoView();
  await finished();
  const root = element.shadowRoot;
  const flipNumbers = () => root.querySelector(".toolbar button")?.click();
  flipNumbers();
  await element.updateComplete;
  await finished();
  const read = {
    name: element.getAttribute("figure"),
    state: element.dataset.state,
    drawn: root.querySelector(".stage")?.offsetHeight > 100,
    text: (root.querySelector(".message.error") ?? root.querySelector(".numbers")).textContent,
  };
  // While the numbers are shown, every change computes the folded panels too.
  flipNumbers();
  return read;
}

/** One call for each figure, since WebDriver limits the time of a single script. */
async function readFigures(browser) {
  await browser.evaluate(setAttributes, FEWER_LOGS);
  const count = await browser.evaluate(async () => document.querySelectorAll("belief-cover").length);
  const figures = [];
  while (figures.length < count) figures.push(await browser.evaluate(readFigure, figures.length));
  return figures;
}

// The whole article takes long to compute, so these run in order in one process, and Chromium's numbers are read once.
test.describe("on a desktop @slow", () => {
  test.describe.configure({ mode: "default" });
  let inChromium;

  test("the article gives its numbers, and is accessible", async ({ page }) => {
    test.slow();
    await page.emulateMedia({ reducedMotion: "reduce" });
    await page.goto("index.html");
    inChromium = await test.step("gives its numbers", () => readFigures(page));
    await test.step("is accessible", () => expectAccessible(page));
  });

  for (const [name, { missing, pointerTypes }] of Object.entries(BROWSERS)) {
    test(`the article comes alive in ${name}, with the same numbers as in Chromium`, async ({
      page,
      baseURL,
    }) => {
      test.skip(Boolean(missing), String(missing));
      test.slow();
      inChromium ??= await page.goto("index.html").then(() => readFigures(page));
      expect(inChromium.filter(({ state, drawn }) => state !== "ready" || !drawn)).toEqual([]);
      await drive(name, baseURL, async (browser) => {
        expect(await readFigures(browser)).toEqual(inChromium);
        await expectStillAndAccessible(browser);
        await expectDraggingAndDownloads(browser, page, pointerTypes);
      });
    });
  }
});

test("on a phone the article is accessible, and nothing moves as it loads", async ({ page }) => {
  test.slow();
  await page.setViewportSize({ width: 375, height: 800 });
  await page.emulateMedia({ colorScheme: "dark" });
  await watchHeights(page);
  await page.goto("index.html");
  const figures = page.locator("belief-cover");
  await ready(figures.first());
  await expect(figures.last().locator(".stage")).toHaveCount(0);

  await awaitFigures(page);
  const states = await figures.evaluateAll((all) =>
    all.map((one) => `${one.getAttribute("figure")} ${one.dataset.state}`),
  );
  expect(new Set(states)).toEqual(new Set(figureNames().map((name) => `${name} ready`)));
  // Stepping would answer a question, which may change the height.
  const played = figures.filter({ has: page.locator(".player"), hasNot: page.locator(".ask") });
  for (const figure of await played.all()) await figure.evaluate(heightsOfSteps);
  expect(await unsteadyFigures(page)).toEqual([]);

  expect(page.workers().length).toBeLessThanOrEqual(6);
  expect(await sidewaysScroll(page)).toBe(0);
  const anchors = await page
    .locator('a[href^="#"]:not([href^="#figure="])')
    .evaluateAll((all) => all.map(({ hash }) => hash));
  await expect(page.locator(anchors.join())).toHaveCount(new Set(anchors).size);
  await expect(page.locator("article")).not.toContainText("\\(");
  await expectAccessible(page);

  await test.step("on a desktop too, each figure fills the room that is kept for it", async () => {
    await resize(page, { width: 1280, height: 800 });
    await figures.evaluateAll((all) => {
      for (const figure of all) {
        const kept = Number.parseFloat(getComputedStyle(figure).getPropertyValue("--belief-cover-height"));
        figure.heights = new Set([kept, figure.shadowRoot.querySelector(".frame").offsetHeight]);
      }
    });
    expect(await unsteadyFigures(page)).toEqual([]);
    expect(await sidewaysScroll(page)).toBe(0);
  });
});

test("without WebAssembly a figure shows its picture", async ({ page }) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await page.goto("index.html");
  const figure = page.locator("belief-cover").first();
  await expect(figure).toHaveAttribute("data-state", "error");
  await expect(figure.locator(".message")).toContainText("WebAssembly");
  await expect
    .poll(() => figure.locator("img.picture").evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(1000);
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the prose is typeset, and every figure has a picture", async ({ page }) => {
    await page.goto("index.html");
    await expect(page.locator("article p .katex").first()).toBeVisible();
    for (const name of figureNames()) {
      const box = await page.locator(`belief-cover[figure=${name}] img`).first().boundingBox();
      expect(box.height, name).toBeGreaterThan(200);
    }
  });
});
