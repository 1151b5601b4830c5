// The built site in Chromium.
import { execFileSync } from "node:child_process";
import { listen } from "../../cli/serve.js";
import { launchChromium } from "../../scripts/lib/browsers.mjs";
import { buildSite } from "../../scripts/lib/site.mjs";

/**
 * Builds and serves the site, and calls `measure` with a browser and the site's address.
 * @param {"if possible" | "none"} pictures Taking them also reserves each figure's height in the article.
 */
export async function withSite(pictures, measure) {
  await buildSite({ pictures });
  const [{ server, url }, browser] = await Promise.all([listen(0), launchChromium()]);
  try {
    return await measure(browser, url);
  } finally {
    await browser.close();
    server.close();
  }
}

/** The resident memory of the largest tab's process, which holds its workers too. */
export async function tabMegabytes(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const sizes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return (Math.max(...sizes.trim().split(/\s+/).map(Number)) * 1024) / 1e6;
}
