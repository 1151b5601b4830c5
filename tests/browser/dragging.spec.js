import { expect, openFigure, ready, settingsOf, test } from "./support.js";

test.use({ hasTouch: true, viewport: { width: 375, height: 500 } });

const WAYS = {
  async mouse(page, [x, y], to) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(to, y - 60, { steps: 6 });
    await page.mouse.up();
  },
  async touch(page, [x, y], to) {
    const devtools = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x, y });
    // The finger strays upwards, which would scroll the page if the mark let it.
    for (let i = 1; i <= 6; i++) await touch("touchMove", { x: x + ((to - x) * i) / 6, y: y - 10 * i });
    await touch("touchEnd");
  },
};

for (const [way, drag] of Object.entries(WAYS)) {
  test(`a belief of Example 3 follows a ${way}, and stops at the end of its line`, async ({ page }) => {
    const figure = await openFigure(page, "example-3&xi=0.1");
    const line = await figure.locator(".track").first().boundingBox();
    const mark = figure.getByRole("slider", { name: "belief b₂" });
    const centre = async () => {
      const { x, y, width, height } = await mark.boundingBox();
      return [x + width / 2, y + height / 2];
    };
    await drag(page, await centre(), line.x + line.width / 2);
    await ready(figure);
    const { pair, first, second } = await settingsOf(figure);
    expect([pair, first]).toEqual(["dragged", 0]);
    expect(second).toBeCloseTo(0.5, 1);

    await drag(page, await centre(), line.x + line.width + 40);
    await expect(mark).toHaveAttribute("aria-valuenow", "1");
    await expect(figure.locator(".caption")).toContainText("The beliefs start 2 apart");
    expect(await page.evaluate(() => scrollY)).toBe(0);
  });
}
