// Each model and each log is a piece of work, which keeps what was made for it and takes nothing of another's.
import { readFileSync } from "node:fs";
import { downloadBy, downloaded, expect, expectAccessible, press, ready, test } from "./support.js";
import {
  CALL_BY_DAY,
  CALLS,
  card,
  csv,
  file,
  give,
  headline,
  openFold,
  openTab,
  policyOf,
  sample,
  sampleText,
  saved,
  storedRecords,
  switchTo,
  typeTarget,
  WITH_PROBABILITIES,
} from "./workbench.js";

const HEADER = ["obs", "action", "reward", "pscore"];
const showTables = (page) => page.getByRole("tab", { name: "Tables" }).click();

async function callsWithTable(page) {
  const tab = await openTab(page, "log");
  await give(tab, file("calls.csv", WITH_PROBABILITIES));
  await typeTarget(tab, CALL_BY_DAY);
  await expect(headline(tab)).toHaveText(/1\.75/);
  return tab;
}

test("a piece is renamed, saved whole, deleted with undo, and reopened from its file", async ({ page }) => {
  const tab = await callsWithTable(page);
  await press(tab, "Rename");
  await page.keyboard.type("<b>March</b>\n");
  await expect(saved(tab)).toHaveText(["<b>March</b>"]);
  await expect(tab.getByRole("button", { name: "Rename", exact: true })).toBeFocused();
  const bytes = readFileSync(await (await downloadBy(tab, "Save as a file")).path());

  await press(tab, "Delete");
  await expect(saved(tab)).toHaveCount(0);
  await expect(tab.getByRole("heading", { name: "Saved logs" })).toBeFocused();
  await expectAccessible(page);
  await press(tab, "Undo");
  await expect(headline(tab)).toHaveText(/1\.75/);
  await press(tab, "Delete");
  await press(tab, "Erase it for good");
  await expect.poll(() => storedRecords(page)).toEqual([]);

  const models = await openTab(page, "model");
  await give(models, file("cut.beliefcover", bytes.subarray(0, -9)));
  await expect(models.locator(".message.error")).toContainText("cut short");
  await give(models, file("attachment.bin", bytes));
  await expect(saved(tab)).toHaveText(["<b>March</b>"]);
  await expect(tab.getByLabel("Chance of wait after night")).toHaveValue("1/1");
  await expect(headline(tab)).toHaveText(/1\.75/);
});

test("a gallery model keeps its solution through other choices and its slider", async ({ page }) => {
  const tab = await openTab(page, "model");
  await press(tab, "T-maze");
  await showTables(page);
  await press(tab, "Solve");
  await expect(policyOf(tab)).toHaveValue("Point-based");
  const slider = tab.getByRole("slider", { name: "Corridor" });
  for (const length of [6, 7, 8]) {
    await slider.press("ArrowRight");
    await expect(tab.locator(".model-facts")).toContainText(`tMaze-${length}`);
  }
  await expect(slider).toBeFocused();
  await expect(policyOf(tab)).toHaveValue("QMDP");
  for (const name of ["Tiger", "Machine", "T-maze"]) await press(tab, name);
  await expect(policyOf(tab)).toHaveValue("Point-based");
  await expect(saved(tab)).toHaveText([/tMaze-5/, /tMaze-8/, /tiger/, /machine/]);
});

test("solving survives a stop and a reload, and never gives back a worse policy", async ({ page }) => {
  const tab = await openTab(page, "model");
  await press(tab, "RockSample");
  await showTables(page);
  // At this size the bounds don't meet within the test.
  await tab.getByRole("slider", { name: "Rocks" }).press("End");
  await expect(tab).toContainText("4,097 states");
  await tab.getByLabel("Work allowed").selectOption("longest");
  const lower = async () => Number(await tab.locator(".solution b").first().textContent());

  await press(tab, "Solve");
  await expect(tab.locator(".solution svg").first()).toBeVisible();
  const before = await lower();
  await page.reload();
  await press(tab, "Continue solving");
  await tab.locator(".task", { hasText: "Solving" }).getByRole("button", { name: "Stop" }).click();
  await expect(policyOf(tab)).toHaveValue("Point-based");
  await expect(tab.locator(".solution")).toContainText("more work may still narrow this");
  expect(await lower()).toBeGreaterThanOrEqual(before);
});

test("with a faulty text, Solve uses the last good one and the download is what was typed", async ({
  page,
}) => {
  const tab = await openTab(page, "model");
  await give(tab, sample("kiln.pomdp"));
  await showTables(page);
  await tab.getByText("Edit the text").click();
  const faulty = `${sampleText("kiln.pomdp")}\nT: nothing`;
  await tab.getByLabel("The model’s text").fill(faulty);
  await expect(tab.locator("#model-fault")).toBeVisible();
  await press(tab, "Solve");
  await expect(card(tab, "Target")).toContainText("Its value is 8 exact");
  await expect(policyOf(tab)).toHaveValue("Point-based");
  expect(String(await downloaded(tab, "the model: Its own text"))).toBe(faulty);
});

