// npm run bench -- models: time and memory from a dropped public model to its covering curves and Table 1.
import { join } from "node:path";
import { Failure, main } from "../scripts/lib/shell.mjs";
import { tabMegabytes, withSite } from "./lib/browser.mjs";
import { rough, table } from "./lib/report.mjs";

const MOST_MEGABYTES = 500;
const MODELS = [
  { name: "Hallway, 60 states", file: "gym-pomdps/hallway.pomdp", mostSeconds: 5 },
  { name: "TagAvoid, 870 states", file: "sarsop/TagAvoid.pomdp", mostSeconds: 5 },
  { name: "RockSample(7, 8), 12,800 states", file: "sarsop/RockSample_7_8.pomdpx", mostSeconds: Infinity },
];

async function measure(browser, url, path) {
  const [page, session] = await Promise.all([browser.newPage(), browser.newBrowserCDPSession()]);
  await page.goto(`${url}workbench.html`);
  await page.locator("model-workbench[data-state=ready]").waitFor();
  const started = performance.now();
  let megabytes = 0;
  await page.locator("model-workbench [type=file]").setInputFiles(path);
  do {
    await page.waitForTimeout(100);
    megabytes = Math.max(megabytes, await tabMegabytes(session));
    const errors = await page.locator(".message.error:visible").allInnerTexts();
    if (errors.length > 0) throw new Failure(errors[0]);
  } while ((await page.locator("belief-cover[data-state=ready]").count()) < 2);
  const seconds = (performance.now() - started) / 1000;
  await page.close();
  return { seconds, megabytes };
}

await main(async () => {
  const data = process.env.BELIEFCOVER_DATA;
  if (!data) throw new Failure("Set BELIEFCOVER_DATA to the folder that holds the corpus of public models.");
  await withSite("none", async (browser, url) => {
    const results = [];
    for (const model of MODELS)
      results.push({ ...model, ...(await measure(browser, url, join(data, "corpus", model.file))) });
    table(
      "models",
      ["Model", "Seconds", "The tab's peak memory, MB"],
      results.map(({ name, seconds, megabytes }) => [name, rough(seconds), rough(megabytes)]),
    );
    const missed = results.find(
      (each) => each.seconds >= each.mostSeconds || each.megabytes >= MOST_MEGABYTES,
    );
    if (missed) throw new Failure(`${missed.name} took too long, or over ${MOST_MEGABYTES} MB.`);
  });
});
