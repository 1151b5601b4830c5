// Each link in the prose sets its figure, which then shows what the sentence claims.
import { CLAIMS, COSTLY_CLAIMS } from "./claims.js";
import { expect, ready, test } from "./support.js";

test.use({ reducedMotion: "reduce" });

/** Each link, with its words up to any formula. */
async function linksOf(page) {
  await page.goto("index.html");
  await page
    .locator(".exercises details")
    .evaluateAll((answers) => answers.map((answer) => answer.setAttribute("open", "")));
  const links = page.locator('a[href^="#figure="]');
  const words = await links.evaluateAll((all) =>
    all.map(({ firstChild }) => firstChild.textContent.replace(/\s+/g, " ").trim()),
  );
  return words.map((text, i) => [text, links.nth(i)]);
}

/** In the order of the page, so that each link meets what the earlier ones left. */
async function follow(page, claims) {
  for (const [words, link] of (await linksOf(page)).filter(([words]) => words in claims)) {
    await test.step(words, async () => {
      const fields = new URLSearchParams((await link.getAttribute("href")).slice(1));
      const id = fields.has("element") ? `#${fields.get("element")}` : "";
      const figure = page.locator(`belief-cover${id}[figure=${fields.get("figure")}]`).first();
      await link.press("Enter");
      await expect(figure.locator(".frame")).toBeFocused();
      await expect(figure).toBeInViewport();
      const shown = async () =>
        Object.fromEntries(
          new URLSearchParams(await figure.evaluate(({ link }) => new URL(link).hash.slice(1))),
        );
      await expect.poll(shown).toMatchObject(Object.fromEntries(fields));
      await ready(figure);
      await claims[words](figure);
    });
  }
}

test("every link in the prose has its claim on record", async ({ page }) => {
  const words = (await linksOf(page)).map(([text]) => text);
  expect(words.toSorted()).toEqual(Object.keys({ ...CLAIMS, ...COSTLY_CLAIMS }).toSorted());
});

test("each link shows what its sentence claims", ({ page }) => follow(page, CLAIMS));

test("so do the links to experiments @slow", ({ page }) => {
  test.slow();
  return follow(page, COSTLY_CLAIMS);
});
