// No button and no edit takes away what the user has made, and nothing is kept that they asked not to keep.
import { downloaded, expect, expectAccessible, holdingJobs, press, ready, test } from "./support.js";
import {
  CALL_BY_DAY,
  card,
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
  typeTarget,
  WITH_PROBABILITIES,
} from "./workbench.js";

const KILN = sampleText("kiln.pomdp");
const DOUBLED = KILN.replace("* 5", "* 10");
const stopSolving = (tab) => press(tab.locator(".task", { hasText: "Solving" }), "Stop");
const options = (tab) => policyOf(tab).locator("option");

async function openModel(page, ...files) {
  const tab = await openTab(page, "model");
  await give(tab, ...files);
  await page.getByRole("tab", { name: "Tables" }).click();
  await tab.getByText("Edit the text").click();
  await ready(tab);
  return tab;
}

async function type(tab, text) {
  await tab.getByLabel("The model’s text").fill(text);
  await ready(tab);
}

async function solve(tab) {
  await press(tab, "Solve");
  await ready(tab);
}

test("Solve replaces an imported target only with a policy that is worth more", async ({ page }) => {
  const tab = await openModel(page, sample("kiln.pomdp"), sample("kiln.alpha"));
  await solve(tab);
  await expect(tab.locator(".solution")).toBeVisible();
  await expect(policyOf(tab)).toHaveValue("kiln.alpha");

  // Always firing is worth 20/3, where 8 can be had.
  await give(tab, file("fire.alpha", "0\n0 0\n"));
  await expect(policyOf(tab)).toHaveValue("fire.alpha");
  await solve(tab);
  await expect(policyOf(tab), "when no work was left to do").toHaveValue("fire.alpha");
  await press(tab, "Remove Point-based");
  await solve(tab);
  await expect(policyOf(tab)).toHaveValue("Point-based");
});

test("a run that is stopped early leaves an imported target alone, and offers its own", async ({ page }) => {
  const jobs = await holdingJobs(page);
  const tab = await openTab(page, "model");
  await press(tab, "RockSample");
  await page.getByRole("tab", { name: "Tables" }).click();
  await give(tab, file("mine.json", '{ "kind": "uniform" }'));
  await expect(policyOf(tab)).toHaveValue("mine.json");
  await jobs.hold(({ operation, request }) => operation === "solve" && request.budget > 2e5);
  await press(tab, "Solve");
  await expect(tab.locator(".solution")).toBeVisible();
  await stopSolving(tab);
  await ready(tab);
  await expect(policyOf(tab)).toHaveValue("mine.json");
  await press(tab, "Make Point-based the target");
  await expect(policyOf(tab)).toHaveValue("Point-based");
});

test("the solver's bounds last until the model changes, and return with it", async ({ page }) => {
  const tab = await openModel(page, file("kiln.pomdp", KILN.replaceAll("\n", "\r\n")));
  await solve(tab);
  for (const text of [`${KILN} `, KILN, `# Mine.\n${KILN}`, DOUBLED, KILN]) {
    await type(tab, text);
    await expect(tab.locator(".solution")).toHaveCount(text === DOUBLED ? 0 : 1);
    await expect(tab.getByText("solved for an earlier")).toHaveCount(text === DOUBLED ? 1 : 0);
  }
  await page.reload();
  await expect(tab.locator(".solution")).toContainText("at most 8.");
});

test("Run again solves, and simulates, the text as it stands", async ({ page }) => {
  const jobs = await holdingJobs(page);
  const tab = await openModel(page, sample("kiln.pomdp"));
  await jobs.hold(({ operation }) => operation === "solve" || operation === "exportLog");
  await press(tab, "Solve");
  await stopSolving(tab);
  await press(tab, "Evaluate it as a log");
  await press(tab.locator(".task", { hasText: "Simulating" }), "Stop");
  await jobs.release();
  await tab.getByLabel("The model’s text").fill(DOUBLED);
  await press(tab.getByRole("region", { name: "Its policies" }), "Run again");
  await expect(tab.locator(".solution")).toContainText("at most 16.");
  await press(tab, "Run again");
  expect(String(await downloaded(page.locator("log-workbench"), "the estimates: Study"))).toContain("0.5");
  expect((await storedRecords(page)).find(({ value }) => value.name === "kiln-log.csv").value.blob).toContain(
    ",fire,10,",
  );
});

