// An ordinary export, dropped on the page: the comparison of its arms, or one question.
import { csv, repeat } from "../../benches/lib/calibration/logs.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";
import { STUDIES } from "../../benches/lib/calibration/studies.mjs";
import { expect, ready, test } from "./support.js";
import { card, file, give, openFold, openTab } from "./workbench.js";

async function drop(page, name) {
  const family = STUDIES.find((study) => study.name.includes(name));
  const tab = await openTab(page, "log");
  await tab.locator("input[type=file]").first().focus();
  await give(tab, file("export.csv", csv(family.draw(seeded(1), family.sizes.at(-1)).rows)));
  return [tab, tab.getByRole("region", { name: "The answer" })];
}

const choose = (tab, name) => card(tab, "Answers").getByRole("button", { name }).click();

test("an A/B export with a row for each visit opens on the comparison of its arms", async ({ page }) => {
  const [tab, answer] = await drop(page, "Assigned once");
  await expect(answer).toContainText(
    '4,000 users, each assigned once to one of 2 arms; the outcome is their total "converted".',
  );
  await expect(answer.locator(".result")).toContainText(/Always b.{0,20}best/);
  await ready(tab);
});

test("a school that was assigned whole is the cluster", async ({ page }) => {
  const [, answer] = await drop(page, "by school");
  await expect(answer).toContainText('in 200 clusters by "school"');
});

test("an event that is carried forward is asked about, and the answer is kept", async ({ page }) => {
  const [tab, answer] = await drop(page, "carried forward");
  await choose(tab, "Count only the last value");
  await expect(answer).toContainText('the outcome is "Y2".');
  await ready(tab);
  await page.reload();
  await expect(answer).toContainText('the outcome is "Y2".');
  await (await openFold(tab, "log")).getByRole("button", { name: "Ask the questions again" }).click();
  await expect(card(tab, "Answers")).toBeVisible();
});

test("a blank outcome is asked about once the reward has been named", async ({ page }) => {
  const [tab, answer] = await drop(page, "no purchase");
  await tab.getByLabel("What revenue holds").selectOption("reward");
  await expect(tab.getByRole("button", { name: "Leave out faulty episodes" })).toHaveCount(0);
  await tab.getByRole("button", { name: "Go to the question" }).click();
  await expect(card(tab, "Answers")).toBeInViewport();
  await choose(tab, "It means 0");
  await expect(answer.locator(".result")).toContainText(/Always b.{0,20}best/);
});

test("short episodes are asked about on the card, if the target turns on them", async ({ page }) => {
  const random = seeded(1);
  const rowsOf = (patient) => {
    const rows = [];
    do {
      const [state, arm] = [random.flip(0.5), random.flip(0.5)];
      rows.push({
        patient,
        step: rows.length,
        state,
        arm,
        outcome: 5 + random.normal(),
        target_prob: +(state !== arm),
      });
    } while (rows.length < 3 && !random.flip(rows.at(-1).target_prob ? 0.05 : 0.5));
    return rows;
  };
  const tab = await openTab(page, "log");
  await give(tab, file("visits.csv", csv(repeat(1500, rowsOf))));
  await choose(tab, "Yes: they ended");
  await expect(tab.locator(".conclusion")).toContainText("better than the logging policy");
});

test("on a phone, focus is on screen after each step", async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const [tab, answer] = await drop(page, "no purchase");
  const press = (scope, name) => scope.getByRole("button", { name }).first().press("Enter");
  const role = tab.getByLabel("What revenue holds");
  const steps = {
    "the file is dropped": () => role.waitFor(),
    "the reward is named": async () => {
      await role.focus();
      await role.selectOption("reward");
      await card(tab, "Answers").waitFor();
    },
    "the question is reached": () => press(tab, "Go to the question"),
    "it is answered": () => press(tab, "It means 0"),
    "one arm is chosen": () => press(answer, /alone$/),
    "the checks are opened": () => press(answer, "See the checks"),
    "the split is opened": () => press(answer, "Split the log"),
    "the questions are asked again": async () => press(await openFold(tab, "log"), "Ask the questions again"),
  };
  // A tall element is on screen if its beginning is.
  const placeOfFocus = () => {
    const { top, left } = document.activeElement.getBoundingClientRect();
    if (document.activeElement === document.body) return "lost";
    return top > -2 && top < innerHeight - 16 && left > -2 && left < innerWidth
      ? "on screen"
      : `at ${left}, ${top}`;
  };
  for (const [name, step] of Object.entries(steps)) {
    await step();
    await expect(tab).not.toHaveAttribute("data-state", "busy");
    await expect.poll(() => page.evaluate(placeOfFocus), { message: `after ${name}` }).toBe("on screen");
  }
});

test("naming one role leaves the other questions open", async ({ page }) => {
  const tab = await openTab(page, "log");
  const { rows } = STUDIES.find(({ asks }) => asks === "confounder").draw(seeded(1), 1000);
  await give(tab, file("export.csv", csv(rows).replace("outcome", "score")));
  await tab.getByLabel("What score holds").selectOption("reward");
  await choose(tab, "Yes: adjust for it");
  await expect(tab.getByLabel("What severity holds")).toHaveValue("covariate");
});

test("a split that the file contradicts is corrected with a button", async ({ page }) => {
  const [tab, answer] = await drop(page, "uneven split");
  const typed = tab.getByLabel("It was always");
  await typed.fill("1/2");
  await choose(tab, "It was 80%, 20%");
  await expect(typed).toHaveValue("a: 0.8; b: 0.2");
  await expect(answer.locator(".result")).toContainText(/Always b.{0,20}best/);
});
