import { readFileSync } from "node:fs";
import { at, figureNames } from "../../scripts/lib/project.mjs";
import { downloaded, drop, expect, numbersOf, openFigure, press, ready, test } from "./support.js";

const PUMP = readFileSync(at("docs/example-site/pump.pomdp"), "utf8");

test("a broken file gets its line and its cause, and the figure keeps the model before it", async ({
  page,
}) => {
  const figure = await openFigure(page, "table-1&horizon=5");
  const builtIn = await numbersOf(figure);
  await drop(figure, ["pump.pomdp", PUMP]);
  await ready(figure);
  const own = await numbersOf(figure);
  expect(own).not.toBe(builtIn);

  await drop(figure, ["broken.pomdp", PUMP.replace("T: service", "T: repair")]);
  await expect(figure).toHaveAttribute("data-state", "error");
  await expect(figure.locator(".message.error")).toContainText(/broken\.pomdp.*line 13.*repair/is);
  expect(await numbersOf(figure)).toBe(own);

  await press(figure, "Remove");
  await ready(figure);
  expect(await numbersOf(figure)).toBe(builtIn);
});

test("markup and formulas in a model's names stay text in every figure that takes one", async ({ page }) => {
  const names = ["=1+1<mark>a</mark>", "@SUM(1)<mark>b</mark>"];
  const matrix = [
    [0.8, 0.2],
    [0.3, 0.7],
  ];
  const tables = { transition: [matrix, matrix.toReversed()], emission: [matrix, matrix], reward: matrix };
  const model = {
    version: 1,
    states: names,
    actions: names,
    observations: names,
    discount: 0.9,
    initial: [0.5, 0.5],
    ...tables,
  };
  let taken = 0;
  for (const name of figureNames()) {
    if (!readFileSync(at(`www/figures/${name}/figure.ts`), "utf8").includes("takesModel: true")) continue;
    // A short race prints the same names as a long one.
    await page.goto(`embed.html?figure=${name}${name === "estimators" ? "&runs=2&horizon=4" : ""}`);
    const figure = page.locator("belief-cover");
    await figure.locator("input[type=file]").waitFor({ state: "attached" });
    await drop(figure, ["<mark>odd</mark>.json", JSON.stringify(model)]);
    await expect(figure.locator(".own-model")).toContainText("<mark>odd</mark>.json");
    await ready(figure);
    await press(figure, "Show numbers");
    await expect(figure.locator("mark")).toHaveCount(0);
    expect(String(await downloaded(figure, "SVG")), name).not.toContain("<mark");
    expect(await numbersOf(figure), name).not.toMatch(/(^|,)"?[=@]/m);
    taken++;
  }
  expect(taken).toBeGreaterThan(0);
});
