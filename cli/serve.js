// Serves the built site to this computer only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, sep } from "node:path";
import { PINNED, siteFolder } from "./site.js";

const DEFAULT_PORT = 4173;

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/**
 * The file of a folder that an address names, or undefined.
 * @param {string} folder @param {string} address
 * @returns {Promise<{ body: Buffer, type: string } | undefined>}
 */
export async function findFile(folder, address) {
  try {
    const name = decodeURIComponent(address.replace(/\?.*/, "")).replace(`/${PINNED}/`, "/");
    const path = join(folder, name.endsWith("/") ? `${name}index.html` : name);
    if (!path.startsWith(folder + sep)) return undefined;
    return { body: await readFile(path), type: TYPES[extname(path)] ?? "application/octet-stream" };
  } catch {
    return undefined;
  }
}

/** @param {string} url */
function openBrowser(url) {
  const command = { darwin: "open", win32: "explorer" }[process.platform] ?? "xdg-open";
  spawn(command, [url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

/** Starts a server, and returns it with its address. @param {number} port 0 for any that is free. */
export async function listen(port) {
  const folder = siteFolder();
  const server = createServer(async (request, response) => {
    const file = await findFile(folder, request.url);
    // As on GitHub Pages, any page may load these files; that is what lets it embed a figure.
    const headers = { "access-control-allow-origin": "*", "cache-control": "no-cache" };
    response.writeHead(file ? 200 : 404, { ...headers, "content-type": file?.type ?? "text/plain" });
    response.end(file?.body ?? "Not found");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

/** A browser keeps saved work by address, so a busy port is never swapped for another. @param {{ port?: number, open: boolean }} options */
export async function serve({ port = DEFAULT_PORT, open }) {
  const { url } = await listen(port).catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Error(
      `Port ${port} is in use. If beliefcover is already running, open http://127.0.0.1:${port}/. Otherwise stop the other program, or choose another port with --port. The workbench won't show there what you saved on this one.`,
    );
  });
  console.log(`\nbeliefcover is at ${url}   (Ctrl+C stops it)`);
  if (open && process.stdout.isTTY) openBrowser(url);
}