test("a slider leaves a renamed gallery model as it is", async ({ page }) => {
  const tab = await openTab(page, "model");
  await press(tab, "Maze");
  await page.getByRole("tab", { name: "Tables" }).click();
  await press(tab, "Rename");
  await page.keyboard.type("maze-0.pomdp for the paper\n");
  await tab.getByRole("slider", { name: "slipping" }).press("ArrowRight");
  await expect(saved(tab)).toHaveText(["maze-0.pomdp for the paper", "maze-0.05.pomdp"]);
});

test("Start afresh removes only the copied policies, and can be undone", async ({ page }) => {
  const tab = await openModel(page, sample("kiln.pomdp"), sample("kiln.alpha"));
  await give(tab, file("kiln.pomdp", DOUBLED));
  await expect(tab.locator(".notices")).toContainText("copies of that model’s policies");
  await solve(tab);
  await press(tab, "Start afresh");
  await expect(options(tab)).toHaveText(["Uniform", "QMDP", "Point-based"]);
  await expect(tab.locator(".solution")).toContainText("at most 16.");
  await press(tab, "Undo");
  await expect(options(tab)).toHaveText(["Uniform", "QMDP", "kiln.alpha", "Point-based"]);
  await expect(policyOf(tab)).toHaveValue("kiln.alpha");
});

test("on a log, starting afresh and copying keep the targets made since, and can be undone", async ({
  page,
}) => {
  const tab = await openTab(page, "log");
  const names = tab.locator(".target-name");
  await give(tab, file("calls.csv", WITH_PROBABILITIES));
  await typeTarget(tab, CALL_BY_DAY);
  await give(tab, file("calls.csv", `${WITH_PROBABILITIES}\r\nday,wait,1,0.5`));
  await expect(saved(tab)).toHaveCount(2);
  await press(tab, "+ Another target");
  await press(tab, "Start afresh");
  await expect(names).toHaveText(["Target 2"]);
  await press(tab, "Undo");
  await expect(names).toHaveText(["Target", "Target 2"]);

  await give(tab, file("other.csv", WITH_PROBABILITIES));
  await expect(names).toHaveText(["Target"]);
  await typeTarget(tab, CALL_BY_DAY);
  await press(tab, "Copy the roles and target of calls.csv (2)");
  await expect(names).toHaveText(["Target", "Target (2)", "Target 2"]);
  await press(tab, "Undo");
  await expect(names).toHaveText(["Target"]);
  await expect(headline(tab)).toHaveText(/1\.75/);
});

for (const isGranted of [true, false])
  test(`the browser is asked to keep the work, and ${isGranted ? "agrees" : "its refusal is reported"}`, async ({
    page,
  }) => {
    await page.addInitScript((answer) => {
      navigator.storage.persist = async () => {
        document.title = "asked";
        return answer;
      };
    }, isGranted);
    const tab = await openModel(page, sample("kiln.pomdp"));
    await expect(page).toHaveTitle("asked");
    await expect(tab.getByText("Safari does after seven days")).toHaveCount(isGranted ? 0 : 1);
  });

test("a log that is not to be kept is never stored, nor is its fitted model or the next version", async ({
  page,
}) => {
  await page.addInitScript(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (record) {
      if (record.key !== "trial") document.title = "stored";
      return put.call(this, record);
    };
  });
  const tab = await openTab(page, "log");
  const box = tab.getByLabel("Don’t keep this file");
  await box.check();
  await press(tab, "Short episodes");
  await openFold(tab, "model");
  await tab.getByLabel("States of the POMDP").fill("2");
  await press(tab, "Fit a model");
  await press(tab, "Open it in the model workbench");
  await expect(card(page, "Target")).toContainText("Its value is");
  await page.goBack();
  await give(tab, file("calls.csv", WITH_PROBABILITIES));
  await typeTarget(tab, CALL_BY_DAY);
  await expect(headline(tab)).toHaveText(/1\.75/);
  await expect(box).toBeChecked();
  await expect(page).not.toHaveTitle("stored");
  await expectAccessible(page);

  await box.uncheck();
  await ready(tab);
  await page.reload();
  await expect(saved(tab)).toHaveText(["calls.csv"]);
  await box.check();
  await expect.poll(() => storedRecords(page)).toEqual([]);
  await openFold(tab, "log");
  await tab.getByLabel("What obs holds").selectOption("covariate");
  await expect(tab.locator(".log-summary")).toContainText("1 covariate");
  await page.reload();
  await expect(box).not.toBeChecked();
  await expect(saved(tab)).toHaveCount(0);
});