test("policies go to the models that they are for, and a refused one stays where it was refused", async ({
  page,
}) => {
  const tab = await openTab(page, "model");
  const twin = file("twin.pomdp", sampleText("kiln.pomdp"));
  await give(tab, sample("pond.pomdpx"), sample("kiln.alpha"));
  await showTables(page);
  await expect(tab.locator(".message.error")).toContainText("kiln.alpha was not used");
  await give(tab, sample("kiln.pomdp"));
  await expect(policyOf(tab).locator("option")).toHaveText(["Uniform", "QMDP"]);

  const unnamed = file("out.alpha", sampleText("kiln.alpha"));
  const pond = file("solved.policy", sampleText("pond.policy"));
  await give(tab, sample("kiln.alpha"), pond, unnamed, sample("pond.pomdpx"), sample("kiln.pomdp"), twin);
  await press(tab, "Give it to twin.pomdp");
  for (const [model, policy] of [
    ["twin.pomdp", "out.alpha"],
    ["kiln.pomdp", "kiln.alpha"],
    ["pond.pomdpx", "solved.policy"],
  ]) {
    await switchTo(tab, model);
    await expect(policyOf(tab).locator("option")).toHaveText(["Uniform", "QMDP", policy]);
    await expect(policyOf(tab)).toHaveValue(policy);
  }
  await press(tab, "Remove solved.policy");
  await press(tab, "Undo");
  await expect(policyOf(tab)).toHaveValue("solved.policy");
});

test("a typed table stays with its log and its corrections, and never overrides a new target column", async ({
  page,
}) => {
  const tab = await callsWithTable(page);
  const rows = CALLS.map(([when, action, reward]) => [
    when,
    action === "call" ? "phone" : action,
    reward,
    0.5,
    "x",
  ]);
  await give(tab, file("calls.csv", csv([...HEADER, "note"], rows)));
  await expect(tab.getByLabel("Chance of phone after day")).toHaveValue("1");
  await expect(headline(tab)).toHaveText(/1\.75/);

  // Calling only at night is worth 0.5.
  const byNight = CALLS.map((row) => [...row, 0.5, Number((row[0] === "night") === (row[1] === "call"))]);
  for (const name of ["next.csv", "calls.csv"]) {
    await give(tab, file(name, csv([...HEADER, "target_prob"], byNight)));
    await expect(tab.locator(".file-name")).toHaveText(name);
    await expect(headline(tab)).toHaveText(/0\.5\b/);
  }
  await switchTo(tab, "calls.csv");
  await expect(headline(tab)).toHaveText(/1\.75/);

  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "action,reward\na,1");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await expect(tab.locator(".notices")).toContainText("Nothing has changed");
  await expect(saved(tab)).toHaveCount(4);
});

test("a corrected file takes the place of a faulty one, with its roles", async ({ page }) => {
  const tab = await openTab(page, "log");
  const text = WITH_PROBABILITIES.replace("reward", "Gewinn");
  await give(tab, file("calls.csv", `${text}\r\nday,call,lots,0.5`));
  await tab.getByLabel("What Gewinn holds").selectOption("reward");
  await expect(tab.locator(".message.error")).toContainText("Line 402");
  await expect(tab.getByRole("button", { name: "Try again" })).toHaveCount(0);
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    press(tab, "Choose the corrected file"),
  ]);
  await chooser.setFiles(file("mended.csv", text));
  await expect(tab.locator(".log-summary")).toContainText("400 rows");
  await expect(saved(tab)).toHaveCount(1);
});

test("arrow keys in a role's menu take nothing from other columns, and a constant is the one on view", async ({
  page,
}) => {
  const tab = await openTab(page, "log");
  const rows = CALLS.map((row) => [...row, "x"]);
  await give(tab, file("calls.csv", csv(["obs", "action", "reward", "note"], rows)));
  const roles = () => tab.locator(".preview select").evaluateAll((menus) => menus.map(({ value }) => value));
  const menu = tab.getByLabel("What note holds");
  for (let i = 0; i < 10; i++) await menu.press("ArrowDown");
  await menu.press("Home");
  await menu.press("Tab");
  await ready(tab);
  expect(await roles()).toEqual(["observation", "action", "reward", ""]);

  await tab.getByLabel("It was always").fill("1/3");
  await page.keyboard.press("Enter");
  await tab.getByLabel("It was always").fill("1/2");
  await page.reload();
  await expect(tab.getByLabel("It was always")).toHaveValue("1/2");
  const study = JSON.parse(await downloaded(tab, "the estimates: Study"));
  expect(study.log.columns.behaviorProbability).toBe(0.5);
});

test("a fitted model has the log's question, and is deleted with the log, but another tab's log is not", async ({
  page,
  context,
}) => {
  const other = await callsWithTable(await context.newPage());
  const tab = await openTab(page, "log");
  await press(tab, "+ New log");
  await press(tab, "Short episodes");
  await openFold(tab, "model");
  await tab.getByLabel("States of the POMDP").fill("2");
  await press(tab, "Fit a model");
  await expect(tab.locator(".fitted")).toBeVisible();
  await tab.getByLabel("Discount").fill("0.8");
  await tab.getByLabel("Horizon").fill("3");
  await ready(tab);
  const [, worth] = (await tab.getByText("On the fitted model itself").innerText()).match(
    /worth ≈\s(\d\.\d+)/,
  );

  await press(tab, "Open it in the model workbench");
  const models = page.locator("model-workbench");
  await expect(models.locator(".model-facts")).toContainText("discount 0.8");
  await expect(card(models, "Target")).toContainText(`${worth} exact over 3 steps`);

  await page.goBack();
  await press(tab, "Delete");
  await press(tab, "Erase it for good");
  const names = async () =>
    (await storedRecords(page)).filter(({ key }) => key[1] === "name").map(({ value }) => value);
  await expect.poll(names).toEqual(["calls.csv"]);
  await other.page().reload();
  await expect(headline(other)).toHaveText(/1\.75/);
});
