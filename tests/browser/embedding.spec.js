import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { VERSION } from "../../cli/site.js";
import { at } from "../../scripts/lib/project.mjs";
import { BUDGET_BYTES } from "../../scripts/lib/size.mjs";
import {
  copied,
  downloaded,
  expect,
  numbersOf,
  openFigure,
  ready,
  settingsOf,
  siteFile,
  test,
} from "./support.js";

const PUMP = readFileSync(at("docs/example-site/pump.pomdp"), "utf8");
const POLICY = readFileSync(at("docs/embedding.md"), "utf8").match(/^script-src .*/m)[0];

/** Serves the site under a sub-path with wasm as the wrong type, and a page on another origin with the documented policy. */
async function host(page, serve, body, files = {}) {
  const sent = new Map();
  const assets = await serve(async (path) => {
    const file = path.startsWith("/a/b/") && (await siteFile(path.slice(4)));
    if (!file) return undefined;
    sent.set(path, file.body);
    return {
      ...file,
      type: file.type.replace("application/wasm", "text/plain"),
      headers: { "access-control-allow-origin": "*" },
    };
  });
  const policy = `default-src 'none'; style-src 'self'; ${POLICY.replaceAll("ASSETS", assets).replace("connect-src", "connect-src 'self'")}`;
  const index = `<!doctype html><link rel="stylesheet" href="host.css"><script type="module" src="${assets}/a/b/embed.js"></script>${body}`;
  const origin = await serve((path) => {
    if (path === "/") return { body: index, headers: { "content-security-policy": policy } };
    return files[path] && { body: files[path], type: path.endsWith(".css") ? "text/css" : "text/plain" };
  });
  const refused = [];
  page.on("console", (line) => line.text().includes("Content Security Policy") && refused.push(line.text()));
  await page.goto(origin);
  return { figure: page.locator("belief-cover").first(), assets, sent, refused };
}

test("Table 1 works from another origin under the documented policy, within the size budget", async ({
  page,
  serve,
}) => {
  const { figure, sent, refused } = await host(
    page,
    serve,
    '<belief-cover figure="table-1" horizon="200"></belief-cover>',
  );
  await ready(figure);
  await page.evaluate(() => document.fonts.ready);
  const names = [...sent.keys()].join();
  expect(names).toMatch(/\.wasm/);
  expect(names).toMatch(/source-sans.*\.woff2/);
  const bytes = [...sent.values()].reduce((sum, body) => sum + gzipSync(body).length, 0);
  console.log(`One embedded Table 1: ${Math.round(bytes / 1000)} KB gzipped`);
  expect.soft(bytes).toBeLessThanOrEqual(BUDGET_BYTES);

  expect((await downloaded(figure, "PNG")).length).toBeGreaterThan(10_000);
  const numbers = await numbersOf(figure);
  expect(refused).toEqual([]);
  expect(await numbersOf(await openFigure(page, "table-1&horizon=200"))).toBe(numbers);
});

test("the host's styles and the figure's leave each other alone, but for the theme", async ({
  page,
  serve,
}) => {
  const body = '<button class="quiet history">Host</button><belief-cover figure="table-1"></belief-cover>';
  const css = `html { font-size: 40px } body { margin: 0; font: italic 900 30px/3 monospace; color: lime; letter-spacing: 5px;
    text-transform: uppercase; text-align: right; white-space: pre; --ink: lime; --paper: red }
    div, p, svg, table, label { display: none !important } .frame { opacity: 0 }`;
  const looks = (locator) =>
    locator.evaluate((element) => {
      const { color, font, backgroundColor } = getComputedStyle(element);
      return { color, font, backgroundColor, height: element.offsetHeight };
    });
  const plain = await host(page, serve, body, { "/host.css": "body { margin: 0 }" });
  const settle = () => ready(plain.figure).then(() => page.evaluate(() => document.fonts.ready));
  await settle();
  const [frame, button] = [await looks(page.locator(".frame")), await looks(page.getByText("Host"))];
  await page.setContent(`<!doctype html>${body}`.replace(/<belief.*/, ""));
  expect(await looks(page.getByText("Host"))).toEqual(button);

  const { figure } = await host(page, serve, body, { "/host.css": css });
  await settle();
  expect(await looks(page.locator(".frame"))).toEqual(frame);
  await page.evaluate(() => document.body.style.setProperty("--belief-cover-history", "rgb(1, 2, 3)"));
  await expect(figure.locator(".history").first()).toHaveCSS("color", "rgb(1, 2, 3)");
  await figure.evaluate((element) => element.setAttribute("theme", "dark"));
  await expect(page.locator(".frame")).not.toHaveCSS("background-color", frame.backgroundColor);
});

