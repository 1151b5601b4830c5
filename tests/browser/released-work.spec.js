// The saved files and the database in tests/released/7fbff6d were made by that release, and must open whole.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { downloaded, expect, press, settingsOf, test } from "./support.js";
import { card, give, openFold, openTab, policyOf, putRecords, saved, switchTo } from "./workbench.js";

const path = (name) => at(`tests/released/7fbff6d/${name}`);
const text = (name) => readFileSync(path(name), "utf8");
const RECORDS = JSON.parse(text("database.json"));
const RESULTS = JSON.parse(text("studies.json"));
const stored = (field) => RECORDS.find(({ key }) => key[1] === field).value;

/** The page asks the core what it asked in that release, and so has the same file, roles, targets and settings. */
async function expectStudy(tab, what, name) {
  const recorded = JSON.parse(text(name));
  // The core now estimates missing propensities unasked, so the page has no such setting.
  delete recorded.request.estimateBehavior;
  expect(JSON.parse(await downloaded(tab, `${what}: Study`))).toMatchObject(recorded);
}

async function expectComparison(tab, name) {
  await expectStudy(tab, "the comparison", name);
  const rows = String(await downloaded(tab, "the comparison: CSV")).split("\r\n");
  for (const { name: target, value } of RESULTS[name].targets) {
    const row = rows.find((each) => each.replaceAll('"', "").startsWith(`${target},,`));
    expect(Number(row.split(",,")[1].split(",")[0]), target).toBeCloseTo(value.value, 8);
  }
}

const LOGS = {
  async doses(tab) {
    await expect(tab.locator(".target-name")).toHaveText(["Bolder", "Older, in the north", "Target"]);
    await expect(tab.getByLabel("Rule 1: value")).toHaveValue("55");
    await expect(tab.getByLabel("Otherwise: probability of dose")).toHaveValue("10%");
    await expect(tab.getByLabel("What site holds")).toHaveValue("categorical");
    await expect(tab.getByLabel("It was always")).toHaveValue("1/2");
    await expectComparison(tab, "doses-comparison.study.json");
  },
  async wide(tab) {
    await expect(tab.getByLabel("Stage 2: reward from")).toHaveValue("start");
    await expectComparison(tab, "wide-comparison.study.json");
  },
  async steps(tab) {
    await expect(tab.getByLabel("Chance of call after day")).toHaveValue("0,9");
    await expectStudy(tab, "the estimates", "steps-estimates.study.json");
    await openFold(tab, "model");
    expect(String(await downloaded(tab, "the model: JSON"))).toBe(stored("fit").result.text);
  },
};

async function expectKiln(tab) {
  await expect(tab.locator(".piece[aria-current=true]")).toHaveText("Our kiln");
  await expect(tab.locator(".solution")).toContainText(/at least\s+7\.99998 and at most 8\b/);
  await expect(policyOf(tab)).toHaveValue("kiln.alpha + kiln.pg");
  await expect(card(tab, "Behaviour")).toContainText("Its value is 6.912 exact");
  await expectStudy(tab, "the target’s value", "kiln-value.study.json");
  await tab.getByRole("tab", { name: "Covering and coverage" }).click();
  await expect.poll(() => settingsOf(tab.locator("[figure=table-1]"))).toMatchObject({ horizon: 15 });
  await tab.getByRole("tab", { name: "Estimators" }).click();
  await expect
    .poll(() => settingsOf(tab.locator("belief-cover")))
    .toMatchObject({ sweep: "episodes", episodes: 10, methods: expect.arrayContaining(["truncated-is"]) });
}

test("its saved files open", async ({ page }) => {
  const logs = await openTab(page, "log");
  for (const [name, expectWhole] of Object.entries(LOGS)) {
    await give(logs, path(`${name}.beliefcover`));
    await expect(logs.locator(".file-name")).toHaveText(`${name}.csv`);
    await expectWhole(logs);
  }
  await give(logs, path("kiln.beliefcover"));
  await expectKiln(page.locator("model-workbench"));
});

test("the pieces in its database open, and a deleted one can be restored", async ({ page }) => {
  // A deleted piece is erased after some days.
  await putRecords(
    page,
    RECORDS.map(({ key, value }) => ({ key, value: key[1] === "deleted" ? Date.now() : value })),
  );
  const logs = await openTab(page, "log");
  await expect(saved(logs)).toHaveText(["doses.csv", "wide.csv", "steps.csv"]);
  for (const [name, expectWhole] of Object.entries(LOGS)) {
    await switchTo(logs, `${name}.csv`);
    await expectWhole(logs);
  }

  const models = await openTab(page, "model");
  await switchTo(models, "steps-fitted-model.json");
  await expect(card(models, "Target")).toContainText("3.158 exact over 2 steps");
  await switchTo(models, "Our kiln");
  await expectKiln(models);
  await models.getByText("Deleted (1)").click();
  await press(models, "Restore tMaze-1.json");
  await expect(models.getByRole("slider", { name: "Corridor" })).toHaveAttribute("aria-valuetext", "1");
  await expect(page.locator("#shell-message")).toBeHidden();
});
