// Installs the browsers and other programs that only tests need. `npm test` alone imports this file, since nothing else
// may call sudo or a system's package manager.
import { cpSync, rmSync } from "node:fs";
import { findChromium, findFirefox, hasWebKit } from "./browsers.mjs";
import { at } from "./project.mjs";
import { ensure, fromCondaForge, fromCrates } from "./setup.mjs";
import { attempt, output, step, which } from "./shell.mjs";

const mac = process.platform === "darwin";

/** Says what will change outside the checkout, and then runs it. @param {string[]} words */
function announced(...words) {
  console.log(`The tests need a package of your system's, so this will now run: ${words.join(" ")}`);
  return attempt(words[0], words.slice(1), { env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
}

/** Installs Debian packages, unless that would need a password. @param {string[]} packages */
function fromApt(...packages) {
  if (!which("apt-get")) return false;
  const apt = process.getuid?.() === 0 ? ["apt-get"] : ["sudo", "-n", "apt-get"];
  announced(...apt, "update", "-qq");
  return announced(...apt, "install", "-y", "-qq", "--no-install-recommends", ...packages);
}

/** @param {string[]} args */
const fromBrew = (...args) => which("brew") && announced("brew", "install", ...args);

export function ensureChromium() {
  ensure({
    name: "Chromium",
    present: findChromium,
    ways: [() => fromApt("chromium", "fonts-dejavu-core"), () => fromBrew("--cask", "google-chrome")],
    remedy: `${mac ? "brew install --cask google-chrome" : "sudo apt-get install chromium"}   (or set CHROMIUM to the browser's path)`,
  });
}

/** The first three numbers of a version, which Chrome and its driver must share. @param {string} program */
const buildOf = (program) => output(program, ["--version"]).match(/\d+\.\d+\.\d+/)?.[0];

/** Takes Google's own driver for the installed Chrome. Its installer's version 3 needs Node 22. */
function fromChromeForTesting() {
  const driver = `chromedriver@${buildOf(findChromium())}`;
  const where = ["--path", at(".tools/chromedriver"), "--format", "{{path}}"];
  const path = output("npx", ["--yes", "@puppeteer/browsers@2", "install", driver, ...where])
    .split("\n")
    .at(-1);
  if (!path) return;
  rmSync(at(".tools/bin/chromedriver"), { force: true });
  cpSync(path, at(".tools/bin/chromedriver"));
}

/** Homebrew has withdrawn its ChromeDriver, which is unsigned. On macOS Chrome updates itself, and outgrows its driver. */
export function ensureChromeDriver() {
  ensure({
    name: "ChromeDriver",
    present: () => which("chromedriver") && (!mac || buildOf("chromedriver") === buildOf(findChromium())),
    ways: [mac ? fromChromeForTesting : () => fromApt("chromium-driver")],
    remedy: mac
      ? "Put the chromedriver for your Chrome, from https://googlechromelabs.github.io/chrome-for-testing/, in .tools/bin"
      : "sudo apt-get install chromium-driver",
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

/** WebKit's driver comes only with Linux distributions, so its test is skipped elsewhere. */
export function offerWebKit() {
  if (hasWebKit() || !which("apt-get")) return;
  step("Installing WebKit's driver");
  if (!fromApt("webkit2gtk-driver", "xvfb", "xauth"))
    console.log("WebKit will not be tested. To test it: sudo apt-get install webkit2gtk-driver xvfb xauth");
}

/** A second SVG renderer, with which the tests check that downloaded drawings don't need a browser. */
export function ensureRsvgConvert() {
  ensure({
    name: "rsvg-convert",
    present: () => which("rsvg-convert"),
    ways: [() => fromApt("librsvg2-bin"), () => fromBrew("librsvg")],
    remedy: mac ? "brew install librsvg" : "sudo apt-get install librsvg2-bin",
  });
}
