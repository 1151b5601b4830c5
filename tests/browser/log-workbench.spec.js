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
import {
  CALL_BY_DAY,
  CALLS,
  csv,
  headline,
  openFold,
  saveBeside,
  typeTarget,
  WITH_PROBABILITIES,
} from "./workbench.js";

const CASES = "tests/cases/logs";

async function openBench(page) {
  await page.goto("workbench.html#log");
  await ready(page.locator("log-workbench"));
  return page.locator("log-workbench");
}

const give = (bench, text, name = "calls.csv") =>
  bench.locator("[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });

test("a typed table gets its value, a slip is named, and a reload loses nothing", async ({ page }) => {
  const bench = await openBench(page);
  await give(bench, WITH_PROBABILITIES);
  await expect(bench).toContainText("still the logging policy itself");
  await typeTarget(bench, CALL_BY_DAY);
  await expect(headline(bench)).toHaveText(/1\.75/);
  await expect(bench.locator(".verdict")).toHaveAttribute("data-level", "supported");
  await expect(bench.locator(".conclusion")).toHaveText("The target is better than the logging policy.");

  await typeTarget(bench, { "wait after day": "0,5" });
  await page.reload();
  await expect(bench.getByLabel("Chance of wait after day")).toHaveValue("0,5");
  await expect(bench.locator(".message.error")).toContainText("row for “day”, the probabilities sum to 1.5");
  await expect(bench.locator(".verdict")).toHaveCount(0);
  await press(bench, "Rescale");
  await expect(bench.locator("[data-fold=targets] > summary")).toBeFocused();
  await expect(headline(bench)).toHaveText(/1\.5\b/);

  await give(bench, Buffer.from([137, 80, 78, 71, 0, 0, 0, 13, 0, 1, 2]), "photo.png");
  await expect(bench.locator(".message.error")).toContainText("photo.png can’t be read as a log");
  await expect(headline(bench)).toHaveText(/1\.5\b/);

  await press(bench, "Delete");
  await page.reload();
  await expect(bench.locator(".drop-zone")).toContainText("nothing leaves it");
});

test("a new tab takes its log and its settings from one earlier tab", async ({ page, context }) => {
  const first = await openBench(page);
  await give(first, WITH_PROBABILITIES);
  await expect(first.locator(".verdict")).toBeVisible();
  const second = await openBench(await context.newPage());
  await second.locator("[type=file]").setInputFiles(`${CASES}/unequal_lengths.csv`);
  await expect(second.locator(".verdict")).toBeVisible();
  await expect(second.locator(".file-name")).toHaveText("unequal_lengths.csv");
  await typeTarget(first, CALL_BY_DAY);
  await expect(headline(first)).toHaveText(/1\.75/);

  const third = await openBench(await context.newPage());
  await expect(third.locator(".file-name")).toHaveText("calls.csv");
  await expect(headline(third)).toHaveText(/1\.75/);
});

test("columns with unknown names can be given their roles, and missing probabilities supplied", async ({
  page,
}) => {
  const bench = await openBench(page);
  const rows = CALLS.map(([when, action, gain]) => [
    when,
    action,
    `${gain},0`,
    ...(when === "day" ? [1, 0] : [0, 1]),
  ]);
  await give(
    bench,
    `Anrufe im März\n\n${csv(["wann", "action", "Gewinn", "pi_call", "pi_wait"], rows, ";")}`,
  );
  await expect(bench.locator(".prompt")).toContainText("say which column holds the reward");
  await bench.getByLabel("What Gewinn holds").selectOption("reward");
  await bench.getByLabel("What wann holds").selectOption("observation");
  await expect(bench.getByLabel("Chance of call")).toHaveValue("pi_call");
  await expect(bench.locator(".log-summary")).toContainText("2 observations");
  await expect(bench.locator(".verdict")).toHaveAttribute("data-level", "weak");
  await expect(headline(bench)).toHaveText(/1\.75/);
  await expect(bench.locator(".answer-card")).toContainText("probabilities are estimated from");

  await bench.getByLabel("It was always").fill("1/2");
  await page.keyboard.press("Enter");
  await expect(bench.locator(".verdict")).toHaveAttribute("data-level", "supported");
});

test("a faulty row is named, and its episode can be left out", async ({ page }) => {
  const bench = await openBench(page);
  await bench.locator("[type=file]").setInputFiles(`${CASES}/zero_propensity.csv`);
  await expect(bench.locator(".message.error")).toContainText(/Line 5.*behaviour_prob.*episode 1 at step 1/);
  await press(bench, "Leave out faulty episodes");
  await expect(bench).toContainText("left out 1 of the 3 episodes");
  await expect(bench.locator(".verdict")).toHaveAttribute("data-level", "unsupported");
  await expect(bench).toContainText("The log can't tell what the target is worth");

  await bench.locator("[type=file]").setInputFiles(`${CASES}/long_episodes.csv`);
  await expect(bench.locator(".standings")).toContainText("399");
  await ready(bench);
  await expect(bench).not.toContainText(/NaN|undefined|Infinity/);
});

test("a long log is answered by beliefs unasked, and its studies repeat the results", async ({
  page,
}, info) => {
  const bench = await openBench(page);
  await press(bench, "Long episodes");
  await expect(bench.locator(".log-verdict")).toHaveAttribute("data-level", "unsupported");
  await expect(bench.locator(".verdict")).toContainText("rests on an assumption");
  await expect(headline(bench)).toHaveText(/1[23]\.\d/);
  await expect(bench.locator(".answer-card")).toContainText("true value is 12.46");

  // Six steps are enough for the rest, and far quicker.
  await bench.getByLabel("Horizon").fill("6");
  await openFold(bench, "model");
  await bench.getByLabel("States of the POMDP").fill("2");
  await press(bench, "Fit a model");
  await expect(bench.locator(".fitted")).toBeVisible();
  await ready(bench);
  await expect(bench.locator(".standings")).toContainText(/FQE, cover ε = [\d.]+, fitted beliefs/);

  await openFold(bench, "log");
  await saveBeside(bench, "Download", info);
  const shown = String(await downloaded(bench, "the cover sweep: CSV"));
  const { estimates } = runStudy(await saveBeside(bench, "Download the cover sweep: Study", info));
  expect(estimates).toHaveLength(8);
  for (const { value, noise } of estimates)
    for (const number of [value.value, ...(noise ?? [])]) expect(shown).toContain(`,${number},`);
  expect(shown).not.toMatch(/headline/i);
  expect(JSON.parse(await downloaded(bench, "the model: JSON")).states).toHaveLength(2);

  await bench.getByRole("button", { name: /Set the horizon to/ }).press("Enter");
  await expect(bench.locator(".verdict")).toHaveAttribute("data-level", "supported");
  await openFold(bench, "windows");
  expect(String(await downloaded(bench, "the window sweep: CSV"))).not.toMatch(/headline/i);
  await expectAccessible(page);
});

test("a rule on a longer window changes the value as it should", async ({ page }) => {
  // Every pair of actions is logged alike, and the second pays 1 if it differs from the first.
  const rows = Array.from({ length: 400 }, (_, i) => [
    [i, "start", i % 2 ? "a" : "b", i % 5, 0.5],
    [i, "next", i % 4 < 2 ? "a" : "b", Number((i % 2 === 1) !== i % 4 < 2), 0.5],
  ]);
  const bench = await openBench(page);
  await give(bench, csv(["episode", "obs", "action", "reward", "pscore"], rows.flat()));
  await typeTarget(bench, { "a after next": "1", "b after next": "0" });
  await expect(headline(bench)).toHaveText(/2\.5\b/);
  await press(bench, "Look further back from next");
  await bench.getByLabel("Row 2: observation 1").fill("strat");
  await expect(bench.locator(".message.error")).toContainText("the log has no observation “strat”");
  await bench.getByLabel("Row 2: observation 1").fill("start");
  await typeTarget(bench, { "a after start, a, next": "0", "b after start, a, next": "1" });
  await expect(headline(bench)).toHaveText(/^≈\s3$/);
});

test("a cost, a probability of treatment and a cluster can be given their roles", async ({ page }) => {
  // Calling has probability 1/4, and costs 2 where waiting costs 1. Each person is seen twice.
  const rows = Array.from({ length: 800 }, (_, i) => [
    i >> 1,
    i % 4 ? "wait" : "call",
    (i % 4 ? 1 : 2) + (i % 8 > 3 ? 0.5 : -0.5),
    0.25,
  ]);
  const bench = await openBench(page);
  await give(bench, csv(["wer", "action", "Kosten", "Anteil"], rows));
  for (const [column, role] of Object.entries({
    Kosten: "cost",
    wer: "cluster",
    Anteil: "treatmentProbability",
  }))
    await bench.getByLabel(`What ${column} holds`).selectOption(role);
  await bench.getByLabel("Anteil is the probability of").selectOption("call");
  await expect(bench.locator(".conclusion")).toContainText(/Always wait.*best/);
  await press(bench, "Always call alone");
  await expect(headline(bench)).toHaveText(/^≈\s−2$/);
  await expect(bench.locator(".conclusion")).toContainText("worse than the logging policy");
  const study = JSON.parse(await downloaded(bench, "the estimates: Study"));
  expect(study.log.columns).toMatchObject({ cost: "Kosten", cluster: "wer" });
});

test("a table lists every observation, counts the rows that each matched, and gains no default unasked", async ({
  page,
}) => {
  const rows = Array.from({ length: 1000 }, (_, i) => [`o${i % 100}`, i % 200 < 100 ? "a" : "b", i % 3, 0.5]);
  const bench = await openBench(page);
  await give(bench, csv(["obs", "action", "reward", "pscore"], rows));
  await expect(bench.locator(".pager")).toContainText("Rows 1 to 40 of 100");
  await bench.getByLabel("Find").fill("o99");
  await expect(bench.locator(".matched")).toHaveText(["10"]);
  await expect(bench.locator(".conclusion")).toHaveText("The target is the logging policy.");

  await press(bench, "Remove o99");
  await expect(bench.locator(".message.error")).toContainText("no row for 1 observation");
  await expect(bench.locator(".verdict")).toHaveCount(0);
  await press(bench, "Add a row for anything else");
  await expect(bench.getByRole("row", { name: "anything else" }).locator(".matched")).toHaveText("10");
});

test.describe("on a phone, in the dark", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" });

  test("hostile names stay text, and the page fits and passes axe", async ({ page }) => {
    const bench = await openBench(page);
    await expectAccessible(page);
    const [markup, formula] = [`<img src=x onerror=alert(1)>${"w".repeat(80)}`, "=1+1"];
    const rows = CALLS.map(([when, action, reward], i) => [
      `<b>${(i + 1) >> 1}`,
      when === "day" ? markup : "__proto__",
      action === "call" ? formula : "constructor",
      reward,
      0.5,
      "x",
    ]);
    await give(bench, csv(["id", "obs", "action", "reward", "pscore", markup], rows), "<i>.csv");
    await expect(bench).toContainText("<img src=x onerror=alert(1)>");
    await ready(bench);
    await expect(bench.locator("img, b, i")).toHaveCount(0);
    expect(String(await downloaded(bench, "the estimates: CSV"))).not.toMatch(/(^|,)"?=/m);
    await expect(bench.locator(".scroll-hint").first()).toBeVisible();
    expect(await sidewaysScroll(page)).toBe(0);
    await expectAccessible(page);
  });
});
