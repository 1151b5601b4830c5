// Finds and starts the browsers that tests and pictures use.
import { existsSync } from "node:fs";
import { Failure, which } from "./shell.mjs";

/** The path of Chromium or Chrome: the CHROMIUM variable, the PATH, then the usual places. */
export const findChromium = () =>
  process.env.CHROMIUM ??
  which("google-chrome", "chromium", "chromium-browser") ??
  [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  ].find(existsSync);

export const findFirefox = () =>
  which("firefox", "firefox-esr") ?? ["/Applications/Firefox.app/Contents/MacOS/firefox"].find(existsSync);

export const hasWebKit = () => Boolean(which("WebKitWebDriver") && which("xvfb-run"));

const DISABLED_FEATURES = [
  // The address bar's own pages take a second of CPU for each new window, which would distort the page's timings.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
  // This list replaces Playwright's, so it repeats what would disturb a test or call the network.
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,PaintHolding",
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
];

/** How Playwright starts the system's Chromium. */
export const launchOptions = () => ({
  executablePath: findChromium(),
  args: ["--disable-quic", `--disable-features=${DISABLED_FEATURES.join()}`],
});

/** Starts the system's Chromium. Playwright is imported late, since set-up may only just have installed it. */
export async function launchChromium() {
  if (!findChromium())
    throw new Failure("This needs Chromium or Chrome. Install one, or set CHROMIUM to the browser's path.");
  const { chromium } = await import("@playwright/test");
  return chromium.launch(launchOptions());
}
