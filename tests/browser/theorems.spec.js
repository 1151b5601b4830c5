// The figures about the theorems, and the map of where covers win.
import { at } from "../../scripts/lib/project.mjs";
import { expect, openFigure, press, ready, settingsOf, test, unfold } from "./support.js";

const caption = (figure) => figure.locator(".caption");

test("the policy's curve is made steeper from the keyboard, and Theorem 2's constant follows", async ({
  page,
}) => {
  const figure = await openFigure(page, "abstraction-error");
  await unfold(figure);
  const bound = async () =>
    Number((await figure.locator("[data-panel=ruler]").innerText()).match(/Theorem 2 gives ≈\s([\d.]+)/)[1]);
  const before = await bound();
  await figure.getByRole("slider", { name: "The steepness of the policy" }).press("Shift+ArrowUp");
  await ready(figure);
  expect((await settingsOf(figure)).sharpness).toBeGreaterThan(1.3);
  await expect.poll(bound).toBeGreaterThan(1.2 * before);
});

test("the pipeline's two routes are in the norm that is chosen, and its sum is the guarantee's", async ({
  page,
}) => {
  const routes = async (query) =>
    (await caption(await openFigure(page, query)).innerText()).match(/≈\s[\d.,]*\d/g).slice(0, 2);
  const [detour, straight] = await routes("pipeline");
  expect(await routes("guarantees")).toEqual([straight, detour]);
  const printed = await routes("pipeline&norm=linf");
  expect([printed[0] === detour, printed[1] === straight]).toEqual([false, false]);
});

test("a moved slider is answered by a rough result first, and then by the one that its link gives", async ({
  page,
}) => {
  const figure = await openFigure(page, "guarantees");
  await figure.evaluate((element) => {
    const caption = element.shadowRoot.querySelector(".caption");
    new MutationObserver(() => {
      if (caption.matches(".unfinished")) element.rough = element.dataset.state;
    }).observe(caption, { attributes: true });
  });
  await figure.locator("input[name=horizon]").press("ArrowLeft");
  await ready(figure);
  expect(await figure.evaluate(({ rough }) => rough)).toBe("busy");
  const refined = await caption(figure).innerText();
  await expect(caption(await openFigure(page, "guarantees&horizon=50"))).toHaveText(refined, {
    useInnerText: true,
  });
});

test("the theorems take the reader's own model", async ({ page }) => {
  for (const name of ["abstraction-error", "pipeline", "guarantees"]) {
    const figure = await openFigure(page, name);
    const before = await caption(figure).innerText();
    await figure.locator("input[type=file]").setInputFiles(at("docs/example-site/pump.pomdp"));
    await expect(caption(figure)).not.toHaveText(before, { useInnerText: true });
    await ready(figure);
    await expect(figure.locator(".stage")).not.toContainText(/NaN|undefined/);
  }
});

test("another log adds one dot to each row", async ({ page }) => {
  const figure = await openFigure(page, "estimators&runs=2&horizon=8");
  await press(figure, "Draw another log");
  await expect(figure.locator(".run")).toHaveCount(9);
  await expect(caption(figure)).toContainText("On 3 logs");
});

test("a cell of the map opens its case, with the same error", async ({ page, context }) => {
  const figure = await openFigure(page, "phase-map&maps=errors&runs=2");
  const cell = figure.getByRole("button", { name: /^Mixing 0.05, accuracy 0.75/ });
  const [error] = (await cell.getAttribute("aria-label")).match(/[\d.]+(?= for FQE on equal bins)/);
  const [opened] = await Promise.all([context.waitForEvent("page"), cell.click()]);
  const estimators = opened.locator("belief-cover[figure=estimators]");
  await ready(estimators);
  await expect(estimators.locator(".stage")).toContainText(`error ≈\u202f${error}`);
});
