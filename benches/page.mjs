// npm run bench -- page [FIGURE...|article|sweep|memory]: how the built site responds in Chromium.
import { figureNames } from "../scripts/lib/project.mjs";
import { main, step } from "../scripts/lib/shell.mjs";
import { withSite } from "./lib/browser.mjs";
import { count, publish, rough, table } from "./lib/report.mjs";

const LOADS = 3;
const MOVES = 40;
/** A figure that samples gets fewer moves. */
const MOVING_MS = 15_000;
const DRAGS = 20;
const FRAMES = 120;
const SWEEP = "estimators";
const SWEEPS = 7;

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
  const painted = async () => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now();
  };
  const until = (root, changes, condition) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => condition(true) && resolve(observer.disconnect()));
      if (condition(false)) resolve();
      else observer.observe(root, { subtree: true, ...changes });
    });
  /** The time at which the finished result has been laid out and painted. */
  probe.drawn = async () => {
    await until(document, { attributeFilter: ["data-state"] }, finished);
    if (figure().dataset.state === "error")
      throw new Error(figure().shadowRoot.querySelector(".message").textContent);
    return painted();
  };
  /** The time at which the first of a new result has been painted, finished or not. */
  probe.redrawn = async () => {
    // The move itself redraws the old result.
    await figure().updateComplete;
    const stage = figure().shadowRoot.querySelector(".stage");
    return until(
      stage,
      { attributes: true, characterData: true, childList: true },
      (changed) => changed || finished(),
    ).then(painted);
  };
  probe.loaded = probe.drawn();
  probe.shown = until(document, { attributeFilter: ["data-state"] }, figure)
    .then(() =>
      until(figure().shadowRoot, { attributeFilter: ["data-drawn"] }, () =>
        figure().shadowRoot.querySelector("[data-drawn]"),
      ),
    )
    .then(painted);
  probe.painted = painted;
  probe.all = (selector) => [...figure().shadowRoot.querySelectorAll(selector)];
  probe.sliders = () => probe.all(".main-controls input[type=range]");
  probe.move = (slider, stop) => {
    slider.value = stop;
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

/** Runs in the page: moves each slider one step from its opening position and back, and times each redraw. */
async function moveSliders({ moves, limit }) {
  const times = [];
  const started = performance.now();
  const sliders = probe.sliders();
  for (let i = 0; sliders.length > 0 && times.length < moves && performance.now() - started < limit; i++) {
    const slider = sliders[i % sliders.length];
    const home = slider.valueAsNumber;
    const up = home === 0 || (home < Number(slider.max) && Math.floor(i / sliders.length) % 2 === 0);
    for (const stop of [home + (up ? 1 : -1), home]) {
      const moved = performance.now();
      probe.move(slider, stop);
      times.push((await Promise.all([probe.redrawn(), probe.drawn()])).map((time) => time - moved));
    }
  }
  return times;
}

/** Runs in the page: drags each mark of the picture to and fro, and times each move until the mark has been painted there. */
async function dragMarks(moves) {
  const times = [];
  for (const mark of probe.all(".stage .handle")) {
    const centre = () => {
      const { x, y, width, height } = mark.querySelector(".reach").getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    };
    const [x, y] = centre();
    const send = (type, by) => {
      const [clientX, clientY] = mark.dataset.along === "y" ? [x, y + by] : [x + by, y];
      mark.dispatchEvent(new PointerEvent(type, { clientX, clientY, pointerType: "mouse", isPrimary: true }));
    };
    send("pointerdown", 0);
    for (let i = 0; i < moves; i++) {
      const [from, started] = [String(centre()), performance.now()];
      send("pointermove", i % 2 ? -60 : 60);
      let time = await probe.painted();
      while (String(centre()) === from && time - started < 1000) time = await probe.painted();
      times.push(time - started);
    }
    send("pointerup", 0);
    await probe.drawn();
  }
  return times;
}

/** Runs in the page: plays the picture for a while, and gives the time between frames. */
async function play(frames) {
  const [button] = probe.all(".player button");
  if (button?.ariaLabel === "Play") button.click();
  const times = [];
  let last = await probe.painted();
  while (button?.ariaLabel === "Pause" && times.length < frames) {
    const now = await probe.painted();
    times.push(now - last);
    last = now;
  }
  return times;
}

/** Runs in the page: opens "More", and waits for its panels. */
async function unfold() {
  for (const summary of probe.all(".more > summary")) summary.click();
  await probe.painted();
  await probe.painted();
  await probe.drawn();
}

/** Runs in the page: drags the horizon back and forth, faster than results can come. */
async function dragHorizon(moves) {
  const slider = probe.sliders().find(({ name }) => name === "horizon");
  for (let i = 0; i < moves; i++) {
    probe.move(slider, (i * 7) % (Number(slider.max) + 1));
    await new Promise((resolve) => setTimeout(resolve, i % 12));
  }
  probe.move(slider, 5);
  await probe.drawn();
  return Math.max(...probe.memory.values());
}

/** The longest task since this was last asked, or 0 if none reached 50 ms, below which the browser reports none. */
const longestTask = (page) =>
  page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const { longestTask } = probe;
    probe.longestTask = 0;
    return longestTask;
  });

