// npm run bench -- estimators: how soon the race draws, how long FDVF takes on a large log, and what estimators keep.
import { listen } from "../cli/serve.js";
import init, { evaluate, preset, simulate } from "../dist/package/node.js";
import { figure } from "../dist/wasm/beliefcover.js";
import { launchChromium } from "../scripts/lib/browsers.mjs";
import { main, step } from "../scripts/lib/shell.mjs";
import { buildSite } from "../scripts/lib/site.mjs";
import { timeBest } from "./lib/measure.mjs";
import { count, rough, table } from "./lib/report.mjs";

const LOADS = 5;
const TARGET_SECONDS = 1;

/** From asking for the page, with an empty cache, to the first estimate drawn. The median of a few loads. */
async function secondsToFirstPoints() {
  const { server, url } = await listen(0);
  const browser = await launchChromium();
  const times = [];
  try {
    for (let load = 0; load < LOADS; load++) {
      const page = await browser.newPage();
      await page.goto(`${url}embed.html?figure=estimators`, { waitUntil: "commit" });
      const drawn = () =>
        document.querySelector("belief-cover")?.shadowRoot?.querySelector(".stage .line[d^=M]") &&
        performance.now();
      times.push(await (await page.waitForFunction(drawn)).jsonValue());
      await page.close();
    }
  } finally {
    await browser.close();
    server.close();
  }
  return times.sort((a, b) => a - b)[LOADS >> 1] / 1000;
}

/** All of `evaluate`, with its checks and its interval. */
function secondsOfFdvf(name, window) {
  const { model, behavior, target } = preset({ name });
  const log = simulate(model, { policy: behavior, episodes: 100_000, horizon: 20, seed: 1 });
  const { seconds } = timeBest(() =>
    evaluate(log, { target, discount: 1, estimators: [{ kind: "fdvf", window }] }),
  );
  log.free();
  return seconds;
}

function sumsKept() {
  const methods = {
    WPDIS: "wpdis",
    "FQE, T = 2": "fqe-window",
    "FDVF, T = 2": "fdvf",
    "Double sampling, ε = 0.2": "double-sampling",
    "FQE on histories": "fqe-history",
  };
  const sizes = [1000, 10_000, 100_000];
  const settings = {
    model: "machine",
    sweep: "episodes",
    horizon: 20,
    epsilon: 0.2,
    windowLength: 2,
    features: "tents",
    penalty: 0,
    runs: 1,
    seed: 1,
  };
  const runs = sizes.map((episodes) =>
    figure("estimators", { settings: { ...settings, episodes, methods: Object.values(methods) } }),
  );
  table(
    "estimators-sums",
    ["Sums kept", ...sizes.map((size) => `n = ${count(size)}`)],
    Object.keys(methods).map((label, i) => [
      label,
      ...runs.map((run) => count(run.methods[i].first.moments)),
    ]),
  );
}

await main(async () => {
  await buildSite({ pictures: "if possible" });
  await init();
  step("Timing");
  const times = [
    ["The figure's first points, from loading the page", await secondsToFirstPoints()],
    ["FDVF on 100,000 episodes of 20 steps: `wear`, T = 1", secondsOfFdvf("wear", 1)],
    ["The same on `drift`, T = 4", secondsOfFdvf("drift", 4)],
    ["The same on `drift`, with T chosen from the data", secondsOfFdvf("drift")],
  ];
  table(
    "estimators-time",
    ["Task", "Seconds", `Within ${TARGET_SECONDS}`],
    times.map(([task, seconds]) => [task, rough(seconds), seconds <= TARGET_SECONDS ? "yes" : "no"]),
  );
  sumsKept();
});
