// What the workbench's tests share.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { downloadBy, expect, ready } from "./support.js";

export const sampleText = (name) => readFileSync(at(`tests/samples/${name}`), "utf8");
export const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
export const sample = (name) => file(name, sampleText(name));

/** Opens the workbench on its "model" or "log" tab, and gives that tab. */
export async function openTab(page, kind) {
  await page.goto(`workbench.html#${kind}`);
  const tab = page.locator(`${kind}-workbench`);
  await expect(tab).toHaveAttribute("data-state", /./);
  return tab;
}

export const give = (tab, ...files) => tab.locator("input[type=file]").first().setInputFiles(files);
export const card = (scope, name) => scope.getByRole("group", { name, exact: true });
export const policyOf = (scope, role = "Target") => card(scope, role).getByLabel("Policy");
export const saved = (tab) => tab.locator(".piece");
export const switchTo = (tab, name) =>
  tab.locator(".pieces").getByRole("button", { name, exact: true }).click();
export const headline = (tab) => tab.locator(".headline .big").first();

/** Opens one of the log tab's folds, by its `data-fold`, and gives it. */
export async function openFold(tab, name) {
  const fold = tab.locator(`[data-fold=${name}]`);
  if (!(await fold.evaluate(({ open }) => open))) await fold.locator("> summary").click();
  return fold;
}

/** Saves a download under its own name, beside the test's others, as a study and its log must be. Gives its path. */
export async function saveBeside(tab, button, info) {
  const download = await downloadBy(tab, button);
  const path = info.outputPath(download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

/** Chooses from the menus, and types into the fields, that have these labels. */
export async function fillIn(tab, fields) {
  for (const [label, value] of Object.entries(fields)) {
    const field = tab.getByLabel(label, { exact: true });
    if (await field.evaluate(({ localName }) => localName === "select")) await field.selectOption(value);
    else await field.fill(value);
  }
}

/** Waits for the model tab and for its figures. */
export async function settled(page) {
  await expect(page.getByRole("tabpanel")).toBeVisible();
  await ready(page.locator("model-workbench"));
  for (const figure of await page.locator("belief-cover").all()) await ready(figure);
}

/** One-step episodes: calling pays 2 or 3 in the day and nothing at night, and waiting always pays 1. */
export const CALLS = Array.from({ length: 400 }, (_, i) => {
  const [when, action] = [i % 2 ? "day" : "night", i % 4 < 2 ? "call" : "wait"];
  return [when, action, action === "wait" ? 1 : when === "day" ? 2 + (i % 8 > 3) : 0];
});
export const csv = (header, rows, separator = ",") =>
  [header, ...rows].map((row) => row.join(separator)).join("\r\n");
export const WITH_PROBABILITIES = csv(
  ["obs", "action", "reward", "pscore"],
  CALLS.map((row) => [...row, 0.5]),
);

/** Worth 1.75 on CALLS. */
export const CALL_BY_DAY = {
  "call after day": "1",
  "wait after day": "",
  "call after night": "0%",
  "wait after night": "1/1",
};

export async function typeTarget(tab, cells) {
  for (const [label, text] of Object.entries(cells))
    await tab.getByLabel(`Chance of ${label}`, { exact: true }).fill(text);
}

/** Every record in one of the browser's databases, with Maps as objects and Blobs as text. */
export const storedRecords = (page, name = "beliefcover-work") =>
  page.evaluate(async (name) => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open(name));
    const [store] = database.objectStoreNames;
    const records = await done(database.transaction(store).objectStore(store).getAll());
    database.close();
    const plain = async (value) => {
      if (value instanceof Blob) return value.text();
      if (Array.isArray(value)) return Promise.all(value.map(plain));
      if (typeof value !== "object" || value === null) return value;
      return Object.fromEntries(await plain(value instanceof Map ? [...value] : Object.entries(value)));
    };
    return plain(records);
  }, name);

/** Stores records as an earlier release did, from a page of the same origin. `{ $blob }` and `{ $map }` stand for those types. */
export async function putRecords(
  page,
  records,
  [name, store, keyPath] = ["beliefcover-work", "records", "key"],
) {
  await page.goto("embed.html");
  await page.evaluate(
    async ([json, name, store, keyPath]) => {
      const revive = (_, value) =>
        value?.$blob ? new Blob([value.$blob]) : value?.$map ? new Map(value.$map) : value;
      const request = indexedDB.open(name, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(store, { keyPath });
      await new Promise((resolve) => request.addEventListener("success", resolve));
      const transaction = request.result.transaction(store, "readwrite");
      for (const record of JSON.parse(json, revive)) transaction.objectStore(store).put(record);
      await new Promise((resolve) => transaction.addEventListener("complete", resolve));
    },
    [JSON.stringify(records), name, store, keyPath],
  );
}
