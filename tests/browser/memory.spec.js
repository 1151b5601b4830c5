import { writeFileSync } from "node:fs";
import { launchOptions } from "../../scripts/lib/browsers.mjs";
import { expect, numbersOf, openFigure, ready, test } from "./support.js";

// A browser that gives WebAssembly 32 MiB, so that a real allocation fails.
const usual = launchOptions();
test.use({ launchOptions: { ...usual, args: [...usual.args, "--js-flags=--wasm-max-mem-pages=512"] } });

test("a file for which there is no memory is refused, and the figure keeps what it had", async ({ page }) => {
  const figure = await openFigure(page, "table-1&horizon=5");
  const numbers = await numbersOf(figure);
  // The file is given by its path, since Playwright takes many seconds to send a buffer of this size.
  const file = test.info().outputPath("long.pomdp");
  writeFileSync(file, Buffer.alloc(40e6, "# A long comment.\n"));
  await figure.locator("input[type=file]").setInputFiles(file);
  await expect(figure.locator(".message.error")).toContainText(/long\.pomdp was not used.*memory/s);
  expect(await numbersOf(figure)).toBe(numbers);

  const slider = figure.locator("input[name=horizon]");
  await slider.press("ArrowLeft");
  await ready(figure);
  expect(await numbersOf(figure)).not.toBe(numbers);
  await slider.press("ArrowRight");
  await ready(figure);
  expect(await numbersOf(figure)).toBe(numbers);
});
