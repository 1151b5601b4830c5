// Playwright drives only its own builds of Firefox and WebKit, so the system's are driven through WebDriver.
import { spawn } from "node:child_process";
import { findFirefox, hasWebKit } from "../../scripts/lib/browsers.mjs";
import { expect, test } from "./support.js";

const BROWSERS = {
  Firefox: {
    command: (port) => ["geckodriver", "--port", port],
    capabilities: { "moz:firefoxOptions": { binary: findFirefox(), args: ["-headless"] } },
  },
  WebKit: {
    missing: !hasWebKit() && "WebKitWebDriver or xvfb-run is not installed",
    command: (port) => ["xvfb-run", "-a", "WebKitWebDriver", `--port=${port}`],
    capabilities: {},
  },
};

/** Runs in the page: wakes every figure, and gives its state and its numbers. */
async function readFigures() {
  const figures = [];
  for (const element of document.querySelectorAll("belief-cover")) {
    element.scrollIntoView();
    while ((element.dataset.state ?? "busy") === "busy")
      await new Promise((resolve) => setTimeout(resolve, 50));
    const root = element.shadowRoot;
    root.querySelector(".toolbar button")?.click();
    await element.updateComplete;
    figures.push({
      name: element.getAttribute("figure"),
      state: element.dataset.state,
      drawn: root.querySelector(".stage")?.offsetHeight > 100,
      text: (root.querySelector(".message.error") ?? root.querySelector(".numbers")).textContent,
    });
  }
  return figures;
}

// In one process, so that Chromium's numbers are read once.
test.describe.configure({ mode: "default" });
let expected;

for (const [i, [name, { missing, command, capabilities }]] of Object.entries(BROWSERS).entries()) {
  test(`the article comes alive in ${name}, with the same numbers as in Chromium`, async ({
    page,
    baseURL,
  }) => {
    test.skip(Boolean(missing), String(missing));
    test.slow();
    expected ??= await page.goto("index.html").then(() => page.evaluate(readFigures));
    expect(expected.filter(({ state, drawn }) => state !== "ready" || !drawn)).toEqual([]);

    const port = String(Number(new URL(baseURL).port) + 1 + i);
    const [program, ...args] = command(port);
    const driver = spawn(program, args, { stdio: "ignore", detached: true });
    const send = async (method, path, body) => {
      const response = await fetch(`http://127.0.0.1:${port}${path}`, {
        method,
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      const { value } = await response.json();
      if (!response.ok) throw new Error(`${path}: ${value.message}`);
      return value;
    };
    try {
      await expect(() => send("GET", "/status")).toPass({ timeout: 30_000 });
      const alwaysMatch = { ...capabilities, timeouts: { script: 280_000 } };
      const session = `/session/${(await send("POST", "/session", { capabilities: { alwaysMatch } })).sessionId}`;
      await send("POST", `${session}/url`, { url: baseURL });
      const script = `(${readFigures})().then(arguments[0], (error) => arguments[0](String(error)))`;
      expect(await send("POST", `${session}/execute/async`, { script, args: [] })).toEqual(expected);
      await send("DELETE", session);
    } finally {
      if (process.platform === "win32") driver.kill();
      else process.kill(-driver.pid);
    }
  });
}
