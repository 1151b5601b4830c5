import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import sirv from "sirv";
import { at } from "../../scripts/lib/project.mjs";

export { expect };

/** The folder of public models, which this project does not hold. */
export const CORPUS = process.env.BELIEFCOVER_DATA && `${process.env.BELIEFCOVER_DATA}/corpus`;
export const NO_CORPUS = "BELIEFCOVER_DATA does not name the folder that holds the corpus";

/** A test that fails on any uncaught error, and on any request to an origin that it did not set up. */
export const test = base.extend({
  origins: ({ baseURL }, use) => use(new Set([new URL(baseURL).origin])),

  page: async ({ page, context, origins }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => {
      const url = new URL(request.url());
      if (/^https?:$/.test(url.protocol) && !origins.has(url.origin)) faults.push(`requested ${url}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },

  /** Starts a server on an origin of its own. `answer` is a folder, or gives { body, type, headers } for a path, or nothing. */
  serve: async ({ origins }, use) => {
    const servers = [];
    await use(async (answer) => {
      const respond = async (request, response) => {
        const file = await answer(request.url);
        response.writeHead(file ? 200 : 404, { "content-type": file?.type ?? "text/html", ...file?.headers });
        response.end(file?.body);
      };
      const server = createServer(typeof answer === "string" ? sirv(answer) : respond);
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      const origin = `http://127.0.0.1:${server.address().port}`;
      origins.add(origin);
      return origin;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});

/** A file of the site under test, as `serve` takes one. */
export async function siteFile(path) {
  const response = await fetch(new URL(path, test.info().project.use.baseURL));
  const [type, body] = [response.headers.get("content-type"), Buffer.from(await response.arrayBuffer())];
  return response.ok ? { type, body } : undefined;
}

/** Waits until a figure has finished, and fails with its message if that was an error. */
export async function ready(figure) {
  await expect(figure).toHaveAttribute("data-state", /ready|error/, { timeout: 200_000 });
  expect(await figure.locator(".message.error").allInnerTexts()).toEqual([]);
}

/** Laying the page out asks for its fonts, which move marks and labels when they arrive. */
export const fontsLoaded = (page) =>
  page.evaluate(async () => {
    document.body.getBoundingClientRect();
    await document.fonts.ready;
  });

export const frames = (page, count) =>
  page.evaluate(async (left) => {
    for (let i = 0; i < left; i++) await new Promise(requestAnimationFrame);
  }, count);

/** A figure measures itself a frame after its size changes, and is then drawn again. */
export async function resize(page, size) {
  await page.setViewportSize(size);
  await frames(page, 4);
}

/** On the next page, an experiment stalls after this many parts, however fast the machine, until the result is called. */
export async function stallAfter(page, parts) {
  await page.addInitScript((parts) => {
    window.allowedParts = parts;
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (!(message.request?.settings?.part >= window.allowedParts)) postMessage.call(this, message);
    };
  }, parts);
  return () => page.evaluate(() => delete window.allowedParts);
}

/**
 * On the next page, `hold(test)` keeps from the workers each job that passes the test, which runs in the page, and
 * `release()` sends them on. So a test can act during a computation, however fast the machine.
 */
export async function holdingJobs(page) {
  await page.addInitScript(() => {
    window.heldJobs = [];
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (job) {
      if (job.operation && window.isHeld?.(job)) window.heldJobs.push(() => postMessage.call(this, job));
      else postMessage.call(this, job);
    };
  });
  return {
    hold: (test = () => true) => page.evaluate(`void (window.isHeld = ${test})`),
    release: () =>
      page.evaluate(() => {
        window.isHeld = undefined;
        for (const send of window.heldJobs.splice(0)) send();
      }),
  };
}

/** Settings for the figures that draw many logs. Fewer give the same picture, in a fraction of the time. */
export const FEWER_LOGS = {
  estimators: { runs: "2" },
  "phase-map": { runs: "2" },
};

/** Opens one figure on a page of its own. `query` is its name, and any &attribute=value. */
export async function openFigure(page, query) {
  await page.goto(`embed.html?figure=${query}`);
  const figure = page.locator("belief-cover");
  await ready(figure);
  await fontsLoaded(page);
  return figure;
}

export const settingsOf = (figure) => figure.evaluate((element) => element.settings);

export const press = (figure, name) => figure.getByRole("button", { name, exact: true }).click();

/** Presses a button of `scope`, which is a locator, and gives the download that follows. */
export async function downloadBy(scope, button) {
  const coming = scope.page().waitForEvent("download", { timeout: 60_000 });
  const [download] = await Promise.all([coming, press(scope, button)]);
  return download;
}

/** The bytes that the button "Download …" gives. */
export const downloaded = async (scope, what) =>
  readFile(await (await downloadBy(scope, `Download ${what}`)).path());

/** What the command prints for a study. */
export const runStudy = (path) =>
  JSON.parse(execFileSync(process.execPath, [at("cli/main.js"), "run", path]));

/** Drops files, given as [name, text], on an element. */
export async function drop(target, ...files) {
  const dataTransfer = await target.page().evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of files) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await target.dispatchEvent("drop", { dataTransfer });
}

export const numbersOf = async (figure) => String(await downloaded(figure, "CSV"));

/** What a button puts on the clipboard. */
export async function copied(figure, name) {
  await figure.page().context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await press(figure, name);
  await expect(figure.locator(".said")).toContainText("copied");
  return figure.page().evaluate(() => navigator.clipboard.readText());
}

export const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];

export async function expectAccessible(page) {
  const { violations } = await new AxeBuilder({ page }).withTags(WCAG).setLegacyMode().analyze();
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`)),
  ).toEqual([]);
}

export const sidewaysScroll = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

/** Opens "More", and waits for the panels under it. */
export async function unfold(figure) {
  for (const summary of await figure.locator(".more:not([open]) > summary").all())
    await summary.press("Enter");
  await figure.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await ready(figure);
  await fontsLoaded(figure.page());
}

export async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Moves a finger from a point by some pixels, after resting there for `rest` milliseconds. */
export async function swipe(page, [x, y], [across, down], rest = 0) {
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, touchPoints, timestamp) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp });
  const move = (share, timestamp) =>
    touch("touchMove", [{ x: x + across * share, y: y + down * share }], timestamp);
  // The first move has a set time and doesn't wait for the page, or a slow machine would turn a swipe into a rest.
  const start = Date.now() / 1000;
  const landed = touch("touchStart", [{ x, y }], start);
  if (rest > 0) await landed.then(() => page.waitForTimeout(rest));
  await Promise.all([landed, move(0.5, start + rest / 1000)]);
  await move(1);
  // The finger stops before it lifts, or the page would glide on.
  await page.waitForTimeout(100);
  await touch("touchEnd", []);
  await devtools.detach();
}
