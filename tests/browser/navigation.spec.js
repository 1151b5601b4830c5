// Getting to a figure, and back: links, the browser's history, the Tab key, and a lost connection.
import { copied, expect, openFigure, ready, settingsOf, test, unfold } from "./support.js";

test.use({ reducedMotion: "reduce" });

/** A figure that is scrolled to stands this far down, below the list of contents. */
const TOP = 60;

const named = (page, name) => page.locator(`belief-cover[figure=${name}]`).first();
const topOf = (figure) => figure.evaluate((element) => Math.round(element.getBoundingClientRect().top));

/** Moves a figure's first slider by one stop, and gives the settings that result. */
async function nudge(figure) {
  await figure.scrollIntoViewIfNeeded();
  await expect.poll(() => settingsOf(figure)).toBeDefined();
  const before = await settingsOf(figure);
  await figure.locator("input[type=range]:visible").first().press("ArrowLeft");
  expect(await settingsOf(figure)).not.toEqual(before);
  return settingsOf(figure);
}

test("a copied link opens at its figure, and stays there while those above it load", async ({ page }) => {
  await page.goto("index.html#figure=example-1&v=1");
  const figure = named(page, "example-1");
  const settings = await nudge(figure);
  const link = await copied(figure, "Copy link");
  await expect(page).toHaveURL(link);

  await page.goto("about:blank");
  await page.goto(link);
  await ready(figure);
  expect(await settingsOf(figure)).toEqual(settings);
  await expect.poll(() => topOf(figure)).toBe(TOP);
  // Safari does not itself keep the reader's place when something above it grows.
  await page.evaluate(() => {
    document.documentElement.style.overflowAnchor = "none";
    document.querySelector("belief-cover").style.marginTop = "900px";
  });
  await expect.poll(() => topOf(figure)).toBe(TOP);

  await page.mouse.wheel(0, 300);
  await expect.poll(() => topOf(figure)).toBe(TOP - 300);
  await page.evaluate(() => document.querySelector("belief-cover").style.setProperty("padding-top", "118px"));
  await expect.poll(() => topOf(figure)).toBe(TOP - 200);
  await page.evaluate(() => location.assign(location.href));
  await expect.poll(() => topOf(figure)).toBe(TOP);
});

test("a link in the prose changes only what it names, Back undoes it, and a reload loses nothing", async ({
  page,
}) => {
  // The test's own link stands where the article's do, so that it needn't follow the prose.
  await page.route("**/index.html", async (route) => {
    const html = await (await route.fetch()).text();
    const link = '<a href="#figure=example-3&amp;eta=0.02&amp;v=2">Our link</a>';
    await route.fulfill({ contentType: "text/html", body: html.replace("</header>", `${link}</header>`) });
  });
  await page.goto("index.html");
  const [opening, linked] = [named(page, "histories"), named(page, "example-3")];
  await nudge(opening);
  const before = await nudge(linked);
  const link = page.getByRole("link", { name: "Our link" });

  // In a new tab it would show the same case.
  await link.hover();
  await expect(link).toHaveAttribute("href", new RegExp(`&xi=${before.xi}&`));

  await link.click();
  await expect.poll(() => settingsOf(linked)).toEqual({ ...before, eta: 0.02 });
  await expect.poll(() => topOf(linked)).toBe(TOP);
  const since = await nudge(opening);
  await page.goBack();
  await expect.poll(() => settingsOf(linked)).toEqual(before);
  expect(await settingsOf(opening)).toEqual(since);
  await page.goForward();
  await expect.poll(() => settingsOf(linked)).toEqual({ ...before, eta: 0.02 });

  await linked.getByRole("button", { name: "Reset" }).click();
  await link.click();
  await expect.poll(async () => (await settingsOf(linked)).eta).toBe(0.02);
  const last = await settingsOf(linked);

  await page.reload();
  for (const [figure, settings] of [
    [opening, since],
    [linked, last],
  ]) {
    await figure.scrollIntoViewIfNeeded();
    await expect.poll(() => settingsOf(figure)).toEqual(settings);
  }
});

