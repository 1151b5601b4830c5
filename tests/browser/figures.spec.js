// What every figure must do.
import { figureNames } from "../../scripts/lib/project.mjs";
import {
  copied,
  downloaded,
  expect,
  expectAccessible,
  numbersOf,
  openFigure,
  press,
  ready,
  settingsOf,
  sidewaysScroll,
  test,
} from "./support.js";

async function expectSound(figure) {
  await ready(figure);
  const markup = await figure.locator(".frame").innerHTML();
  expect(markup.match(/.{0,60}(\bNaN\b|\bInfinity\b|>undefined<|\[object ).{0,20}/)?.[0]).toBeUndefined();
  // A host's Content Security Policy would refuse a style attribute that came from markup.
  expect(await figure.page().evaluate(() => window.refused)).toEqual([]);
  await expect(figure.locator(".caption")).toContainText(/\w/);
}

test.beforeEach(async ({ page }) => {
  await page.addInitScript(() => {
    window.refused = [];
    addEventListener("securitypolicyviolation", ({ sample }) => window.refused.push(sample), true);
    addEventListener("DOMContentLoaded", () => {
      const policy = { httpEquiv: "Content-Security-Policy", content: "style-src-attr 'report-sample'" };
      document.head.append(Object.assign(document.createElement("meta"), policy));
    });
  });
});

async function expectDownloads(page, figure) {
  const svg = String(await downloaded(figure, "SVG"));
  const texts = await page.evaluate(
    (source) =>
      new DOMParser().parseFromString(source, "image/svg+xml").querySelectorAll("svg:root text").length,
    svg,
  );
  expect(texts).toBeGreaterThan(2);
  expect(svg).not.toMatch(/foreignObject|var\(--|parsererror/);
  const png = await downloaded(figure, "PNG");
  expect(png.toString("latin1", 1, 4)).toBe("PNG");
  expect(png.readUInt32BE(16)).toBeGreaterThan(2000);
  expect((await numbersOf(figure)).trim().split("\r\n").length).toBeGreaterThan(1);
  await expectSound(figure);
}

/** Leaves the page as it was found, but for the folded controls, which it opens. */
async function expectAccessibleAnywhere(page, figure) {
  const desktop = page.viewportSize();
  for (const summary of await figure.locator(".more summary").all()) await summary.press("Enter");
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 375, height: 740 });
  await expect.poll(() => sidewaysScroll(page), { timeout: 5000 }).toBe(0);
  await expectAccessible(page);
  await press(figure, "Show numbers");
  await expect(figure.locator(".numbers tbody tr").first()).toBeVisible();
  expect(await sidewaysScroll(page)).toBe(0);
  await press(figure, "Show numbers");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(desktop);
}

async function expectKeyboardAndLink(page, figure) {
  const opening = await settingsOf(figure);
  for (const slider of await figure.getByRole("slider").all()) {
    const before = JSON.stringify(await settingsOf(figure));
    for (const key of ["ArrowLeft", "ArrowRight", "ArrowUp"]) {
      if (JSON.stringify(await settingsOf(figure)) === before) await slider.press(key);
    }
    expect(JSON.stringify(await settingsOf(figure)), await slider.ariaSnapshot()).not.toBe(before);
  }
  await expectSound(figure);
  const [settings, numbers, link] = [
    await settingsOf(figure),
    await numbersOf(figure),
    await copied(figure, "Copy link"),
  ];

  await page.goto("about:blank");
  await page.goto(link);
  await ready(figure);
  expect(await settingsOf(figure)).toEqual(settings);
  expect(await numbersOf(figure)).toBe(numbers);
  await press(figure, "Reset");
  expect(await settingsOf(figure)).toEqual(opening);
}

async function expectExamples(figure) {
  for (const preset of await figure.locator(".presets button").all()) {
    await preset.click();
    await expect(preset).toHaveAttribute("aria-pressed", "true");
    await expectSound(figure);
  }
}

// One test for each figure, since its opening settings take seconds to compute.
for (const name of figureNames()) {
  test(`${name} does what every figure must`, async ({ page }) => {
    test.setTimeout(2 * test.info().timeout);
    const figure = await openFigure(page, name);
    await expectSound(figure);
    await test.step("downloads", () => expectDownloads(page, figure));
    await test.step("is accessible in both themes, and fits a phone", () =>
      expectAccessibleAnywhere(page, figure));
    await test.step("works from the keyboard, and repeats from its link", () =>
      expectKeyboardAndLink(page, figure));
    await test.step("draws its examples", () => expectExamples(figure));
  });
}
