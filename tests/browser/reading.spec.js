// What a reader does with the article's own figures.
import { CORPUS, expect, NO_CORPUS, openFigure, press, ready, test } from "./support.js";

test("pointing at a ball lights up its histories, and so do the buttons", async ({ page }) => {
  const figure = await openFigure(page, "histories");
  const lit = () => figure.locator(".branches.lit").getAttribute("d");
  const opening = await lit();
  const space = figure.locator(".sensor").last();
  const { width, height } = await space.boundingBox();
  await space.hover({ position: { x: 0.9 * width, y: 0.88 * height } });
  await expect.poll(lit).not.toBe(opening);
  // Near that corner the belief is sure of block 1, which takes seeing it last.
  await expect(figure.locator(".spelled").first()).toHaveText(/o1$/);
  const pointed = await lit();
  await figure.getByRole("button", { name: "Next ball" }).press("Enter");
  await expect.poll(lit).not.toBe(pointed);
});

test("a second growl on the right takes Tiger's belief back to the start", async ({ page }) => {
  const figure = await openFigure(page, "belief-update");
  await expect(figure.locator(".stage")).toContainText("tiger-left 0.85");
  await figure.getByRole("group", { name: "listen" }).getByRole("button", { name: "hear-right" }).click();
  await expect(figure.locator(".caption")).toContainText("at the start");
  await press(figure, "Undo");
  await expect(figure.locator(".caption")).toContainText("after step 1");
});

test("Table 1 is exact at a thousand steps", async ({ page }) => {
  const figure = await openFigure(page, "table-1");
  const row = figure.getByRole("row", { name: "the largest ratio" });
  await expect(row).toContainText(/7,556\s*exact.*1\.905\s*exact/s);
  await press(figure, "A thousand steps");
  await expect(row).toContainText(/8\.24.*203\s*exact.*1\.905\s*exact/s);
});

test("public models fill Table 1, with every cell labelled", async ({ page }) => {
  test.skip(!CORPUS, NO_CORPUS);
  const figure = await openFigure(page, "table-1");
  for (const name of ["tiger.original", "4x3", "hallway.original"]) {
    await test.step(name, async () => {
      await figure.locator("input[type=file]").setInputFiles(`${CORPUS}/gym-pomdps/${name}.pomdp`);
      await expect(figure.locator(".own-model")).toContainText(`${name}.pomdp`);
      await expect(figure.locator(".caption")).not.toContainText("2 actions");
      await ready(figure);
      await expect(figure.locator(".table-1 tbody td")).toHaveCount(16);
      await expect(figure.locator(".table-1 tbody td .basis")).toHaveCount(16);
      // Only the FDVF ratio, which is enumerated, may be infinite.
      await expect(figure.getByRole("row").filter({ hasText: "infinite" })).toHaveText([/residual/]);
    });
  }
});
