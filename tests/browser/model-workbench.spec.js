// What a researcher does with a model in the workbench.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import {
  CORPUS,
  downloadBy,
  downloaded,
  drop,
  expect,
  expectAccessible,
  NO_CORPUS,
  numbersOf,
  openFigure,
  press,
  runStudy,
  sidewaysScroll,
  test,
} from "./support.js";
import { card, file, settled, switchTo, sampleText as text, WITH_PROBABILITIES } from "./workbench.js";

const VIEWS = [
  "Covering and coverage",
  "Reachable beliefs",
  "Forgetting",
  "Estimators",
  "An episode",
  "Tables",
  "Theorem 1",
];
const sample = (name) => at(`tests/samples/${name}`);

const bench = (page) => page.locator("model-workbench");
const give = (page, ...files) => bench(page).locator("input[type=file]").first().setInputFiles(files);

async function show(page, view) {
  await page.getByRole("tab", { name: view }).click();
  await settled(page);
}

const contents = async (page, what) => String(await downloaded(bench(page), what));
const repeated = async (page, what) =>
  runStudy(await (await downloadBy(bench(page), `Download ${what}: Study`)).path());

test.beforeEach(({ page }) => page.goto("workbench.html"));

test("a model and its policy, dropped together, give values that their studies repeat", async ({ page }) => {
  const names = ["kiln.pg", "kiln.pomdp", "kiln.alpha"];
  await drop(page.locator("main"), ...names.map((name) => [name, text(name)]));
  await expect(bench(page)).toContainText("kiln.alpha + kiln.pg a graph of 2 nodes");
  await expect(card(page, "Target")).toContainText("Its value is 8 exact");
  await settled(page);
  expect((await repeated(page, "the target’s value")).value).toBeCloseTo(8, 9);
  expect(await contents(page, "the target: .alpha")).toBe(`${text("kiln.alpha")}\n`);

  const table = page.locator('belief-cover[figure="table-1"]');
  const { linf } = await repeated(page, "Table 1");
  expect(linf.history.last.value).toBeCloseTo(2 ** 19, 3);
  expect(await numbersOf(table)).toContain(`L∞ coverage,20,${linf.history.last.value}`);

  await show(page, "An episode");
  await expect(page.locator(".story")).toContainText("led its graph to node 0");
});

test("a policy may come before its model, and one that does not fit is refused", async ({ page }) => {
  await give(page, sample("pond.policy"));
  await expect(bench(page)).toContainText("a policy needs its model");
  await give(page, sample("pond.pomdpx"));
  await expect(card(page, "Target").getByLabel("Policy")).toHaveValue("pond.policy");
  await give(page, sample("kiln.alpha"));
  await expect(bench(page).locator(".message.error")).toContainText(
    /kiln.alpha was not used. Line 1: .*6 states/,
  );
  await expect(card(page, "Target").getByLabel("Policy")).toHaveValue("pond.policy");
});

test("a fault is marked on its line, and neither a reload nor another model loses what was typed", async ({
  page,
}) => {
  await give(page, sample("kiln.pomdp"), sample("kiln.alpha"));
  await settled(page);
  const horizon = page.locator('belief-cover[figure="table-1"]').getByRole("slider", { name: "Horizon" });
  await horizon.press("Home");
  await page.getByText("Edit the text").click();
  const editor = page.getByLabel("The model’s text");
  const faulty = text("kiln.pomdp").replace("T: stoke", "T: Stoke");
  await editor.fill(faulty);
  await page.reload();

  await expect(editor).toHaveValue(faulty);
  await expect(page.locator("#model-fault")).toContainText('write "stoke"');
  await expect(page.locator("model-editor .marked")).toHaveText("12");
  await expect(card(page, "Target")).toContainText("Its value is 8 exact");
  await expect(horizon).toHaveAttribute("aria-valuetext", "1");
  await expectAccessible(page);
  await press(page, "Go to line 12");
  expect(await editor.evaluate((area) => area.value.slice(area.selectionStart))).toMatch(/^T: Stoke/);

  await editor.fill(text("kiln.pomdp").replace("* 5", "* 10"));
  await expect(card(page, "Target")).toContainText("Its value is 16 exact");
  await press(page, "Tiger");
  await expect(bench(page)).toContainText("Kaelbling");
  await switchTo(bench(page), "kiln.pomdp");
  await expect(card(page, "Target")).toContainText("Its value is 16 exact");
});

