// What a browser's tab holds.
import { execFileSync } from "node:child_process";

/** The resident memory of the largest tab's process, which holds its workers too. */
export async function tabMegabytes(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const sizes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return (Math.max(...sizes.trim().split(/\s+/).map(Number)) * 1024) / 1e6;
}
