import { centreOf, expect, openFigure, ready, settingsOf, swipe, test } from "./support.js";

test.use({ hasTouch: true, viewport: { width: 375, height: 500 } });

// The pointer strays upwards as it goes, which must not scroll the page.
const WAYS = {
  async mouse(page, [x, y], to) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(to, y - 40, { steps: 6 });
    await page.mouse.up();
  },
  finger: (page, [x, y], to) => swipe(page, [x, y], [to - x, -40]),
};

for (const [way, drag] of Object.entries(WAYS)) {
  test(`a belief of Example 3 follows a ${way}, and stops at the end of its line`, async ({ page }) => {
    const figure = await openFigure(page, "example-3&xi=0.1");
    const line = await figure.locator(".track").first().boundingBox();
    const mark = figure.getByRole("slider", { name: "belief b₂" });
    const centre = () => centreOf(mark);
    await drag(page, await centre(), line.x + line.width / 2);
    await ready(figure);
    const { pair, first, second } = await settingsOf(figure);
    expect([pair, first]).toEqual(["dragged", 0]);
    expect(second).toBeCloseTo(0.5, 1);

    await drag(page, await centre(), line.x + line.width + 40);
    await expect(mark).toHaveAttribute("aria-valuenow", "1");
    await expect(figure.locator(".stage")).toContainText("b2: 100%");
    expect(await page.evaluate(() => scrollY)).toBe(0);
  });
}
