// Playwright drives only its own builds of Firefox and WebKit, so the system's are driven through WebDriver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { findFirefox, hasWebKit } from "../../scripts/lib/browsers.mjs";
import { expect } from "./support.js";

export const BROWSERS = {
  Firefox: {
    pointerTypes: ["mouse", "touch"],
    command: (port) => ["geckodriver", "--port", port],
    capabilities: (prefs) => ({
      "moz:firefoxOptions": {
        binary: findFirefox(),
        args: ["-headless"],
        prefs: { "ui.prefersReducedMotion": 1, ...prefs },
      },
    }),
  },
  WebKit: {
    pointerTypes: ["mouse", "touch"],
    missing: !hasWebKit() && "WebKitWebDriver or xvfb-run is not installed",
    command: (port) => ["xvfb-run", "-a", "WebKitWebDriver", `--port=${port}`],
    capabilities: () => ({}),
  },
};

/** GTK's settings, from which WebKit takes the wish for reduced motion. */
const GTK_SETTINGS = fileURLToPath(new URL("desktop", import.meta.url));

/** Tests run side by side, so each driver needs a port of its own. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Opens an address in one of those browsers, under reduced motion, and lets `use` drive it. `prefs` are Firefox's. */
export async function drive(name, url, use, prefs = {}) {
  const { command, capabilities } = BROWSERS[name];
  const port = await freePort();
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
    const alwaysMatch = { ...capabilities(prefs), timeouts: { script: 280_000 } };
    const session = `/session/${(await send("POST", "/session", { capabilities: { alwaysMatch } })).sessionId}`;
    const browser = {
      goto: (path) => send("POST", `${session}/url`, { url: new URL(path, url).href }),
      reload: () => send("POST", `${session}/refresh`, {}),
      /** Gives a function that returns to the present tab. */
      rememberTab: async () => {
        const handle = await send("GET", `${session}/window`);
        return () => send("POST", `${session}/window`, { handle });
      },
      newTab: async () => {
        const { handle } = await send("POST", `${session}/window/new`, { type: "tab" });
        await send("POST", `${session}/window`, { handle });
      },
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
