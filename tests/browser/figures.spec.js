// What every figure must do.
import { figureNames } from "../../scripts/lib/project.mjs";
import { difference, drawnByRsvg, misplacedLabels } from "./pictures.js";
import {
  centreOf,
  copied,
  downloaded,
  expect,
  expectAccessible,
  FEWER_LOGS,
  frames,
  numbersOf,
  openFigure,
  press,
  ready,
  resize,
  settingsOf,
  sidewaysScroll,
  swipe,
  test,
  unfold,
} from "./support.js";

const PHONE = { width: 390, height: 740 };

// To be compared with its downloads, a picture must be at rest, and all on the screen.
test.use({ hasTouch: true, reducedMotion: "reduce", viewport: { width: 1280, height: 1400 } });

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

/** The first PNG of a visit, and the SVG as rsvg-convert draws it, must both be what the screen shows. */
async function expectDownloads(page, figure) {
  const png = await downloaded(figure, "PNG");
  const svg = String(await downloaded(figure, "SVG"));
  const screen = await figure
    .locator(".stage")
    .screenshot({ style: ".ask, .reach, button, input, summary { opacity: 0 }" });
  for (const [name, picture] of Object.entries({ "the first PNG": png, "the SVG": drawnByRsvg(svg) })) {
    const { inked, different, lost } = await difference(page, screen, picture);
    expect(inked).toBeGreaterThan(50);
    expect.soft(different, name).toBeLessThan(0.02);
    expect.soft(lost.join(" "), `pixels that ${name} lacks`).toBe("");
  }
  expect(svg).not.toMatch(/foreignObject|var\(--|color\(srgb|currentcolor/i);
  expect(svg).toMatch(/<desc>Model: \S/);
}

async function expectTable(figure) {
  const [header, ...rows] = (await numbersOf(figure)).trim().split("\r\n");
  expect(header).toMatch(/,(figure’s )?model(,|$)/);
  expect(rows.length).toBeGreaterThan(0);
  await expectSound(figure);
}

async function expectPictureFirst(figure) {
  const [frame, picture] = [
    await figure.boundingBox(),
    await figure.locator(".stage svg").first().boundingBox(),
  ];
  expect.soft(picture.y - frame.y, "pixels above the picture").toBeLessThanOrEqual(260);
  const tops = await figure
    .locator("input[type=range]:visible")
    .evaluateAll((sliders) => sliders.map((slider) => slider.getBoundingClientRect().top + scrollY));
  for (const top of tops) {
    expect(top).toBeGreaterThan(picture.y + picture.height);
    const inView = tops.filter((other) => other >= top && other < top + PHONE.height);
    expect.soft(inView.length, "sliders on one screen").toBeLessThanOrEqual(3);
  }
}

/** A scroll that starts on anything that a finger can change must scroll, and change nothing. */
async function expectScrollingToChangeNothing(page, figure, most = Infinity) {
  const before = await settingsOf(figure);
  await page.evaluate(() => document.body.style.setProperty("padding-block", "100vh"));
  const marks = [
    ...(await figure.locator(".handle, .pickable").all()),
    ...(await figure.locator(".pressable").all()).slice(0, 1),
    ...(await figure.locator("input[type=range]:visible").all()).slice(0, 1),
  ];
  for (const mark of marks.slice(0, most)) {
    await mark.evaluate((element) => element.scrollIntoView({ block: "center" }));
    const top = await page.evaluate(() => scrollY);
    await swipe(page, await centreOf(mark), [12, -100]);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(top + 30);
    expect(await settingsOf(figure)).toEqual(before);
  }
  await page.evaluate(() => document.body.style.removeProperty("padding-block"));
}

/** Each mark of the picture goes where a finger or a mouse takes it, within two frames, whether or not the core has answered. */
async function expectMarksToFollow(page, figure) {
  const byMouse = async (_, [x, y], [across, down]) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + across, y + down);
    await page.mouse.up();
  };
  for (const mark of await figure.locator(".stage .handle").all()) {
    const vertical = (await mark.getAttribute("data-along")) === "y";
    for (const drag of [swipe, byMouse]) {
      await mark.scrollIntoViewIfNeeded();
      const from = await centreOf(mark.locator(".reach"));
      let to = from;
      // It may be at one end of its range.
      for (const by of [-45, 45]) {
        if (String(to) !== String(from)) break;
        await drag(page, from, vertical ? [0, by] : [by, 0], vertical ? 400 : 0);
        await frames(page, 2);
        to = await centreOf(mark.locator(".reach"));
      }
      expect.soft(to, `${await mark.getAttribute("aria-label")}, by ${drag.name}`).not.toEqual(from);
      await press(figure, "Reset");
      await ready(figure);
    }
  }
}

/** Leaves the page as it was found, but with "More" open. */
async function expectToFitAnywhere(page, figure) {
  const desktop = page.viewportSize();
  await resize(page, PHONE);
  await expectMarksToFollow(page, figure);
  await unfold(figure);
  for (const panel of await figure.locator(".panel").all())
    await expect(panel.locator("> :not(.panel-title)").first()).toBeVisible();
  expect.soft(await misplacedLabels(figure), "labels on a phone").toEqual([]);
  await expectScrollingToChangeNothing(page, figure);
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await press(figure, "Show numbers");
  await expect(figure.locator(".numbers tbody tr").first()).toBeVisible();
  expect(await sidewaysScroll(page)).toBe(0);
  await press(figure, "Show numbers");
  await page.emulateMedia({ colorScheme: "light" });
  await resize(page, desktop);
  expect.soft(await misplacedLabels(figure), "labels on a desktop").toEqual([]);
  await expectAccessible(page);
}

async function expectKeyboardAndLink(page, figure) {
  const opening = await settingsOf(figure);
  for (const slider of await figure.locator(".handle, .control input[type=range]:not(.dock *)").all()) {
    // A card of `limits` folds its slider away.
    await slider.evaluate((element) => element.closest("details")?.setAttribute("open", ""));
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
  // Unlike `unfold`, this doesn't wait for the opening settings to be computed a second time.
  for (const summary of await figure.locator(".more > summary").all()) await summary.press("Enter");
  for (const preset of await figure.locator(".presets button").all()) {
    await preset.click();
    await expect(preset).toHaveAttribute("aria-pressed", "true");
    await expectSound(figure);
  }
}

for (const name of figureNames()) {
  const query = `${name}&${new URLSearchParams(FEWER_LOGS[name])}`;

  test(`${name} opens on its picture, which downloads whole and fits a phone`, async ({ page }) => {
    const figure = await openFigure(page, query);
    await expectSound(figure);
    await expectDownloads(page, figure);
    await resize(page, PHONE);
    await expectPictureFirst(figure);
    expect.soft(await misplacedLabels(figure), "labels on a phone").toEqual([]);
    await expectScrollingToChangeNothing(page, figure, 1);
  });

  test(`${name} works with every panel, control and example @slow`, async ({ page }) => {
    test.slow();
    const figure = await openFigure(page, query);
    await test.step("fits a phone, and is accessible in both themes", () =>
      expectToFitAnywhere(page, figure));
    await test.step("gives its numbers", () => expectTable(figure));
    await test.step("works from the keyboard, and repeats from its link", () =>
      expectKeyboardAndLink(page, figure));
    await test.step("draws its examples", () => expectExamples(figure));
  });
}
