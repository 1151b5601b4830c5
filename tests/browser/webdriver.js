// Playwright drives only its own builds of Firefox and WebKit, so the system's are driven through WebDriver.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { findFirefox, hasWebKit } from "../../scripts/lib/browsers.mjs";
import { expect } from "./support.js";

export const BROWSERS = {
  Firefox: {
    pointerTypes: ["mouse", "touch"],
    command: (port) => ["geckodriver", "--port", port],
    capabilities: {
      "moz:firefoxOptions": {
        binary: findFirefox(),
        args: ["-headless"],
        prefs: { "ui.prefersReducedMotion": 1 },
      },
    },
  },
  WebKit: {
    pointerTypes: ["mouse", "touch"],
    missing: !hasWebKit() && "WebKitWebDriver or xvfb-run is not installed",
    command: (port) => ["xvfb-run", "-a", "WebKitWebDriver", `--port=${port}`],
    capabilities: {},
  },
};

/** GTK's settings, from which WebKit takes the wish for reduced motion. */
const GTK_SETTINGS = fileURLToPath(new URL("desktop", import.meta.url));

/** Opens an address in one of those browsers, and gives the result of running an async function there. */
export const evaluateIn = (name, url, inPage) => drive(name, url, (browser) => browser.evaluate(inPage));

/** Opens an address in one of those browsers, under reduced motion, and lets `use` drive it. */
export async function drive(name, url, use) {
  const { command, capabilities } = BROWSERS[name];
  const port = String(Number(new URL(url).port) + 1 + Object.keys(BROWSERS).indexOf(name));
  const [program, ...args] = command(port);
  const driver = spawn(program, args, {
    stdio: "ignore",
    detached: true,
    env: { ...process.env, XDG_CONFIG_DIRS: GTK_SETTINGS },
  });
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
    const browser = {
      goto: (path) => send("POST", `${session}/url`, { url: new URL(path, url).href }),
      /** Runs an async function in the page. */
      evaluate: (inPage, argument = null) => {
        const script = `(${inPage})(arguments[0]).then(arguments[1], (error) => arguments[1](String(error)))`;
        return send("POST", `${session}/execute/async`, { script, args: [argument] });
      },
      /** Sends real input, as one of WebDriver's sources of actions. */
      act: (source) => send("POST", `${session}/actions`, { actions: [source] }),
      screenshot: async () => Buffer.from(await send("GET", `${session}/screenshot`), "base64"),
    };
    await browser.goto(url);
    const result = await use(browser);
    await send("DELETE", session);
    return result;
  } finally {
    if (process.platform === "win32") driver.kill();
    else process.kill(-driver.pid);
  }
}
