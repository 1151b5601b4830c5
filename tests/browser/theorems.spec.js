// The figures about the theorems, and the map of where covers win.
import { at } from "../../scripts/lib/project.mjs";
import { expect, openFigure, press, ready, settingsOf, test } from "./support.js";

const caption = (figure) => figure.locator(".caption");

test("the policy's curve is made steeper from the keyboard, and Theorem 2's constant follows", async ({
  page,
}) => {
  const figure = await openFigure(page, "abstraction-error");
  const bound = async () =>
    Number((await caption(figure).innerText()).match(/Theorem 2 gives ≈\s([\d.]+)/)[1]);
  const before = await bound();
  await figure.getByRole("slider", { name: "The steepness of the policy" }).press("Shift+ArrowUp");
  await ready(figure);
  expect((await settingsOf(figure)).sharpness).toBeGreaterThan(1.3);
  await expect.poll(bound).toBeGreaterThan(1.2 * before);
});

test("the pipeline keeps its best radius back until the reader has guessed", async ({ page }) => {
  const figure = await openFigure(page, "pipeline");
  await expect(caption(figure)).not.toContainText("best of those computed");
  await press(figure, "The finest");
  await expect(figure.locator(".ask")).toContainText("the answer is: One in between");
  await expect(caption(figure)).toContainText("best of those computed");
});

test("the guarantee says when histories win, and when a theorem promises nothing", async ({ page }) => {
  const says = async (query, words) =>
    expect(caption(await openFigure(page, `guarantees&${query}`))).toContainText(words);
  await says("discount=0.3&beta=0.5", /histories\s+do better/);
  await says("theorem=10&keep=0.3&horizon=20", "the theorem promises nothing");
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