async function timeFigure(open, name) {
  const [loads, tasks] = [[], []];
  let page;
  for (let i = 0; i < LOADS; i++) {
    await page?.close();
    page = await open(name);
    loads.push(await page.evaluate(() => Promise.all([probe.shown, probe.loaded])));
    tasks.push(await longestTask(page));
  }
  const frames = await page.evaluate(play, FRAMES);
  const slides = await page.evaluate(moveSliders, { moves: MOVES, limit: MOVING_MS });
  const drags = await page.evaluate(dragMarks, DRAGS);
  const using = await longestTask(page);
  await page.evaluate(unfold);
  const blocked = [percentile(tasks, 0.5), using, await longestTask(page)].map((task) => task || "< 50");
  await page.close();
  const typical = (times, share) => (times.length > 0 ? rough(percentile(times, share)) : "none");
  const both = (pairs, share) =>
    [0, 1].map((i) =>
      typical(
        pairs.map((pair) => pair[i]),
        share,
      ),
    );
  return [
    `\`${name}\``,
    ...both(loads, 0.5),
    ...both(slides, 0.95),
    typical(drags, 0.95),
    typical(frames, 0.95),
    ...blocked,
  ];
}

/** The opening figure's load, and the longest task while the reader scrolls to the end and every figure loads. */
async function timeArticle(open) {
  const runs = [];
  for (let i = 0; i < LOADS; i++) {
    const page = await open();
    const loaded = await page.evaluate(() => probe.loaded);
    const opening = await longestTask(page);
    await page.evaluate(async () => {
      for (const figure of document.querySelectorAll("belief-cover")) {
        figure.scrollIntoView();
        while (figure.dataset.state === "busy") await new Promise((resolve) => setTimeout(resolve, 100));
      }
    });
    runs.push([loaded, opening, await longestTask(page)]);
    await page.close();
  }
  const [loaded, ...tasks] = [0, 1, 2].map((i) =>
    percentile(
      runs.map((run) => run[i]),
      0.5,
    ),
  );
  const [opening, scrolling] = tasks.map((task) => task || "under 50");
  publish(
    "page-article",
    `The article draws its opening figure ${rough(loaded)} ms after it is asked for. Its longest task is ${opening} ms until then, and ${scrolling} ms while it is scrolled to its end.`,
  );
}

async function timeSweep(open) {
  const times = { 1: [], 2: [] };
  for (const workers of Array(SWEEPS).fill([1, 2]).flat()) {
    const page = await open(SWEEP, workers);
    const time = await page.evaluate(async () => {
      await probe.loaded;
      const started = performance.now();
      document.querySelector("belief-cover").setAttribute("seed", "2");
      await null;
      return (await probe.drawn()) - started;
    });
    times[workers].push(time);
    await page.close();
  }
  const [one, two] = [times[1], times[2]].map((each) => percentile(each, 0.5));
  publish(
    "page-sweep",
    `The sweep of \`${SWEEP}\` takes ${rough(one)} ms on one worker and ${rough(two)} ms on two: ${(one / two).toFixed(2)} times as fast.`,
  );
}

async function measureMemory(open) {
  const page = await open("table-1");
  await page.evaluate(() => probe.loaded);
  const devtools = await page.context().newCDPSession(page);
  const after = async (moves) => {
    const wasm = await page.evaluate(dragHorizon, moves);
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devtools.send("Runtime.getHeapUsage");
    const { nodes } = await devtools.send("Memory.getDOMCounters");
    return [usedSize / 1000, wasm / 1000, nodes, page.workers().length].map((amount) =>
      count(Math.round(amount)),
    );
  };
  const header = [
    "Moves of Table 1's horizon",
    "Page's heap (KB)",
    "Largest worker (KB)",
    "DOM nodes",
    "Workers",
  ];
  table("page-memory", header, [
    ["200", ...(await after(200))],
    ["1,200", ...(await after(1000))],
    ["2,200", ...(await after(1000))],
  ]);
}

async function measureAll(browser, url) {
  const named = process.argv.slice(2);
  const wanted = (name) => named.length === 0 || named.includes(name);
  // Each page has an empty cache, and compiles the WebAssembly anew.
  const open = async (name, workers) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
    await page.addInitScript(instrument, workers);
    await page.goto(name ? `${url}embed.html?figure=${name}` : url, { waitUntil: "commit" });
    return page;
  };

  const rows = [];
  for (const name of figureNames().filter(wanted)) {
    step(`Timing ${name}`);
    rows.push(await timeFigure(open, name));
  }
  const header = [
    "Figure",
    "Load to first result",
    "Load to finish",
    "Slider to redraw",
    "Slider to finish",
    "Drag to redraw",
    "Frame, playing",
    "Longest task, loading",
    "Longest task, in use",
    "Longest task, opening More",
  ];
  if (rows.length > 0) table("page-figures", header, rows);
  if (wanted("article")) await timeArticle(open);
  if (wanted("sweep")) await timeSweep(open);
  if (wanted("memory")) await measureMemory(open);
}

await main(() => withSite("if possible", measureAll));
