// What an author can do with a figure: their own model and policies, one panel, a caption, a slide, a LaTeX table.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import {
  copied,
  downloadBy,
  downloaded,
  expect,
  numbersOf,
  openFigure,
  ready,
  settingsOf,
  test,
  unfold,
} from "./support.js";

const sample = (name) => readFileSync(at(`tests/samples/${name}`), "utf8");
const dataUrl = (text) => `data:text/plain,${encodeURIComponent(text)}`;
const setAttributes = (figure, attributes) =>
  figure.evaluate((element, all) => {
    for (const [name, value] of Object.entries(all)) element.setAttribute(name, value);
  }, attributes);

/** Names that LaTeX and XML would take for markup. */
const MODEL = "kiln_&_co.pomdp";

test.use({ reducedMotion: "reduce" });

test.beforeEach(async ({ page }) => {
  await page.route("**/files/*", (route) => {
    const name = decodeURIComponent(route.request().url().split("/").at(-1));
    return route.fulfill(
      name.startsWith("kiln") ? { body: sample(name.replace("_&_co", "")) } : { status: 404 },
    );
  });
});

test("an author's model and policies are used, and named in every download", async ({ page }) => {
  const figure = await openFigure(page, `table-1&horizon=3&src=files/${encodeURIComponent(MODEL)}`);
  const coverage = async () =>
    (await numbersOf(figure)).split("\r\n").map((row) => row.split(",").slice(0, -3).join());
  const usual = await coverage();
  await setAttributes(figure, { "target-src": "files/kiln.pg files/kiln.alpha" });
  await expect(figure.locator(".own-model")).toContainText("Target: kiln.pg and kiln.alpha");
  await ready(figure);
  const offPolicy = await coverage();
  expect(offPolicy).not.toEqual(usual);

  await setAttributes(figure, {
    "target-src": dataUrl(sample("kiln.alpha")),
    "behavior-src": "files/kiln.alpha",
  });
  await expect(figure.locator(".own-model")).toContainText("Behaviour: kiln.alpha");
  await ready(figure);
  expect(await coverage()).not.toEqual(offPolicy);
  await unfold(figure);
  await expect(figure.locator("[name=model], [name=target], [name=exploration]")).toHaveCount(0);
  // A preset that names another model would change the model setting, which this figure no longer has.
  const { model } = await settingsOf(figure);
  for (const preset of await figure.locator(".presets button").all()) {
    await preset.click();
    await expect(preset).toHaveAttribute("aria-pressed", "true");
    expect((await settingsOf(figure)).model).toBe(model);
  }
  await figure.getByRole("button", { name: "Reset" }).click();
  await ready(figure);

  expect((await downloadBy(figure, "Download PNG")).suggestedFilename()).toBe("table-1-kiln-co.png");
  expect(await numbersOf(figure)).toContain(`,${MODEL},The author’s target policy,kiln.alpha\r\n`);
  expect(String(await downloaded(figure, "SVG"))).toContain("Model: kiln_&amp;_co.pomdp");
  const latex = String(await downloaded(figure, "LaTeX"));
  expect(latex).toContain(`% Model: ${MODEL}\n`);
  const body = latex.replace(/^%.*\n/gm, "");
  expect(body).toMatch(/^\\begin\{tabular\}[ -~\n]+\\end\{tabular\}\n$/);
  expect(body).not.toContain(MODEL);
  const code = await copied(figure, "Copy embed code");
  expect(code).toMatch(/behavior-src="http:[^"]+\/files\/kiln\.alpha"/);
  expect(code).not.toContain("<img");

  await setAttributes(figure, { "target-src": "files/lost.json", caption: "Our target." });
  await expect(figure.locator(".message.error")).toContainText(
    /lost\.json was not used.*404.*its usual target policy/,
  );
  await expect(figure.locator(".caption")).not.toContainText("Our target.");
});

test("panel, caption and scale make a slide, and an unknown attribute is reported", async ({ page }) => {
  const figure = await openFigure(page, "table-1&horizon=3&panel=chart&caption=<b>Ours</b>");
  await expect(figure.locator(".caption")).toHaveText("<b>Ours</b>");
  await unfold(figure);
  await expect(figure.locator("[data-panel]")).toHaveCount(1);

  const label = figure.locator(".stage svg text").first();
  const { height } = await label.boundingBox();
  await setAttributes(figure, { scale: "2" });
  await expect.poll(async () => (await label.boundingBox()).height / height).toBeGreaterThan(1.8);
  const { x, width } = await figure.locator(".stage svg").first().boundingBox();
  expect(x + width).toBeLessThanOrEqual(page.viewportSize().width);
  const bottomOf = (locator) => locator.evaluate((element) => element.getBoundingClientRect().bottom);
  await expect
    .poll(async () => (await bottomOf(figure)) - (await bottomOf(figure.locator(".toolbar"))))
    .toBeGreaterThan(0);

  await setAttributes(figure, { horizn: "9", panel: "plot", "data-mine": "", id: "mine" });
  await expect(figure.locator(".message")).toContainText(
    /no attribute “horizn”\. .*horizon.*panel can't be “plot”.*chart/,
  );
});

test("an embed that names a panel or a setting which has gone opens on the picture", async ({ page }) => {
  const figure = await openFigure(page, "weights&panel=paths&rank=3&controls=rank%20horizon");
  await expect(figure.locator(".stage")).toContainText(/of 100 carr/);
  await expect(page.locator(".message, main > [role=alert]")).toHaveCount(0);
});

test("without WebAssembly, an author's model gets the author's picture or none, and never ours", async ({
  page,
}) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await page.goto("embed.html?figure=table-1&src=files/kiln.pomdp");
  const figure = page.locator("belief-cover");
  await expect(figure.getByRole("alert")).toContainText("needs WebAssembly");
  await expect(figure.locator("img")).toHaveCount(0);
  await figure.evaluate((element) => {
    element.innerHTML = '<img slot="fallback" src="icon.svg" alt="Ours" width="50" height="50">';
  });
  await expect(page.getByAltText("Ours")).toBeVisible();
});
