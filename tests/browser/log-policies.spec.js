// Logs with measurements in the workbench: covariates, rules, wide tables, several targets and the report.
import { readFileSync } from "node:fs";
import {
  downloaded,
  expect,
  expectAccessible,
  press,
  ready,
  runStudy,
  sidewaysScroll,
  test,
} from "./support.js";
import { csv, file, fillIn, give, headline, openFold, openTab, saveBeside } from "./workbench.js";

/** A dose pays 3 from the age of 50, and −1 before; rest pays 0. Every age from 30 to 69 gets each, with the same noise. */
const DOSES = csv(
  ["age", "site", "action", "reward", "pscore", "pills_taken"],
  Array.from({ length: 800 }, (_, i) => {
    const [age, isDosed, noise] = [30 + (i % 40), i % 80 < 40, i % 160 < 80 ? 0.5 : -0.5];
    const site = i % 3 ? "<b>north" : "south";
    return [
      age,
      site,
      isDosed ? "dose" : "rest",
      (isDosed ? (age >= 50 ? 3 : -1) : 0) + noise,
      0.5,
      isDosed ? 1 + (i % 7) : 0,
    ];
  }),
);
const DOSE_FROM_50 = { "Rule 1: value": "50", "Rule 1: action": "dose", "Otherwise: action": "rest" };

async function dosesWithRule(page) {
  const tab = await openTab(page, "log");
  await give(tab, file("doses.csv", DOSES));
  await expect(tab.locator(".suggestion strong")).toHaveText("age, site");
  await press(tab, "Use them as covariates");
  await press(tab, "Add a rule");
  await fillIn(tab, DOSE_FROM_50);
  await expect(headline(tab)).toHaveText(/1\.(49|5)/);
  return tab;
}

test("rules on suggested covariates count their rows, and several targets are kept and compared", async ({
  page,
}, info) => {
  const tab = await dosesWithRule(page);
  await expect(tab.locator(".matched")).toHaveText(["400 rows", "400 rows"]);

  await press(tab, "Duplicate the target");
  await press(tab, "Rename the target");
  await page.keyboard.type("<i>Oldest\n");
  await fillIn(tab, { "Rule 1: value": "65" });
  await expect(tab.locator(".matched")).toHaveText(["100 rows", "700 rows"]);
  await expect(tab.locator(".conclusion")).toHaveText('The log shows "Target" to be the best of these.');
  await press(tab, "Remove the target");
  await expect(headline(tab)).toHaveText(/1\.(49|5)/);
  await press(tab, "Undo");
  await page.reload();
  await expect(tab.getByLabel("Rule 1: value")).toHaveValue("65");
  await expect(tab.locator(".contrasts tbody")).toContainText(/1\.1[23]/);

  await openFold(tab, "log");
  await saveBeside(tab, "Download", info);
  const shown = String(await downloaded(tab, "the comparison: CSV"));
  const { contrasts } = runStudy(await saveBeside(tab, "Download the comparison: Study", info));
  for (const number of [contrasts[0].value.value, ...contrasts[0].interval])
    expect(shown).toContain(`,${number},`);
  const report = String(await downloaded(tab, "the comparison: Report"));
  expect(report).toContain("&lt;i&gt;Oldest");
  expect(report).not.toContain("<i>Oldest");
  await expect(tab.locator("b, i")).toHaveCount(0);

  await fillIn(tab, { "What pills_taken holds": "covariate" });
  await press(tab, "Don’t use pills_taken");
  await expect(tab.getByLabel("What pills_taken holds")).toHaveValue("");
});

test("the held-out part and the training part make up the log, and the study judges the same part", async ({
  page,
}, info) => {
  const tab = await dosesWithRule(page);
  await saveBeside(tab, "Download", info);
  await press(tab, "Split the log");
  await tab.getByLabel("Share held out").selectOption("30%");
  await tab.getByLabel("Judge on the held-out part only").check();
  await expect(tab.locator(".answer-card header")).toContainText("the held-out part: 240 episodes");
  const [header, ...training] = String(await downloaded(tab, "the training part: CSV"))
    .trim()
    .split("\n");
  expect([header.split(","), training.length]).toEqual([expect.arrayContaining(["age", "site"]), 560]);

  const shown = String(await downloaded(tab, "the estimates: CSV"));
  const study = runStudy(await saveBeside(tab, "Download the estimates: Study", info));
  expect(study.rules.rows[0] + study.rules.otherwise).toBe(240);
  expect(shown).toContain(`,${study.estimates[study.headline.index].value.value},`);
  expect(String(await downloaded(tab, "the estimates: Report"))).toMatch(/240 episodes.*heldOut/s);
});