test("a reload after a change under More comes back to that figure, and Back to the link that was followed", async ({
  page,
}) => {
  await page.goto("index.html#figure=table-1&v=2");
  const [above, figure] = [named(page, "example-3"), named(page, "table-1")];
  for (const each of [above, figure]) {
    await each.scrollIntoViewIfNeeded();
    await ready(each);
    await unfold(each);
  }
  await figure.locator("[data-panel=notes]").scrollIntoViewIfNeeded();
  await figure.locator("input[name=samples]").press("ArrowLeft");
  await page.reload();
  await ready(figure);
  await expect(figure).toBeInViewport({ ratio: 0.2 });
  expect((await settingsOf(figure)).samples).toBe(500);

  const link = page.locator(".exercises").getByRole("link", { name: "Figure 2" });
  await link.click();
  await expect(page.locator("#figure-2")).toBeInViewport();
  await page.goBack();
  await expect(link).toBeInViewport();
});

test("the list of contents follows the reader", async ({ page }) => {
  await page.goto("index.html#future");
  const contents = page.getByRole("navigation", { name: "Contents" });
  await expect(contents.locator("summary")).toContainText("III. Memory › The future as a witness");
  await contents.locator("summary").click();
  await contents.getByRole("link", { name: "Exercises" }).click();
  await expect(page.locator("#exercises")).toBeInViewport();
  await expect(contents.locator("summary")).toBeInViewport();
  await expect(contents.locator("summary")).toContainText("To finish › Exercises");
});

test("Tab stops at a figure that hasn't loaded, and goes on to its controls", async ({ page }) => {
  await page.goto("index.html");
  const figure = named(page, "table-1");
  await figure.evaluate((element) => {
    const before = document.createElement("button");
    element.before(before);
    before.focus({ preventScroll: true });
  });
  expect(await settingsOf(figure)).toBeUndefined();
  await page.keyboard.press("Tab");
  await expect(figure.locator(".frame")).toBeFocused();
  await ready(figure);
  await page.keyboard.press("Tab");
  await expect(figure.locator(".frame :focus")).toHaveCount(1);
});

test("a damaged link says so, keeps markup as text, and is forgotten after a good one", async ({ page }) => {
  const figure = await openFigure(page, "example-3");
  const defaults = await settingsOf(figure);
  const damages = {
    "xi=0.1": "its end is missing",
    "xi=0.1&v=3": "version “3”",
    "xi=0.1&colour=red&v=1": "no setting “colour”",
    "xi=-1&v=1": "xi must be a number",
    "xi=<b>7</b>&v=1": "not “<b>7</b>”",
  };
  for (const [fields, complaint] of Object.entries(damages)) {
    await page.goto(`embed.html?figure=example-3#figure=example-3&${fields}`);
    await expect(figure.locator(".message")).toContainText(complaint);
    expect(await settingsOf(figure)).toEqual(defaults);
  }
  await page.goto("embed.html?figure=example-3#figure=example-3&xi=0.1&v=1");
  await expect(figure.locator(".message")).toHaveCount(0);

  await page.goto("index.html#figure=table-9&v=1");
  await expect(page.getByText("there is no figure “table-9”")).toBeVisible();
  await page.goto("index.html#figure=histories&v=1");
  await expect(page.getByText("This link is damaged")).toHaveCount(0);
});

test("a figure that couldn't load offline says so, and loads when the connection is back", async ({
  page,
  context,
}) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("index.html");
  const [first, later] = [named(page, "histories"), named(page, "example-3")];
  await expect(first.getByRole("alert")).toContainText("could not start. Check your connection.");
  await page.unroute("**/*.wasm");
  await first.getByRole("button", { name: "Try again" }).click();
  await expect(first).toHaveAttribute("data-state", "ready");

  await context.setOffline(true);
  await later.scrollIntoViewIfNeeded();
  await expect(later.getByRole("alert")).toContainText("could not be downloaded. Check your connection");
  await context.setOffline(false);
  await expect(later).toHaveAttribute("data-state", "ready");
});
