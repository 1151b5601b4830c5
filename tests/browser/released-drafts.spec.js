// The drafts that the first release stored open whole. The records here are in its exact form.
import { expect, press, ready, test } from "./support.js";
import {
  CALLS,
  card,
  csv,
  headline,
  openTab,
  policyOf,
  putRecords,
  sampleText,
  saved,
  storedRecords,
  switchTo,
  WITH_PROBABILITIES,
} from "./workbench.js";

const KILN = sampleText("kiln.pomdp");
const [blob, map] = [(text) => ({ $blob: text }), (object) => ({ $map: Object.entries(object) })];
const draft = (name, tab, time, value, version = 1) => ({ name, tab, version, time, value });
const source = (name, content, stamp, preset) => ({ name, content, stamp, preset });
const policyFile = (kind, name) => ({ kind, name, blob: blob(sampleText(name)) });

const MODEL = {
  earlier: [],
  editing: false,
  policies: [],
  target: { policy: "QMDP", softening: "softmax", sharpness: 1, epsilon: 0.1 },
  behavior: { policy: "Uniform", softening: "epsilon", sharpness: 1, epsilon: 0.3 },
  effort: "quick",
  view: "tables",
  figures: {},
  action: "",
  episode: { role: "target", seed: 1, step: 1 },
  log: { episodes: 1000, horizon: 20, seed: 1 },
};
const INPUTS = {
  options: {},
  moreActions: [],
  discount: "1",
  horizon: "",
  constant: "",
  estimateBehavior: false,
  seed: 1,
  states: "",
};
const TABLE = {
  actions: ["call", "wait"],
  rows: [
    { window: ["day"], cells: map({ call: "1", wait: "" }) },
    { window: ["night"], cells: map({ call: "0%", wait: "1/1" }) },
  ],
};

/** This browser tab is the release's tab "own". */
async function store(page, drafts) {
  await putRecords(page, drafts, ["beliefcover", "drafts", ["name", "tab"]]);
  await page.evaluate(() => sessionStorage.setItem("beliefcoverTab", "own"));
}

test("every tab's models open, with their texts, policies, bounds and settings", async ({ page }) => {
  const faulty = KILN.replace("T: stoke", "T: Stoke");
  const stages = [{ lower: 7.5, upper: 8.5, converged: false, beliefs: 3, work: 156250 }];
  const solution = JSON.stringify({ kind: "alphaVectors", vectors: [{ action: "stoke", values: [7, 8] }] });
  const own = {
    ...MODEL,
    source: source("kiln.pomdp", faulty, "typed"),
    good: source("kiln.pomdp", KILN, "good"),
    earlier: [source("pond.pomdpx", blob(sampleText("pond.pomdpx")), "pond")],
    editing: true,
    policies: [
      { name: "pond.policy", files: [policyFile("sarsop", "pond.policy")], owner: "pond.pomdpx" },
      {
        name: "kiln.alpha + kiln.pg",
        files: [policyFile("alpha", "kiln.alpha"), policyFile("graph", "kiln.pg")],
        owner: "kiln.pomdp",
      },
      {
        name: "Point-based",
        owner: "kiln.pomdp",
        files: [{ kind: "jsonPolicy", name: "Point-based", blob: blob(solution) }],
        solved: { stamp: "good", stages },
      },
    ],
    target: { ...MODEL.target, policy: "kiln.alpha + kiln.pg", softening: "none" },
    behavior: { ...MODEL.behavior, policy: "Point-based", epsilon: 0.45 },
    view: "beliefs",
    figures: { histories: { horizon: 3 } },
    log: { episodes: 500, horizon: 7, seed: 4 },
  };
  // The gallery's RockSample has changed since. A draft holds the model's text, and that is what must open.
  const rocks = source("rockSample-4-4.pomdp", KILN, "rocks", { size: 4, rocks: 4, name: "rockSample" });
  const other = { ...MODEL, source: rocks, good: rocks };
  await store(page, [
    draft("model", "own", 1000, own),
    draft("model", "other", 2000, other),
    draft("model", "copy", 3000, other),
  ]);

  const tab = await openTab(page, "model");
  await expect(tab.getByLabel("The model’s text")).toHaveValue(faulty);
  await expect(card(tab, "Target")).toContainText(/Its value is 8 exact.* over 7 steps/);
  await expect(policyOf(tab, "Behaviour")).toHaveValue("Point-based");
  await expect(card(tab, "Behaviour")).toContainText("0.45");
  await expect(tab.locator(".solution")).toContainText(/at least\s+7\.5 and at most 8\.5/);
  await expect.poll(() => tab.locator("belief-cover").evaluate(({ settings }) => settings?.horizon)).toBe(3);

  await switchTo(tab, "pond.pomdpx");
  await expect(policyOf(tab).locator("option")).toHaveText(["Uniform", "QMDP", "pond.policy"]);
  await switchTo(tab, "rockSample-4-4.pomdp");
  await expect(tab.locator(".model-facts")).toContainText("2 states");
  await press(tab, "RockSample");
  await expect(tab.locator(".model-facts")).toContainText("257 states");

  await page.reload();
  await expect(saved(tab)).toHaveCount(4);
  expect(await storedRecords(page, "beliefcover")).toEqual([]);
});