test("a policy graph stays one when the model is edited", async ({ page }) => {
  await give(page, ...["kiln.pomdp", "kiln.alpha", "kiln.pg"].map(sample));
  await show(page, "Tables");
  await page.getByText("Edit the text").click();
  await page.getByLabel("The model’s text").fill(text("kiln.pomdp").replace("* 5", "* 10"));
  await expect(card(page, "Target")).toContainText("Its value is 16 exact");
  await page.reload();
  await expect(bench(page)).toContainText("kiln.alpha + kiln.pg a graph of 2 nodes");
  await expect(bench(page)).not.toContainText("not a controller");
});

test("a model and a log each go to their own tab, whatever they are called", async ({ page }) => {
  const json = readFileSync(at("tests/released/studies/dense.json"), "utf8");
  const models = { "dense.json": json, "pond.xml": text("pond.pomdpx"), "kiln.txt": text("kiln.pomdp") };
  for (const [name, content] of Object.entries(models)) {
    await drop(page.locator("main"), [`log for ${name}`, WITH_PROBABILITIES]);
    await expect(page.locator(".file-name")).toHaveText(`log for ${name}`);
    await expect(bench(page)).toBeHidden();
    await drop(page.locator("main"), [name, content]);
    await expect(page.locator(".model-facts strong")).toHaveText(name);
    await expect(bench(page)).toBeVisible();
  }
});

test("on the lock, estimators whose errors are equal are not ranked, and no two lines look alike", async ({
  page,
}) => {
  await press(page, "Lock");
  await show(page, "Estimators");
  await expect(page.locator("belief-cover .caption")).toContainText("the methods are too close to rank");
  await expect(page.locator("belief-cover .caption")).not.toContainText("the most");

  const methods = "truncated-is,fdvf,fqe-cover,double-sampling,lstd,fqe-window,single-sampling";
  const figure = await openFigure(
    page,
    `estimators&sweep=horizon&horizon=4&episodes=30&runs=2&methods=${methods}`,
  );
  const looks = await figure
    .locator(".stage g.abstract > path.line:first-of-type")
    .evaluateAll((lines) =>
      lines.map((line) => getComputedStyle(line)).map((style) => style.stroke + style.strokeDasharray),
    );
  expect(new Set(looks).size).toBe(7);
});

test("a figure's link opens its view, and gives way to what is changed afterwards", async ({ page }) => {
  await give(page, sample("kiln.pomdp"));
  await show(page, "Tables");
  await page.goto("workbench.html#figure=histories&horizon=3&v=1");
  const horizon = page.locator('belief-cover[figure="histories"]').getByRole("slider", { name: "Horizon" });
  await expect(horizon).toHaveAttribute("aria-valuetext", "3");
  await horizon.press("Home");
  await show(page, "Tables");
  await show(page, "Reachable beliefs");
  await expect(horizon).toHaveAttribute("aria-valuetext", "1");
});

