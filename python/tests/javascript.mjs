// node javascript.mjs node|browser: prints as JSON what the script on standard input returns. It has the npm package as `api`.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import sirv from "sirv";
import { launchChromium } from "../../scripts/lib/browsers.mjs";
import { at } from "../../scripts/lib/project.mjs";

async function run({ module, script }, readFileSync) {
  const api = await import(module);
  await api.default();
  const AsyncFunction = (async () => {}).constructor;
  const result = await new AsyncFunction("api", "readFileSync", script)(api, readFileSync);
  return JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value));
}

async function inBrowser(script) {
  const browser = await launchChromium();
  const blank = (_, response) => response.writeHead(200, { "content-type": "text/html" }).end();
  const server = createServer(sirv(at("dist"), { onNoMatch: blank }));
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return await page.evaluate(run, { module: "/package/index.js", script });
  } finally {
    await browser.close();
    server.close();
  }
}

const script = readFileSync(0, "utf8");
const inNode = () => run({ module: "beliefcover", script }, readFileSync);
console.log(await (process.argv[2] === "browser" ? inBrowser(script) : inNode()));
