// Three public trials, from their files to their known answers, with nothing but the page.
import { join } from "node:path";
import { CORPUS, expect, NO_CORPUS, press, ready, test } from "./support.js";
import { fillIn, give, openFold, openTab } from "./workbench.js";

test.skip(!CORPUS, NO_CORPUS);

async function openLog(page, name) {
  const tab = await openTab(page, "log");
  await give(tab, join(CORPUS, "../logs", name));
  return tab;
}

/** Compares the four regimes by weighted IS, which gives each one's plain mean. */
async function expectRegimes(tab, means) {
  await press(tab.locator(".answer-card"), "Compare every sequence of actions");
  const targets = await openFold(tab, "targets");
  await targets.getByText("More", { exact: true }).click();
  await targets.getByLabel("Estimator of the comparison").selectOption("wis");
  for (const mean of means) await expect(tab.locator(".standings")).toContainText(mean);
  await expect(tab.locator(".contrasts tbody tr")).toHaveCount(6);
}

test("CTN-0030's four regimes have their means and contrasts", async ({ page }) => {
  const tab = await openLog(page, "ctn30.csv");
  await ready(tab);
  await fillIn(tab, { "It was always": "1/2" });
  await expectRegimes(tab, ["9.45", "8.5", "10.1", "10.6"]);
});

test("so have those of the wide table of BMI", async ({ page }) => {
  const tab = await openLog(page, "bmi_wide.csv");
  await fillIn(tab, {
    "Stage 2: reward": "percentFall",
    "Stage 2: reward from": "baselineBMI",
    "Stage 2: reward to": "month12BMI",
    "It was always": "1/2",
  });
  await expectRegimes(tab, ["7.92", "8.06", "3.52", "6.2"]);
});

test("HeartSteps' immediate effect is within 0.02 of the published 0.157", async ({ page }) => {
  const tab = await openLog(page, "heartsteps_mimic.csv");
  await fillIn(tab, {
    "What logstep_30min holds": "reward",
    "What userid holds": "episode",
    "What decision_point holds": "step",
    "What logstep_pre30min holds": "covariate",
    "Always: action": "1",
  });
  await expect(tab.locator(".immediate")).toContainText(/“1”, against “0”, is\s+≈\s0\.1[456]/);
});
