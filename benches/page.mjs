// npm run bench:page [-- FIGURE...]: how the built site responds in Chromium. Run `npm run build` first.
import { listen } from "../cli/serve.js";
import { ensureChromium, launchChromium } from "../scripts/lib/browsers.mjs";
import { figureNames } from "../scripts/lib/project.mjs";
import { main, step } from "../scripts/lib/shell.mjs";

const LOADS = 3;
const MOVES = 40;
/** A figure that samples gets fewer moves. */
const MOVING_MS = 15_000;
const SWEEP = "estimators";

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

/** Runs in the page before its scripts: times results, long tasks and the workers' memory. @param {number} [workers] */
function instrument(workers) {
  const probe = { longestTask: 0, memory: new Map() };
  window.probe = probe;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) probe.longestTask = Math.max(probe.longestTask, duration);
  }).observe({ type: "longtask" });

  const figure = () => document.querySelector("belief-cover");
  const finished = () => ["ready", "error"].includes(figure()?.dataset.state);
  /** Resolves once the frame that holds the result has been laid out and painted. */
  probe.drawn = async () => {
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => finished() && resolve(observer.disconnect()));
      if (finished()) resolve();
      else observer.observe(document, { subtree: true, attributeFilter: ["data-state"] });
    });
    if (figure().dataset.state === "error")
      throw new Error(figure().shadowRoot.querySelector(".message").textContent);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now();
  };
  probe.loaded = probe.drawn();
  probe.sliders = () => [...figure().shadowRoot.querySelectorAll("input[type=range]")];
  probe.move = (slider, place) => {
    slider.value = place;
    slider.dispatchEvent(new Event("input"));
  };

  if (workers) Object.defineProperty(navigator, "hardwareConcurrency", { value: workers });
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener(
        "message",
        ({ data }) => data.memoryBytes && probe.memory.set(this, data.memoryBytes),
      );
    }
    terminate() {
      probe.memory.delete(this);
      super.terminate();
    }
  };
}

/** Runs in the page: moves each slider a stop from its opening place and back, and times each redraw. */
async function moveSliders({ moves, limit }) {
  const times = [];
  const started = performance.now();
  const sliders = probe.sliders();
  for (let i = 0; sliders.length > 0 && times.length < moves && performance.now() - started < limit; i++) {
    const slider = sliders[i % sliders.length];
    const home = slider.valueAsNumber;
    const up = home === 0 || (home < Number(slider.max) && Math.floor(i / sliders.length) % 2 === 0);
    for (const place of [home + (up ? 1 : -1), home]) {
      const moved = performance.now();
      probe.move(slider, place);
      times.push((await probe.drawn()) - moved);
    }
  }
  return times;
}

/** Runs in the page: drags the horizon about, faster than results can come. */
async function dragAbout(moves) {
  const slider = probe.sliders().find(({ name }) => name === "horizon");
  for (let i = 0; i < moves; i++) {
    probe.move(slider, (i * 7) % (Number(slider.max) + 1));
    await new Promise((resolve) => setTimeout(resolve, i % 12));
  }
  probe.move(slider, 5);
  await probe.drawn();
  return Math.max(...probe.memory.values());
}

await main(async () => {
  ensureChromium();
  const named = process.argv.slice(2);
  const { server, url } = await listen(0);
  const browser = await launchChromium();
  // Each page has an empty cache, and compiles the WebAssembly anew.
  const open = async (name, workers) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    await page.addInitScript(instrument, workers);
    await page.goto(`${url}embed.html?figure=${name}`, { waitUntil: "commit" });
    return { page, loaded: await page.evaluate(() => probe.loaded) };
  };

  try {
    step("Each figure, at its opening settings (ms; tasks under 50 ms are not reported by the browser)");
    console.log(
      "| Figure | Load to first result | Slider to redraw, median | 95th percentile | Longest task, loading | Longest task, moving |",
    );
    console.log("|---|---|---|---|---|---|");
    for (const name of named.length > 0 ? named : figureNames()) {
      const [loads, tasks] = [[], []];
      let times;
      let moving;
      for (let i = 1; i <= LOADS; i++) {
        const { page, loaded } = await open(name);
        const longestTask = () =>
          page.evaluate(async () => {
            await new Promise((resolve) => setTimeout(resolve, 100));
            const { longestTask } = probe;
            probe.longestTask = 0;
            return longestTask;
          });
        loads.push(loaded);
        tasks.push(await longestTask());
        if (i === LOADS) {
          times = await page.evaluate(moveSliders, { moves: MOVES, limit: MOVING_MS });
          moving = await longestTask();
        }
        await page.close();
      }
      const redraws = [0.5, 0.95].map((share) => percentile(times, share)?.toFixed(0) ?? "no slider");
      const blocked = [percentile(tasks, 0.5), moving].map((task) => task || "< 50");
      console.log(`| ${[name, percentile(loads, 0.5).toFixed(0), ...redraws, ...blocked].join(" | ")} |`);
    }
    if (named.length > 0) return;

    step(`A sweep over seeds (${SWEEP}), on two workers against one`);
    const sweeps = { 1: [], 2: [] };
    for (const workers of [1, 2, 1, 2, 1, 2]) {
      const { page } = await open(SWEEP, workers);
      const time = await page.evaluate(async () => {
        const started = performance.now();
        document.querySelector("belief-cover").setAttribute("seed", "2");
        await null;
        return (await probe.drawn()) - started;
      });
      sweeps[workers].push(time);
      await page.close();
    }
    const [one, two] = [sweeps[1], sweeps[2]].map((times) => percentile(times, 0.5));
    console.log(
      `${one.toFixed(0)} ms on one and ${two.toFixed(0)} ms on two: ${(one / two).toFixed(2)} times as fast`,
    );

    step("Memory over a thousand moves of Table 1's horizon, after a hundred to warm up");
    const { page } = await open("table-1");
    const devtools = await page.context().newCDPSession(page);
    const after = async (moves) => {
      const wasm = await page.evaluate(dragAbout, moves);
      await devtools.send("HeapProfiler.collectGarbage");
      const { usedSize } = await devtools.send("Runtime.getHeapUsage");
      const { nodes } = await devtools.send("Memory.getDOMCounters");
      return { "page's heap (KB)": usedSize / 1000, "largest worker (KB)": wasm / 1000, "DOM nodes": nodes };
    };
    const [warm, end] = [await after(100), await after(1000)];
    for (const key of Object.keys(warm)) {
      console.log(
        `${key}: ${warm[key].toFixed(0)} → ${end[key].toFixed(0)} (× ${(end[key] / warm[key]).toFixed(2)})`,
      );
    }
  } finally {
    await browser.close();
    server.close();
  }
});
