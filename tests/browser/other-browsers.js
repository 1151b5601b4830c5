// Uses the figures in Firefox or WebKit as a reader would. The other tests do all this, and more, in Chromium.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { difference, drawnByRsvg } from "./pictures.js";
import { expect, WCAG } from "./support.js";

const ARROW_RIGHT = "\ue014";

/** Runs in the page: waits for its figure, and gives its settings and the centre of its first draggable mark. */
async function inspect() {
  const figure = () => document.querySelector("belief-cover");
  do await new Promise((resolve) => setTimeout(resolve, 100));
  while (figure()?.dataset.state !== "ready");
  const mark = figure().shadowRoot.querySelector(".handle");
  mark.focus();
  const { x, y, width, height } = mark.querySelector(".reach").getBoundingClientRect();
  return { settings: figure().settings, x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
}

/** Runs in the page: the SVG that the first figure downloads. Only its picture is left on the screen, in the corner. */
async function saveSvg() {
  const { shadowRoot } = document.querySelector("belief-cover");
  const file = await new Promise((resolve) => {
    URL.createObjectURL = resolve;
    HTMLAnchorElement.prototype.click = () => {};
    shadowRoot.querySelector('[aria-label="Download SVG"]').click();
  });
  for (const halo of shadowRoot.querySelectorAll(".reach")) halo.remove();
  const { x, y, width, height } = shadowRoot.querySelector(".stage").getBoundingClientRect();
  return { svg: await file.text(), box: { x, y, width, height } };
}

/** On the article, whose figures have all loaded. */
export async function expectStillAndAccessible(browser) {
  const players = await browser.evaluate(async () => {
    const figure = document.querySelector("belief-cover");
    figure.scrollIntoView();
    return [...document.querySelectorAll("belief-cover")]
      .filter(({ shadowRoot }) => shadowRoot.querySelector(".player") && !shadowRoot.querySelector(".ask"))
      .map(({ shadowRoot }) => shadowRoot.querySelector('[aria-label="Step forward"]').ariaDisabled);
  });
  expect(new Set(players), "every picture is at its end").toEqual(new Set(["true"]));

  const axe = readFileSync(at("node_modules/axe-core/axe.min.js"), "utf8");
  const violations = await browser.evaluate(
    async ([source, tags]) => {
      document.head.append(Object.assign(document.createElement("script"), { textContent: source }));
      document.documentElement.style.colorScheme = "dark";
      const results = await window.axe.run({ runOnly: tags, resultTypes: ["violations"] });
      return results.violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`),
      );
    },
    [axe, WCAG],
  );
  expect(violations, "axe, in the dark theme").toEqual([]);
}

export async function expectDraggingAndDownloads(browser, page, pointerTypes) {
  await browser.goto("embed.html?figure=example-3&theme=light&scale=1.5");
  let before = await browser.evaluate(inspect);
  for (const pointerType of pointerTypes) {
    const move = (by) => ({ type: "pointerMove", x: before.x + by, y: before.y, duration: 50 });
    const press = (type) => ({ type, button: 0 });
    const actions = [move(0), press("pointerDown"), move(30), move(60), press("pointerUp")];
    await browser.act({ type: "pointer", id: pointerType, parameters: { pointerType }, actions });
    const after = await browser.evaluate(inspect);
    expect(Math.abs(after.x - before.x - 60), `a mark follows a ${pointerType} on a slide`).toBeLessThan(4);
    before = after;
  }
  const actions = ["keyDown", "keyUp"].map((type) => ({ type, value: ARROW_RIGHT }));
  await browser.act({ type: "key", id: "keyboard", actions });
  expect((await browser.evaluate(inspect)).settings).not.toEqual(before.settings);

  await browser.goto("embed.html?figure=example-3&theme=light");
  await browser.evaluate(inspect);
  const { svg, box } = await browser.evaluate(saveSvg);
  const { inked, different } = await difference(page, await browser.screenshot(), drawnByRsvg(svg), box);
  expect(inked).toBeGreaterThan(50);
  expect(different).toBeLessThan(0.02);
}
