// Links, addresses and embed code from earlier releases keep working. Those releases made the links in tests/released.
import { readFileSync } from "node:fs";
import { PINNED } from "../../cli/site.js";
import { at, readJson } from "../../scripts/lib/project.mjs";
import { expect, ready, settingsOf, test } from "./support.js";

const LINKS = ["links.json", "7fbff6d/links.json"].flatMap((name) =>
  Object.entries(readJson(`tests/released/${name}`)),
);
const SECTIONS =
  "beliefs coverage comparison dimensions forgetting stability bins guarantees estimators where-it-fails";

test("each link opens its figure in the article, with the settings that it had", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const drawn = new Set();
  for (const [link, { curves, rank, ...settings }] of LINKS) {
    // The panel that `rank` served has gone. A chart that `curves` kept out of sight is now no sweep at all.
    if (curves === false && ["horizon", "episodes"].includes(settings.sweep)) settings.sweep = "none";
    await test.step(link, async () => {
      const name = new URLSearchParams(link.slice(1)).get("figure");
      await page.goto(`index.html${link}`);
      const figure = page.locator(`belief-cover[figure="${name}"]`).first();
      await expect.poll(() => settingsOf(figure)).toMatchObject(settings);
      // Each figure's first link has light settings. The others are long computations, which the next link stops.
      if (!drawn.has(name)) await ready(figure);
      drawn.add(name);
      expect(await figure.locator(".message").allInnerTexts()).not.toContainEqual(
        expect.stringContaining("damaged"),
      );
    });
  }
});

test("the pages keep their addresses", async ({ page }) => {
  await page.goto("./");
  for (const id of SECTIONS.split(" ")) await expect(page.locator(`#${id}`), id).toHaveCount(1);
  for (const [address, shown] of [
    ["", "model"],
    ["#log", "log"],
    ["#model", "model"],
  ]) {
    await page.goto(`workbench.html${address}`);
    await expect(page.locator(`${shown}-workbench`)).toBeVisible();
    await expect(page.locator(`${shown === "log" ? "model" : "log"}-workbench`)).toBeHidden();
  }
});

test("the element keeps its attributes, properties, event and CSS properties", async ({
  page,
  serve,
  baseURL,
}) => {
  // The sources are served without a build under DEV=1.
  const script = `${baseURL}${process.env.DEV ? "embed.ts" : `${PINNED}/embed.js`}`;
  const style = `--belief-cover-background: rgb(1, 2, 3); --belief-cover-text: rgb(201, 202, 203); --belief-cover-font: cursive;
    --belief-cover-history: rgb(7, 8, 9); --belief-cover-abstract: rgb(10, 11, 12); --belief-cover-padding: 5px; --belief-cover-top: 33px`;
  const body = `<!doctype html><script type="module" src="${script}"></script>
    <belief-cover id="own" figure="table-1" horizon="4" src="pump.pomdp" controls="horizon" no-toolbar theme="dark" style="${style}"></belief-cover>
    <div style="height: 5000px"></div>
    <belief-cover id="eager" figure="example-3" loading="eager" controls="none"></belief-cover>
    <belief-cover id="lazy" figure="weights" style="--belief-cover-height: 321px"></belief-cover>`;
  const pump = readFileSync(at("docs/example-site/pump.pomdp"));
  await page.goto(await serve((path) => ({ body: path === "/pump.pomdp" ? pump : body })));
  const [own, eager, lazy] = ["#own", "#eager", "#lazy"].map((id) => page.locator(id));

  await ready(own);
  await ready(eager);
  await expect(lazy).toHaveAttribute("data-state", "busy");
  await expect(lazy.locator(".frame")).toHaveCSS("min-height", "321px");
  await expect(eager.locator("input[type=range]")).toHaveCount(0);
  await expect(own).toContainText("pump.pomdp");
  await expect(own.locator(".toolbar")).toHaveCount(0);
  await expect(own).toHaveCSS("color-scheme", "dark");
  const frame = {
    "background-color": "rgb(1, 2, 3)",
    color: "rgb(201, 202, 203)",
    "font-family": "cursive",
    padding: "5px",
  };
  for (const [property, value] of Object.entries(frame))
    await expect(own.locator(".frame")).toHaveCSS(property, value);
  await expect(own.locator(".history").first()).toHaveCSS("color", "rgb(7, 8, 9)");
  await expect(own.locator(".abstract").first()).toHaveCSS("color", "rgb(10, 11, 12)");
  const rules = await own.evaluate(({ shadowRoot }) =>
    [...shadowRoot.adoptedStyleSheets[0].cssRules].map((rule) => rule.cssText),
  );
  expect(rules.join()).toContain("top: var(--belief-cover-top");

  await page.evaluate(() =>
    addEventListener("change", ({ target }) => Object.assign(window, { changed: target.id })),
  );
  await own.locator("input[name=horizon]").press("ArrowRight");
  expect(await page.evaluate(() => window.changed)).toBe("own");
  expect(await settingsOf(own)).toMatchObject({ horizon: 5, windowLength: 2, epsilon: 0.2, seed: 1 });
  expect(await own.evaluate(({ link }) => link)).toMatch(/#figure=table-1&element=own&.*horizon=5&.*v=\d+$/);
});

test("a frame takes the same query, gives the same number, and posts its height", async ({
  page,
  serve,
  baseURL,
}) => {
  const address = `${baseURL}embed.html?figure=table-1&horizon=20&controls=presets%20file&theme=light&no-toolbar&v=1`;
  const listen = "onmessage = ({ data }) => { document.title = data.beliefCoverHeight; }";
  await page.goto(
    await serve(() => ({
      body: `<script>${listen}</script><iframe src="${address}" width="900" height="900"></iframe>`,
    })),
  );
  const figure = page.frameLocator("iframe").locator("belief-cover");
  await ready(figure);
  await expect(page.frameLocator("iframe").locator("main > [role=alert]")).toHaveCount(0);
  // The L∞ coefficient of the ring A on histories, at H = 20.
  await expect(figure).toContainText(/7,556|7,560/);
  await expect(page).toHaveTitle(/^[1-9]\d\d+$/);
});
