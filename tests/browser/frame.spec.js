// What every figure's frame offers: the player, questions, "More", the seed, and unfinished downloads.
import { readFileSync } from "node:fs";
import { at, figureNames } from "../../scripts/lib/project.mjs";
import { heightsOfSteps } from "./heights.js";
import {
  downloadBy,
  expect,
  frames,
  openFigure,
  press,
  ready,
  resize,
  settingsOf,
  stallAfter,
  test,
  unfold,
} from "./support.js";

const button = (figure, name) => figure.getByRole("button", { name, exact: true });
const pictureOf = (figure) => figure.locator(".stage").innerHTML();

test("a picture plays when it is first seen, and can be paused and stepped", async ({ page }) => {
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () => document.body.style.setProperty("padding-top", "110vh")),
  );
  const figure = await openFigure(page, "histories");
  const start = await pictureOf(figure);
  await frames(page, 10);
  expect(await pictureOf(figure)).toBe(start);

  // This is one call, since the animation could end between two.
  await figure.evaluate(async (element) => {
    const find = (selector) => element.shadowRoot.querySelector(selector);
    const start = find(".stage").innerHTML;
    element.scrollIntoView();
    while (find(".stage").innerHTML === start) await new Promise(requestAnimationFrame);
    find('[aria-label="Pause"]').click();
  });
  const paused = await pictureOf(figure);
  await frames(page, 10);
  expect(await pictureOf(figure)).toBe(paused);

  const label = figure.locator(".player-label");
  await button(figure, "Step forward").press("Enter");
  const later = await label.innerText();
  await button(figure, "Step back").press("Enter");
  await expect(label).not.toHaveText(later);
  // A change of setting shows its whole result at once.
  await figure.locator(".main-controls input[type=range]").first().press("ArrowLeft");
  await expect(button(figure, "Step forward")).toBeDisabled();
});

test.describe("under reduced motion", () => {
  test.use({ reducedMotion: "reduce" });

  test("a picture opens at its end, and stays still", async ({ page }) => {
    const figure = await openFigure(page, "histories");
    await expect(button(figure, "Step forward")).toBeDisabled();
    await expect(button(figure, "Play")).toBeVisible();
  });

  test("a question holds back its answer, but not in an embed that names settings", async ({ page }) => {
    const figure = await openFigure(page, "weights");
    const asking = await pictureOf(figure);
    await expect(figure.locator(".ask-outcome")).toBeEmpty();
    await figure.locator(".ask button").first().press("Enter");
    await expect(figure.locator(".ask-outcome")).toContainText(/\w/);
    await expect.poll(() => pictureOf(figure)).not.toBe(asking);

    await openFigure(page, "weights&seed=1");
    await expect(figure.locator(".ask")).toHaveCount(0);
    await expect(button(figure, "Step forward")).toBeDisabled();
  });

  test("More draws its panels only once it is open, and keeps the sliders in reach of them", async ({
    page,
  }) => {
    await page.setViewportSize({ width: 390, height: 600 });
    const figure = await openFigure(page, "table-1");
    await expect(figure.locator(".panel")).toHaveCount(0);
    await unfold(figure);
    await expect(figure.locator(".dock")).toHaveCount(0);
    await figure
      .locator(".folded-panels")
      .evaluate((panels) => scrollBy(0, panels.getBoundingClientRect().top + 100));
    const docked = figure.locator(".dock .control").first();
    await expect(docked).toContainText("Horizon");
    await expect(docked).toBeInViewport({ ratio: 1 });
    await docked.locator("input").fill("0");
    expect((await settingsOf(figure)).horizon).toBe(1);

    const seed = figure.locator("input[name=seed]");
    await seed.fill("-5");
    await seed.press("Enter");
    expect((await settingsOf(figure)).seed).toBe(1);
    await press(figure, "Reset");
    await expect(seed).toHaveValue("1");
  });

  test("no frame of an animation changes a figure's height, at any width", async ({ page }) => {
    const played = figureNames().filter((name) =>
      readFileSync(at(`www/figures/${name}/figure.ts`), "utf8").includes("  player: {"),
    );
    expect(played.length).toBeGreaterThan(3);
    for (const name of played) {
      // A history gives that figure's player steps to show.
      const settings = name === "belief-update" ? "&history=0,0,1,1" : "";
      const figure = await openFigure(page, `${name}${settings}`);
      if (name === "weights") await press(figure, "Just show me");
      for (const width of [360, 375, 412, 640, 1200]) {
        await resize(page, { width, height: 800 });
        const heights = await figure.evaluate(heightsOfSteps);
        expect.soft(new Set(heights).size, `${name} at ${width} px: ${heights}`).toBe(1);
      }
    }
  });

  test("partial results don't change a figure's height", async ({ page }) => {
    await page.setViewportSize({ width: 375, height: 800 });
    const figure = await openFigure(page, "estimators&horizon=4&episodes=20&runs=3");
    await frames(page, 4);
    const { before, partial } = await figure.evaluate(async (element) => {
      const [before, partial] = [element.offsetHeight, []];
      const caption = element.shadowRoot.querySelector(".caption");
      // However long an unfinished caption is, it must not count.
      const sheet = new CSSStyleSheet();
      sheet.replaceSync('.unfinished::after { display: block; height: 200px; content: "" }');
      element.shadowRoot.adoptedStyleSheets.push(sheet);
      new MutationObserver(
        () => caption.matches(".unfinished") && partial.push(element.offsetHeight),
      ).observe(caption, { attributes: true, characterData: true, subtree: true });
      element.setAttribute("seed", "2");
      do await new Promise(requestAnimationFrame);
      while (element.dataset.state === "busy");
      return { before, partial };
    });
    expect(new Set(partial)).toEqual(new Set([before]));
  });

  test("a CSV saved before the computation ends says so", async ({ page }) => {
    await stallAfter(page, 1);
    await page.goto("embed.html?figure=estimators&horizon=4&methods=wpdis");
    const figure = page.locator("belief-cover");
    await expect(button(figure, "Download CSV")).toBeEnabled();
    await press(figure, "Stop");
    await ready(figure);
    const download = await downloadBy(figure, "Download CSV");
    expect(download.suggestedFilename()).toBe("estimators-unfinished.csv");
    expect(readFileSync(await download.path(), "utf8")).toMatch(/,status\r\n.*,unfinished: /);
  });
});
