// Serves the built site to this computer only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";
import { PINNED, siteFolder } from "./site.js";

export const DEFAULT_PORT = 4173;

/** @param {string} url */
function openBrowser(url) {
  const command = { darwin: "open", win32: "explorer" }[process.platform] ?? "xdg-open";
  spawn(command, [url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

/** Starts a server, and returns it with its address. @param {number} port 0 for any that is free. */
export async function listen(port) {
  // In `dev` mode it reads the folder anew for each request, and so follows a rebuild.
  const send = sirv(siteFolder(), { dev: true, etag: true });
  const server = createServer((request, response) => {
    // As on GitHub Pages, any page may load these files; that is what lets it embed a figure.
    response.setHeader("access-control-allow-origin", "*");
    // The package holds no pinned copy, since that would be the same files again.
    request.url = request.url.replace(`/${PINNED}/`, "/");
    // sirv throws on a range that runs backwards, and no page needs a range.
    delete request.headers.range;
    send(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

/** A browser keeps saved work by address, so a busy port is never swapped for another. @param {{ port: number, open: boolean }} options */
export async function serve({ port, open }) {
  const { url } = await listen(port).catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Error(
      `Port ${port} is in use. If beliefcover is already running, open http://127.0.0.1:${port}/. Otherwise stop the other program, or choose another port with --port. The workbench won't show there what you saved on this one.`,
    );
  });
  console.log(`\nbeliefcover is at ${url}   (Ctrl+C stops it)`);
  if (open && process.stdout.isTTY) openBrowser(url);
}
