// Finds and installs the browsers that tests and pictures use.
import { existsSync } from "node:fs";
import { ensure, fromCondaForge, fromCrates } from "./setup.mjs";
import { attempt, step, which } from "./shell.mjs";

const asRoot = process.getuid?.() === 0;
const mac = process.platform === "darwin";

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

const DISABLED_FEATURES = [
  // The address bar's own pages take a second of CPU for each new window, which would be counted against ours.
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

/** Installs Debian packages, unless that would need a password. @param {string[]} packages */
function fromApt(...packages) {
  if (!which("apt-get")) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const apt = (...args) =>
    asRoot ? attempt("apt-get", args, { env }) : attempt("sudo", ["-n", "apt-get", ...args], { env });
  apt("update", "-qq");
  return apt("install", "-y", "-qq", "--no-install-recommends", ...packages);
}

/** @param {string[]} args */
const fromBrew = (...args) => which("brew") && attempt("brew", ["install", ...args]);

export function ensureChromium() {
  ensure({
    name: "Chromium",
    present: findChromium,
    ways: [() => fromApt("chromium", "fonts-dejavu-core"), () => fromBrew("--cask", "google-chrome")],
    remedy: `${mac ? "brew install --cask google-chrome" : "sudo apt-get install chromium"}   (or set CHROMIUM to the browser's path)`,
  });
}

export function ensureChromeDriver() {
  ensure({
    name: "ChromeDriver",
    present: () => which("chromedriver"),
    ways: [() => fromApt("chromium-driver"), () => fromBrew("--cask", "chromedriver")],
    remedy: mac ? "brew install --cask chromedriver" : "sudo apt-get install chromium-driver",
  });
}

export function ensureFirefox() {
  ensure({
    name: "Firefox and geckodriver",
    present: () => findFirefox() && which("geckodriver"),
    ways: [
      () => fromCondaForge("firefox", ["firefox", "geckodriver"]),
      () => findFirefox() || fromApt("firefox-esr") || fromBrew("--cask", "firefox"),
      () => fromCrates("geckodriver"),
    ],
    remedy: `${mac ? "brew install --cask firefox" : "sudo apt-get install firefox-esr"} && cargo install geckodriver`,
  });
}

export const hasWebKit = () => Boolean(which("WebKitWebDriver") && which("xvfb-run"));

/** WebKit's driver comes only with Linux distributions, so its test is skipped elsewhere. */
export function offerWebKit() {
  if (hasWebKit() || !which("apt-get")) return;
  step("Installing WebKit's driver");
  if (!fromApt("webkit2gtk-driver", "xvfb", "xauth"))
    console.log("WebKit will not be tested. To test it: sudo apt-get install webkit2gtk-driver xvfb xauth");
}

/** Starts the system's Chromium. Playwright is imported late, since set-up may only just have installed it. */
export async function launchChromium() {
  const { chromium } = await import("@playwright/test");
  return chromium.launch(launchOptions());
}