test("a wide table is read by its stages, with a percentage fall as its reward, and its regimes are compared", async ({
  page,
}) => {
  // Weight falls by 10% under diet and then gym, and by 2% otherwise, give or take 1%.
  const rows = Array.from({ length: 800 }, (_, i) => {
    const [start, first, second] = [80 + (i % 25), i % 2 ? "diet" : "gym", i % 4 < 2 ? "diet" : "gym"];
    const fall = (first === "diet" && second === "gym" ? 10 : 2) + (i % 8 < 4 ? 1 : -1);
    return [start, first, second, (start * (100 - fall)) / 100];
  });
  const tab = await openTab(page, "log");
  await give(tab, file("weights.csv", csv(["start", "A1", "A2", "end"], rows)));
  await expect(tab.locator(".prompt")).toContainText("Give a stage its reward");
  await fillIn(tab, { "Stage 2: reward": "percentFall", "Stage 2: reward from": "start" });
  await page.reload();
  await expect(tab).toContainText("Choose the two columns");
  await fillIn(tab, { "Stage 2: reward to": "end", "It was always": "1/2" });

  // The arrow keys take no column for a stage until Enter is pressed.
  await expect(tab.locator(".answer-card .prompt")).toBeVisible();
  await ready(tab);
  const adder = tab.getByLabel("Stage 2: add a covariate");
  for (const key of ["ArrowDown", "ArrowDown", "Escape"]) await adder.press(key);
  await expect(tab.locator(".staged")).toHaveText(["stage 1: action", "stage 2: action"]);
  for (const key of ["ArrowDown", "Enter"]) await adder.press(key);
  await expect(tab.locator(".staged").first()).toHaveText("stage 2: covariate");

  await press(tab.locator(".answer-card"), "Compare every sequence of actions");
  await expect(tab.locator(".conclusion")).toHaveText(
    'The log shows "diet then gym" to be the best of these.',
  );
  await expect(tab.locator(".target-name")).toHaveCount(4);
  await press(tab, "diet then gym");
  await press(tab, "diet then gym alone");
  await expect(headline(tab)).toHaveText(/^≈\s(10|9\.99)/);
  await expectAccessible(page);
});

test("a Parquet file gives the answer of its CSV, with the user's own bins and a tilted target", async ({
  page,
  context,
}) => {
  const scripts = new Set();
  context.on("request", (request) => /\.js(\?|$)/.test(request.url()) && scripts.add(request.url()));
  const hasDecoder = async () => {
    const texts = await Promise.all([...scripts].map(async (url) => (await context.request.get(url)).text()));
    return texts.some((text) => text.includes("RLE_DICTIONARY"));
  };
  const tab = await openTab(page, "log");
  const answers = [];
  for (const name of ["visits.csv", "pandas.parquet"]) {
    await give(tab, file(name, readFileSync(`tests/samples/parquet/${name}`)));
    await expect(tab.locator(".file-name")).toHaveText(name);
    await tab.getByLabel("Give it as").selectOption("tilted");
    await tab.getByLabel("Multiply the odds").first().fill("2");
    await ready(tab);
    answers.push(String(await downloaded(tab, "the estimates: CSV")));
    expect(await hasDecoder()).toBe(name.endsWith(".parquet"));
  }
  expect(answers[1]).toBe(answers[0]);

  await give(tab, file("doses.csv", DOSES));
  await fillIn(tab, { "What age holds": "binned", "Or edges of age": "50" });
  await page.keyboard.press("Enter");
  await expect(tab.locator(".matched")).toHaveText(["400", "400"]);
});

test.describe("on a phone, in the dark", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" });

  test("the sample trial leads with its true best rule, and shows the beliefs behind one", async ({
    page,
  }) => {
    const tab = await openTab(page, "log");
    await press(tab, "A trial with measurements");
    await expect(tab.locator(".conclusion")).toContainText('"Visit if in pain"');
    await expect(tab.locator(".conclusion")).not.toContainText("Never visit");
    await expect(tab.locator(".conclusion")).toBeInViewport();
    await expect(tab.locator(".standings")).toContainText(/Visit if in pain.*true value 62\.45/s);

    await press(tab, "Always visit alone");
    await expect(tab.locator(".ladder svg")).toContainText(
      /regression: beliefs.*weights: all steps.*▸ their blend/s,
    );
    // A visit costs 1.2 in its own week.
    await expect(tab.locator(".immediate")).toContainText(
      /“wait”, against “visit”, is\s+≈\s1\.[12]|“visit”, against “wait”, is\s+≈\s−1\.[12]/,
    );
    for (const name of ["targets", "overlap", "states"]) await openFold(tab, name);
    await expect(tab.locator(".states tbody")).toContainText(/pain.*sleep/s);
    await expect(tab.locator(".planes .ball").first()).toBeVisible();
    await expect(tab).not.toContainText(/NaN|undefined/);
    expect(await sidewaysScroll(page)).toBe(0);
    await expectAccessible(page);
  });
});
