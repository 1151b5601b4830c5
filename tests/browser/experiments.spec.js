// Figures whose runs stream in from the workers.
import { at } from "../../scripts/lib/project.mjs";
import { expect, numbersOf, openFigure, press, ready, stallAfter, test } from "./support.js";

const QUICK = "estimators&horizon=16&methods=wpdis,double-sampling";
const dots = (figure) => figure.locator(".stage .run");

test("runs stream in, stay when stopped, and end as an unbroken run does", async ({ page, context }) => {
  const query = "estimators&horizon=16&methods=wpdis,double-sampling&runs=6";
  const resume = await stallAfter(page, 2);
  await page.goto(`embed.html?figure=${query}`);
  const figure = page.locator("belief-cover");
  await expect(dots(figure).first()).toBeVisible();
  await expect(figure.getByRole("progressbar")).toBeVisible();
  await press(figure, "Stop");
  await expect(figure.locator(".message")).toContainText("The drawing is unfinished");
  expect(await dots(figure).count()).toBeLessThan(12);

  await resume();
  await press(figure, "Run again");
  await ready(figure);
  await expect(dots(figure)).toHaveCount(12);
  expect(await numbersOf(figure)).toBe(await numbersOf(await openFigure(await context.newPage(), query)));
});

test("a moved slider abandons a run that would never end", async ({ page, context }) => {
  const resume = await stallAfter(page, 1);
  await page.goto(`embed.html?figure=${QUICK}&runs=4&episodes=100`);
  const figure = page.locator("belief-cover");
  await expect(figure.getByRole("progressbar")).toHaveAttribute("value", /^0\.\d/);
  await resume();
  await figure.locator("input[name=episodes]").press("Home");
  await ready(figure);
  const fresh = await openFigure(await context.newPage(), `${QUICK}&runs=4&episodes=10`);
  expect(await numbersOf(figure)).toBe(await numbersOf(fresh));
});

test("the figure runs again on the reader's model, and says what a method needs", async ({ page }) => {
  const figure = await openFigure(page, `${QUICK}&runs=2&epsilon=0.0001`);
  await expect(figure.locator(".stage")).toContainText("Use a larger epsilon");
  const before = await numbersOf(figure);
  await figure.locator("input[type=file]").setInputFiles(at("docs/example-site/pump.pomdp"));
  await expect(figure.locator(".caption")).toContainText("with a discount of");
  await ready(figure);
  expect(await numbersOf(figure)).not.toBe(before);
});
