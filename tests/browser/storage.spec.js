// Saved work, two tabs and refused storage, in all three browsers: each has its own IndexedDB.
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { expect, siteFile, test } from "./support.js";
import { BROWSERS, drive } from "./webdriver.js";
import { CALL_BY_DAY, WITH_PROBABILITIES } from "./workbench.js";

/** Runs in the page: presses a control of the tab on view or types in it, or drops a file. Gives whether it could. */
async function act({ name, typed, dropped }) {
  const tab = document.querySelector("main > [data-state]:not([hidden])");
  if (!tab) return false;
  if (dropped) {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([dropped], name));
    tab.dispatchEvent(
      Object.assign(new Event("drop", { bubbles: true, cancelable: true }), { dataTransfer }),
    );
    return true;
  }
  const control = [...tab.querySelectorAll("button, label, input")].find(
    (each) => (each.getAttribute("aria-label") ?? each.textContent.trim()) === name,
  );
  if (typeof typed !== "string") control?.click();
  else if (control)
    Object.assign(control, { value: typed }).dispatchEvent(new Event("input", { bubbles: true }));
  return Boolean(control);
}

/** Runs in the page. */
async function look() {
  const tab = document.querySelector("main > [data-state]:not([hidden])");
  const texts = (selector) =>
    [...(tab?.querySelectorAll(selector) ?? [])].map((each) => each.textContent.trim());
  return {
    state: tab?.dataset.state,
    pieces: texts(".piece"),
    value: Number(texts(".headline .big, .worth b")[0]?.match(/[\d.]+/)) || null,
    errors: texts(".message.error"),
    complaint: document.getElementById("shell-message").textContent,
    text: tab?.textContent,
  };
}

/** Runs in the page: the text of the file that "Save as a file" gives. */
async function savedText() {
  const file = await new Promise((resolve) => {
    const { createObjectURL } = URL;
    URL.createObjectURL = (blob) => {
      resolve(blob);
      URL.createObjectURL = createObjectURL;
    };
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector("main > :not([hidden]) .piece-tools button:nth-of-type(2)").click();
  });
  return file.text();
}

function userOf(browser) {
  const attempt = (action) => expect.poll(() => browser.evaluate(act, action), action.name).toBe(true);
  const user = {
    press: (name) => attempt({ name }),
    drop: (name, dropped) => attempt({ name, dropped }),
    sees: (wanted) =>
      expect.poll(() => browser.evaluate(look)).toMatchObject({ state: "ready", errors: [], ...wanted }),
    async types(cells) {
      for (const [label, typed] of Object.entries(cells))
        await attempt({ name: `Chance of ${label}`, typed });
    },
    async opensCalls() {
      await user.drop("calls.csv", WITH_PROBABILITIES);
      await user.types(CALL_BY_DAY);
      await user.sees({ pieces: ["calls.csv"], value: near(1.75) });
    },
  };
  return user;
}

const near = (value) => expect.closeTo(value, 1);

async function expectWorkToBeSaved(browser) {
  const user = userOf(browser);
  await user.opensCalls();
  await browser.reload();
  await user.sees({ pieces: ["calls.csv"], value: near(1.75), complaint: "" });

  const file = await browser.evaluate(savedText);
  await user.press("Delete");
  await user.press("Erase it for good");
  await user.sees({ pieces: [] });
  await user.drop("calls.beliefcover", file);
  await user.sees({ pieces: ["calls.csv"], value: near(1.75) });

  await user.drop("kiln.beliefcover", readFileSync(at("tests/released/7fbff6d/kiln.beliefcover"), "utf8"));
  await user.sees({ pieces: ["Our kiln"], value: 8 });
  await browser.reload();
  await user.sees({
    pieces: ["Our kiln"],
    value: 8,
    complaint: "",
    text: expect.stringContaining("7.99998"),
  });
}

async function expectTwoTabsToAgree(browser) {
  const user = userOf(browser);
  await browser.goto("workbench.html#log");
  const toFirst = await browser.rememberTab();
  await browser.newTab();
  await browser.goto("workbench.html#log");
  const toSecond = await browser.rememberTab();
  await user.sees({ value: near(1.75) });
  await user.types({ "call after day": "0", "wait after day": "1" });
  await user.sees({ value: near(1) });
  await toFirst();
  await user.sees({ value: near(1), complaint: "" });

  // The file must still be readable once its record has gone.
  await browser.reload();
  await user.press("Don’t keep this file");
  await user.sees({ text: expect.stringContaining("not in the browser’s storage") });
  await toSecond();
  await user.sees({ pieces: [] });
  await toFirst();
  expect(await browser.evaluate(savedText)).toContain(WITH_PROBABILITIES);
  await browser.reload();
  await user.sees({ pieces: [], complaint: "" });
}

async function expectWorkWithoutStorage(browser) {
  const user = userOf(browser);
  await user.opensCalls();
  await user.sees({ complaint: expect.stringContaining("won’t store your work") });
  expect(await browser.evaluate(savedText)).toContain(WITH_PROBABILITIES);
}

/** What a browser does when site data is blocked, and when its disk is full. */
const REFUSALS = {
  blocked: `for (const name of ["indexedDB", "sessionStorage", "BroadcastChannel"])
    Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });`,
  full: "IDBTransaction.prototype.commit = IDBTransaction.prototype.abort",
};

/** Serves the site on an origin of its own, with a script that runs first. */
const refusing = (serve, script) =>
  serve(async (path) => {
    const file = await siteFile(path);
    if (!path.endsWith(".html")) return file;
    return { ...file, body: String(file.body).replace("<head>", `<head><script>${script}</script>`) };
  });

/** Playwright's page, as `drive` gives the other browsers. */
async function inChromium(first, url, use) {
  let page = first;
  await page.goto(url);
  await use({
    goto: (path) => page.goto(new URL(path, url).href),
    reload: () => page.reload(),
    evaluate: (inPage, argument) => page.evaluate(inPage, argument),
    rememberTab: () => {
      const present = page;
      return () => {
        page = present;
      };
    },
    newTab: async () => {
      page = await first.context().newPage();
    },
  });
}

for (const [name, { missing }] of Object.entries({ Chromium: {}, ...BROWSERS }))
  test.describe(`in ${name}${name in BROWSERS ? " @slow" : ""}`, () => {
    test.skip(Boolean(missing), String(missing));
    const visit = (page, site, use, prefs) => {
      const url = new URL("workbench.html#log", site).href;
      return name in BROWSERS ? drive(name, url, use, prefs) : inChromium(page, url, use);
    };

    test("work outlives a reload, comes back from its file, and is shared by two tabs", ({ page, baseURL }) =>
      visit(page, baseURL, async (browser) => {
        await expectWorkToBeSaved(browser);
        await expectTwoTabsToAgree(browser);
      }));

    for (const [cause, script] of Object.entries(REFUSALS))
      test(`with storage ${cause}, the page says so and still works`, async ({ page, serve }) =>
        visit(page, await refusing(serve, script), expectWorkWithoutStorage));

    if (name === "Firefox")
      test("with its own setting that blocks all site data, likewise", ({ page, baseURL }) =>
        visit(page, baseURL, expectWorkWithoutStorage, { "network.cookie.cookieBehavior": 2 }));
  });