test("solving gives bounds and a policy, which can be softened, checked and logged", async ({ page }) => {
  await press(page, "Tiger");
  await show(page, "Theorem 1");
  await press(page, "Solve");
  await expect(page.locator(".solution")).toContainText(/at least\s+19\.371\d and at most 19\.371\d/);
  await expect(card(page, "Target")).toContainText("Its value is 19.37 exact");
  // Opening a door gains or loses 110, over a distance of 2.
  await expect(page.getByRole("tabpanel")).toContainText(/slope of 2,200\..* is 55, so\s+it holds/s);
  expect(await contents(page, "the bounds: CSV")).toContain(
    String((await repeated(page, "the bounds")).lower),
  );

  await card(page, "Behaviour").getByLabel("Policy").selectOption("Point-based");
  const log = (await contents(page, "the log: CSV")).split("\n");
  expect(log).toHaveLength(20_002);
  const chances = new Set(
    log.slice(1, -1).map((row) =>
      row
        .split(",")
        .slice(-2)
        .map((p) => Number(p).toFixed(3))
        .join(),
    ),
  );
  expect([...chances].sort()).toEqual(["0.100,0.000", "0.800,1.000"]);
  await expect(bench(page)).toContainText("give 0.95 as the discount");
  await press(page, "Evaluate it as a log");
  await expect(page.locator("log-workbench")).toContainText("tiger-log.csv");
});

test("Theorem 1 is checked for any target, and says which values and discount it used", async ({ page }) => {
  await press(page, "Machine");
  await show(page, "Theorem 1");
  const panel = page.getByRole("tabpanel");
  await expect(panel).toContainText(
    /it holds here.*quick point-based solution.*0\.95 is used in place of this model’s 1/s,
  );
  await card(page, "Target").getByLabel("Policy").selectOption("QMDP");
  await card(page, "Target").getByText("ε-greedy").click({ force: true });
  await expect(panel).toContainText(/it holds here.*those of QMDP, before softening/s);
});

test("every view is accessible, fits a phone, and keeps a user’s text as text", async ({ page }) => {
  const hostile = `=<img/src=x/onerror=alert(1)>${"long".repeat(20)}`;
  const model = text("kiln.pomdp").replaceAll("hot", hostile).replaceAll("fire", `${hostile}2`);
  await give(page, file(`${hostile.replaceAll("/", " ")}.pomdp`, model));
  await settled(page);
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 375, height: 740 });
  await page.getByRole("tab", { name: VIEWS[0] }).focus();
  for (const view of VIEWS.slice(1)) {
    await page.keyboard.press("ArrowRight");
    await expect(page.getByRole("tab", { name: view, selected: true })).toBeFocused();
    await settled(page);
    await expect(page.getByRole("tabpanel").locator("svg").first()).toBeVisible();
    await expect.poll(() => sidewaysScroll(page), { timeout: 5000 }).toBe(0);
    expect(await bench(page).locator("img").count()).toBe(0);
    if (VIEWS.indexOf(view) > 3) await expectAccessible(page);
  }
  await show(page, "Tables");
  const rewards = page.locator(".heat-map", { hasText: "Expected reward" });
  await rewards.locator("rect.abstract").first().click();
  await expect(rewards.locator(".cell-readout")).toContainText(`${hostile}2: 5`);
  expect(await contents(page, "the tables: CSV")).toContain(`reward,'${hostile},'${hostile}2,5`);
});

test("every model in the gallery opens", async ({ page }) => {
  await press(page, "Write one");
  await show(page, "An episode");
  for (const chip of await bench(page).locator(".gallery [aria-pressed]").all()) {
    await chip.click();
    await expect(chip).toHaveAttribute("aria-pressed", "true");
    await settled(page);
    await expect(card(page, "Target")).toContainText(/Its value.* is\s+[≈−\s]*\d/s);
  }
});

test("public models reach a covering curve and Table 1", async ({ page }) => {
  test.skip(!CORPUS, NO_CORPUS);
  for (const [name, states] of [
    ["gym-pomdps/hallway.pomdp", "60"],
    ["sarsop/TagAvoid.pomdp", "870"],
    ["sarsop/RockSample_7_8.pomdpx", "12,800"],
  ]) {
    await give(page, `${CORPUS}/${name}`);
    await expect(page.locator(".model-facts")).toContainText(`${states} states`);
    await settled(page);
    await expect(page.locator('belief-cover[figure="example-1"] .caption')).toContainText("balls");
  }
});
