import { at } from "../../scripts/lib/project.mjs";
import { expect, numbersOf, openFigure, press, ready, test } from "./support.js";

/** Runs a function in each worker, to make it fail. The core reads every request through Object.keys. */
const inWorkers = (page, fault) =>
  Promise.all(page.workers().map((worker) => worker.evaluate(fault).catch(() => {})));

async function trap(page, figure, move) {
  const damaged = await inWorkers(page, () => {
    // A module whose start function is `unreachable`.
    const trap = new Uint8Array([
      0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 5, 1, 3, 0, 0, 11,
    ]);
    Object.keys = () => new WebAssembly.Instance(new WebAssembly.Module(trap));
  });
  await move();
  await expect(figure.locator(".message.error")).toContainText(/stopped unexpectedly \(unreachable\)/);
  // Each of the damaged workers may get the job once.
  for (const _ of damaged) {
    if ((await figure.getAttribute("data-state")) === "error") await press(figure, "Try again");
    await expect(figure).toHaveAttribute("data-state", /ready|error/);
  }
}

async function die(page, _figure, move) {
  await inWorkers(page, () => close());
  await move();
}

async function hang(page, figure, move) {
  const stuck = page.workers();
  await inWorkers(page, () => {
    Object.keys = () => {
      for (;;);
    };
  });
  await move();
  // Each of the damaged workers gets the job in turn.
  const left = () => stuck.filter((worker) => page.workers().includes(worker)).length;
  do {
    const before = left();
    await press(figure, "Stop");
    await expect(figure.locator(".message")).toContainText("The drawing is of the earlier settings");
    await expect.poll(left).toBeLessThan(before);
    await press(figure, "Run again");
  } while (left() > 0);
}

test("a worker that fails is replaced, and the reader keeps their model", async ({ page }) => {
  const figure = await openFigure(page, "table-1&horizon=5");
  await figure.locator("input[type=file]").setInputFiles(at("docs/example-site/pump.pomdp"));
  await expect(figure.locator(".own-model")).toContainText("pump.pomdp");
  const slider = figure.locator("input[name=horizon]");
  const move = () => slider.press("ArrowLeft");
  await move();
  await ready(figure);
  const expected = await numbersOf(figure);

  for (const [title, fail] of [
    ["one that traps", trap],
    ["one that dies without a word, whose job is run again", die],
    ["one that would never finish, which Stop ends", hang],
  ]) {
    await test.step(title, async () => {
      await slider.press("ArrowRight");
      await ready(figure);
      await fail(page, figure, move);
      await ready(figure);
      expect(await numbersOf(figure)).toBe(expected);
    });
  }
});

test("a thousand slider moves never leave a stale result, or a worker too many @slow", async ({ page }) => {
  const figure = await openFigure(page, "table-1");
  const { checked, stale, distinct } = await figure.evaluate(async (element) => {
    const slider = element.shadowRoot.querySelector("input[name=horizon]");
    const shown = () => element.shadowRoot.querySelector(".stage").textContent;
    const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    const settle = async () => {
      while (element.dataset.state === "busy") await pause(1);
    };
    const move = (place) => {
      slider.value = place;
      slider.dispatchEvent(new Event("input"));
    };
    const truths = [];
    for (let place = 0; place < 12; place++) {
      move(place);
      await settle();
      truths.push(shown());
    }
    let [random, checked, stale] = [1, 0, 0];
    for (let i = 1; i <= 1000; i++) {
      random = (random * 48271) % 2147483647;
      move(random % 12);
      await (i % 20 === 0 ? settle() : pause(random % 5));
      if (element.dataset.state === "busy") continue;
      checked++;
      if (shown() !== truths[random % 12]) stale++;
    }
    return { checked, stale, distinct: new Set(truths).size };
  });
  expect({ stale, distinct }).toEqual({ stale: 0, distinct: 12 });
  expect(checked).toBeGreaterThanOrEqual(50);
  await expect.poll(() => page.workers().length).toBeLessThanOrEqual(6);
});
