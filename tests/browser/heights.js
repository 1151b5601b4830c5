// A figure's height must not change as it loads or plays, or the page below it would move.

/** Runs in the page: the figure's height at each step of its player, from one end to the other. */
export async function heightsOfSteps(element) {
  const button = (name) => element.shadowRoot.querySelector(`[aria-label="Step ${name}"]`);
  const heights = [element.offsetHeight];
  // It may be anywhere in its animation.
  for (const step of [button("back"), button("forward")]) {
    while (step.ariaDisabled !== "true") {
      step.click();
      await element.updateComplete;
      heights.push(element.offsetHeight);
    }
  }
  return heights;
}

/** Runs in the page. Frames would sample the renderings by chance, so each figure's height is noted after every one. */
function noteHeights() {
  addEventListener("DOMContentLoaded", () => {
    for (const figure of document.querySelectorAll("belief-cover")) {
      figure.heights = new Set([figure.offsetHeight]);
      const note = () => figure.heights.add(figure.offsetHeight);
      figure.addController({ hostUpdated: () => queueMicrotask(note) });
      new ResizeObserver(note).observe(figure);
    }
  });
}

/** Gives each figure of the next page a set of `heights`. Text wraps otherwise in a stand-in font, so the core comes after the fonts. */
export async function watchHeights(page) {
  await page.addInitScript(noteHeights);
  await page.route("**/*.wasm", async (route) => {
    await page.locator("belief-cover .title").first().waitFor();
    await page.evaluate(async () => void (await Promise.all([...document.fonts].map((font) => font.load()))));
    await route.continue();
  });
}

/** The figures whose heights have differed by more than rounding, with those heights. */
export const unsteadyFigures = (page) =>
  page
    .locator("belief-cover")
    .evaluateAll((figures) =>
      figures
        .filter(({ heights }) => Math.max(...heights) - Math.min(...heights) > 2)
        .map((figure) => `${figure.getAttribute("figure")}: ${[...figure.heights]}`),
    );