test("every tab's log opens, with its roles, its target and the numbers that it gave", async ({ page }) => {
  const columns = {
    observation: ["wann"],
    action: "action",
    reward: "Gewinn",
    episode: null,
    behaviorProbability: 0.5,
  };
  const byNight = CALLS.map((row) => [...row, 0.5, Number((row[0] === "night") === (row[1] === "call"))]);
  await store(page, [
    draft("log-file", "own", 1000, {
      name: "anrufe.csv",
      blob: blob(csv(["wann", "action", "Gewinn"], CALLS, ";")),
    }),
    draft("log-inputs", "own", 1001, {
      ...INPUTS,
      options: { columns },
      form: "table",
      table: TABLE,
      constant: "1/2",
      discount: "0,9",
      seed: 5,
    }),
    // This table was typed for an earlier file.
    draft("log-file", "other", 2000, {
      name: "next.csv",
      blob: blob(csv(["obs", "action", "reward", "pscore", "target_prob"], byNight)),
    }),
    draft("log-inputs", "other", 2001, { ...INPUTS, table: TABLE }),
  ]);
  const tab = await openTab(page, "log");
  await expect(tab.getByLabel("What Gewinn holds")).toHaveValue("reward");
  await expect(tab.getByLabel("It was always")).toHaveValue("1/2");
  await expect(tab.getByLabel("Discount")).toHaveValue("0,9");
  await expect(tab.getByLabel("Chance of wait after night")).toHaveValue("1/1");
  await expect(headline(tab)).toHaveText(/1\.75/);
  await expect(tab.locator(".verdict")).toHaveAttribute("data-level", "supported");

  await switchTo(tab, "next.csv");
  await expect(headline(tab)).toHaveText(/0\.5\b/);
  await press(tab, "Table typed earlier");
  await expect(headline(tab)).toHaveText(/1\.75/);
});

test("work of a later release is named, and left as it is", async ({ page }) => {
  const later = draft("log-inputs", "own", 1001, { anything: "else" }, 2);
  const file = { name: "calls.csv", blob: WITH_PROBABILITIES };
  await store(page, [draft("log-file", "own", 1000, { ...file, blob: blob(file.blob) }), later]);
  const tab = await openTab(page, "log");
  await expect(page.locator("#shell-message")).toContainText("has format 2, from a later release");

  await press(tab, "Short episodes");
  await expect(saved(tab)).toHaveCount(1);
  await ready(tab);
  const fields = Object.entries({ version: 2, kind: "log", name: "From the future" });
  await putRecords(
    page,
    fields.map(([field, value]) => ({ key: ["future", field], value })),
  );
  await openTab(page, "log");
  await expect(page.locator("#shell-message")).toContainText(
    "“From the future” was saved by a later release",
  );
  await expect(saved(tab)).toHaveCount(1);
  expect(await storedRecords(page, "beliefcover")).toEqual([draft("log-file", "own", 1000, file), later]);
  expect((await storedRecords(page)).filter(({ key }) => key[0] === "future")).toHaveLength(3);
});
