// Playwright drives only its own builds of Firefox and WebKit, so the system's are driven through WebDriver.
import { spawn } from "node:child_process";
import { findFirefox, hasWebKit } from "../../scripts/lib/browsers.mjs";
import { expect } from "./support.js";

export const BROWSERS = {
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

/** Opens an address in one of those browsers, and gives the result of running an async function there. */
export async function evaluateIn(name, url, inPage) {
  const { command, capabilities } = BROWSERS[name];
  const port = String(Number(new URL(url).port) + 1 + Object.keys(BROWSERS).indexOf(name));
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
    await send("POST", `${session}/url`, { url });
    const script = `(${inPage})().then(arguments[0], (error) => arguments[0](String(error)))`;
    const result = await send("POST", `${session}/execute/async`, { script, args: [] });
    await send("DELETE", session);
    return result;
  } finally {
    if (process.platform === "win32") driver.kill();
    else process.kill(-driver.pid);
  }
}