test("attributes set and hide controls, now and later, and bad ones are reported", async ({
  page,
  serve,
}) => {
  const body = `<belief-cover figure="table-1" horizon="7" controls="horizon" no-toolbar></belief-cover>
    <belief-cover figure="table-9"></belief-cover>`;
  const { figure } = await host(page, serve, body);
  await ready(figure);
  expect((await settingsOf(figure)).horizon).toBe(7);
  await expect(figure.locator("input, select, .presets, .toolbar")).toHaveCount(1);
  await figure.evaluate((element) => element.setAttribute("horizon", "9"));
  await expect(figure.getByRole("slider")).toHaveAttribute("aria-valuetext", "9");
  await figure.evaluate((element) => element.setAttribute("horizon", "many"));
  await expect(figure.locator(".message")).toContainText("horizon must be a whole number");

  const unknown = page.locator("belief-cover").last();
  await unknown.scrollIntoViewIfNeeded();
  await expect(unknown.locator(".message")).toContainText(/no figure “table-9”.*table-1/);
  await unknown.evaluate((element) => element.setAttribute("figure", "example-3"));
  await ready(unknown);
});

test("no attribute is hidden by a property, which a framework would set in its place", async ({ page }) => {
  const links = readFileSync(at("tests/samples/links.txt"), "utf8").trim().split("\n");
  const settings = links.flatMap((link) => [...new URLSearchParams(link.slice(1)).keys()]);
  expect(settings).toContain("model");
  const figure = await openFigure(page, "belief-update");
  const names = [...settings, "controls", "loading", "src", "theme"];
  expect(await figure.evaluate((element, all) => all.filter((name) => name in element), names)).toEqual([]);
});

test("embed.html says that an address is of a later version", async ({ page }) => {
  await openFigure(page, "belief-update&v=3");
  await expect(page.getByText("version “3”, and this page reads up to version 2")).toBeVisible();
});

test("figures share one engine, and wait until they are near the screen", async ({ page, serve }) => {
  const body =
    '<belief-cover figure="example-3"></belief-cover><hr><belief-cover figure="table-1"></belief-cover>';
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  const { figure } = await host(page, serve, body, { "/host.css": "hr { height: 5000px }" });
  await ready(figure);
  const far = page.locator("belief-cover").last();
  expect(await settingsOf(far)).toBeUndefined();
  await far.scrollIntoViewIfNeeded();
  await ready(far);
  expect(fetched.filter((url) => url.endsWith(".wasm"))).toHaveLength(1);
});

test("src names the author's model, and a wrong address is reported", async ({ page, serve }) => {
  const body = '<belief-cover figure="table-1" horizon="4" src="pump.pomdp"></belief-cover>';
  const { figure } = await host(page, serve, body, { "/pump.pomdp": PUMP });
  await ready(figure);
  await expect(figure.locator(".own-model")).toContainText("pump.pomdp");
  const numbers = await numbersOf(figure);
  await figure.evaluate((element) => element.setAttribute("src", "lost.pomdp"));
  await expect(figure.locator(".message.error")).toContainText(/lost\.pomdp.*404/);
  expect(await numbersOf(figure)).toBe(numbers);
  expect(await numbersOf(await openFigure(page, "table-1&horizon=4"))).not.toBe(numbers);
});

test("embed code is pinned to the version, and shows the same numbers on another site", async ({
  page,
  serve,
}) => {
  const figure = await openFigure(page, "table-1&horizon=9");
  const [code, numbers] = [await copied(figure, "Copy embed code"), await numbersOf(figure)];
  expect(code.split("\n")).toHaveLength(2);
  expect(code).toContain(`/v${VERSION}/embed.js`);
  await page.goto(await serve(() => ({ body: `<!doctype html>${code}` })));
  await ready(figure);
  expect(await numbersOf(figure)).toBe(numbers);
  expect(await copied(figure, "Copy embed code")).toBe(code);
});

test("embed.html loads no model from another origin", async ({ page, serve }) => {
  let asked = 0;
  const other = await serve(() => void asked++);
  await openFigure(page, `table-1&src=${other}/pump.pomdp&hidden`);
  await expect(page.getByText("src must be on the same site")).toBeVisible();
  await expect(page.getByText("no setting “hidden”")).toBeVisible();
  expect(asked).toBe(0);
});

test("the example of a paper's website works as its comment says", async ({ page, serve }, { outputDir }) => {
  cpSync(at("docs/example-site"), outputDir, { recursive: true });
  execFileSync(process.execPath, [at("cli/main.js"), "site", "beliefcover"], { cwd: outputDir });
  await page.goto(await serve(outputDir));
  for (const figure of await page.locator("belief-cover").all()) {
    await figure.scrollIntoViewIfNeeded();
    await ready(figure);
  }
  await expect(page.locator("#pump .own-model")).toContainText("pump.pomdp");
  await page.locator("iframe").scrollIntoViewIfNeeded();
  await ready(page.frameLocator("iframe").locator("belief-cover"));
});
