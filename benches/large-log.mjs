// npm run bench -- large-log [ROWS]: time, responsiveness and memory when the workbench is given 5 million rows.
import { appendFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import { tabMegabytes, withSite } from "./lib/browser.mjs";
import { uniforms } from "./lib/data.mjs";
import { count, rough, table } from "./lib/report.mjs";

const STEPS = 50;
const MOST_MEGABYTES = 1000;

/** Episodes with text ids, three observations and two actions, whose target is near the logger. */
function writeLog(path, rows) {
  const uniform = uniforms(20_260_106);
  let text = "episode,step,observation,action,reward,behavior_prob,target_prob\n";
  for (let row = 0; row < rows; row++) {
    const [observation, prompts] = [Math.floor(3 * uniform()), uniform() < 0.6];
    const target = [0.7, 0.6, 0.5][observation];
    const probabilities = prompts ? `0.6,${target}` : `0.4,${(1 - target).toFixed(1)}`;
    const reward = (uniform() + (prompts ? 1 - observation : 0)).toFixed(3);
    text += `user-${Math.floor(row / STEPS)},${row % STEPS},${["low", "mid", "high"][observation]},${prompts ? "prompt" : "wait"},${reward},${probabilities}\n`;
    if (text.length > 2 ** 22 || row === rows - 1) {
      appendFileSync(path, text);
      text = "";
    }
  }
}

/** Runs in the page: notes the longest task that blocked it, and each state of a progress bar. */
function watch() {
  window.probe = { pause: 0, states: new Set() };
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) probe.pause = Math.max(probe.pause, duration);
  }).observe({ type: "longtask" });
  setInterval(() => probe.states.add(document.querySelector("log-workbench progress[value]")?.value), 50);
}

async function measure(browser, url, path) {
  const [page, session] = await Promise.all([browser.newPage(), browser.newBrowserCDPSession()]);
  await page.goto(`${url}workbench.html#log`);
  await page.locator("log-workbench[data-state=ready]").waitFor();
  await page.evaluate(watch);
  const stage = async (name, act, done) => {
    step(name);
    const started = performance.now();
    let megabytes = 0;
    await page.evaluate(() => Object.assign(probe, { pause: 0, states: new Set([undefined]) }));
    await act();
    do {
      await page.waitForTimeout(250);
      megabytes = Math.max(megabytes, await tabMegabytes(session));
      const errors = await page.locator("log-workbench .message.error").allInnerTexts();
      if (errors.length > 0) throw new Failure(errors[0]);
    } while ((await page.locator(done).count()) === 0);
    const { pause, states } = await page.evaluate(() => ({
      pause: probe.pause,
      states: probe.states.size - 1,
    }));
    console.log(`  ${rough((performance.now() - started) / 1000)} s, ${rough(megabytes)} MB`);
    return { name, seconds: (performance.now() - started) / 1000, pause, states, megabytes };
  };
  const press = (name) => () => page.getByRole("button", { name, exact: true }).click();
  const unfold = (name) => page.locator(`[data-fold=${name}] > summary`).click();
  const idle = "log-workbench[data-state=ready]";
  return [
    await stage(
      "Reading the file",
      () => page.locator("log-workbench [type=file]").setInputFiles(path),
      ".log-summary",
    ),
    await stage("The verdict and four estimates", () => {}, ".verdict"),
    await stage(
      "Every estimator, and the window sweep",
      () => unfold("windows").then(press("Run the others")),
      idle,
    ),
    await stage(
      "Fitting a model, and the cover sweep",
      () => unfold("model").then(press("Fit a model")),
      idle,
    ),
  ];
}

await main(async () => {
  const rows = Number(process.argv[2] ?? 5e6);
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
  try {
    const path = join(folder, "large.csv");
    writeLog(path, rows);
    const stages = await withSite("none", (browser, url) => measure(browser, url, path));
    table(
      "large-log",
      [
        `${count(rows)} rows, ${rough(statSync(path).size / 1e6)} MB`,
        "Seconds",
        "States of the progress bar",
        "Longest task on the page, ms",
        "The tab's peak memory, MB",
      ],
      stages.map(({ name, seconds, states, pause, megabytes }) => [
        name,
        rough(seconds),
        states,
        pause ? rough(pause) : "under 50",
        rough(megabytes),
      ]),
    );
    if (stages.some(({ megabytes }) => megabytes >= MOST_MEGABYTES))
      throw new Failure(`The tab took over ${MOST_MEGABYTES} MB.`);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
