// The manual, as it is published with the site.
import { readdirSync, readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { expect, expectAccessible, ready, sidewaysScroll, test } from "./support.js";

/** Runs in the page: the ids of some HTML, and the addresses that it refers to. */
function contentsOf([html, address]) {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  const values = (name) =>
    [...parsed.querySelectorAll(`[${name}]:not(noscript *)`)].map((node) => node.getAttribute(name));
  return {
    ids: values("id"),
    links: [...values("href"), ...values("src")].map((link) => new URL(link, address).href),
  };
}

test("every page of docs/ is published, and none has a broken link, anchor or picture", async ({
  page,
  request,
  baseURL,
}) => {
  const manual = `${baseURL}manual/`;
  const links = new Map([[`${manual}index.html`, "the start"]]);
  const files = new Map();
  const broken = [];
  for (const [link, from] of links) {
    const [address, anchor] = link.split("#");
    if (!files.has(address)) {
      const response = await request.get(address);
      const isPage = response.ok() && address.startsWith(manual) && address.endsWith(".html");
      const found = isPage
        ? await page.evaluate(contentsOf, [await response.text(), address])
        : { links: [] };
      files.set(address, response.ok() && found);
      for (const next of found.links) if (next.startsWith(baseURL)) links.set(next, address);
    }
    const file = files.get(address);
    if (!file || (anchor && !file.ids?.includes(decodeURIComponent(anchor))))
      broken.push(`${from} → ${link}`);
  }
  expect(broken).toEqual([]);
  const pages = readdirSync(at("docs")).filter((name) => name.endsWith(".md"));
  expect(pages.filter((name) => !files.has(manual + name.replace(".md", ".html")))).toEqual([]);
  const exported = readFileSync(at("js/index.ts"), "utf8").match(
    /(?<=^export (?:const|function) )\w+|(?<=^ {2})[A-Z]\w+(?=,$)/gm,
  );
  expect(files.get(`${manual}typescript.html`).ids).toEqual(expect.arrayContaining(exported));
});

test("the header leads to the manual, which is accessible and fits a phone", async ({ page }) => {
  await page.goto("workbench.html");
  await page.getByRole("link", { name: "Manual" }).click();
  await page.getByRole("link", { name: "Logs", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Logs");
  await expectAccessible(page);
  await page.setViewportSize({ width: 320, height: 640 });
  expect(await sidewaysScroll(page)).toBe(0);
  await page.getByRole("link", { name: "Contents" }).click();
  await expect(page).toHaveTitle("The beliefcover manual");
});

test("the example site's figures run where the manual publishes it", async ({ page }) => {
  test.skip(Boolean(process.env.DEV), "only a build has embed.js");
  await page.goto("manual/example-site/index.html");
  await page.locator("#pump").scrollIntoViewIfNeeded();
  await ready(page.locator("#pump"));
});
