// The packed package, in a project of its own.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, createServer } from "vite";
import { VERSION } from "../../cli/site.js";
import { at } from "../../scripts/lib/project.mjs";
import { LISTEN, project } from "../install/outside.js";
import { expect, test } from "./support.js";

test.describe.configure({ mode: "serial" });

let user;

test.beforeAll(() => {
  user = project({
    "index.html": '<script type="module" src="./page.js"></script>',
    "page.js": `${LISTEN} document.title = heard;`,
    "main.js": `${LISTEN} console.log(heard);`,
    "names.js": 'console.log(Object.keys(await import("beliefcover")).join());',
    "typed.ts": `${LISTEN} export const text: string | undefined = heard;
      import type { BeliefcoverError, Policy, Quantity } from "beliefcover";
      export type Used = [BeliefcoverError["code"], Policy["kind"], Quantity["basis"]];
      // @ts-expect-error: an action is missing
      updateBelief(model, { belief: [1, 0], observation: 0 });
      // @ts-expect-error: the page's function is internal
      import { figure } from "beliefcover";
      // @ts-expect-error: a nested type has no public name
      import type { CoverageCoefficients } from "beliefcover";
      import { coverage } from "beliefcover";
      export const ratios = (...args: Parameters<typeof coverage>) => coverage(...args).history;
      // @ts-expect-error: the boundary's method is internal
      model.clone();
      // @ts-expect-error: the package declares none of a browser's globals
      document;`,
  });
  user.run("npm", ["install", user.run("npm", ["pack", at("."), "--ignore-scripts", "--silent"])]);
});
test.afterAll(() => user.remove());

test("the package works in Node, and exports the public names alone", () => {
  expect(user.run("node", ["main.js"])).toBe("0.85");
  const documented = readFileSync(at("docs/api.md"), "utf8");
  const names = user.run("node", ["names.js"]).split(",");
  expect(names).toContain("default");
  expect(names.filter((name) => name !== "default" && !documented.includes(`\`${name}`))).toEqual([]);
  expect(readdirSync(join(user.folder, "node_modules")).filter((name) => name[0] !== ".")).toEqual([
    "beliefcover",
  ]);
});

test("the package's types check, and catch a wrong request", () => {
  const options =
    "--strict --declaration --emitDeclarationOnly --module nodenext --target es2022 --lib es2022";
  expect(user.run("tsc", ["typed.ts", ...options.split(" ")])).toBe("");
});

test("the package's command opens Parquet", () => {
  const [log, request] = [at("tests/samples/parquet/polars.parquet"), { states: 1 }];
  user.write({ "study.json": JSON.stringify({ version: 1, call: "fitModel", log, request }) });
  const { text } = JSON.parse(user.run("npx", ["beliefcover", "run", "study.json"]));
  expect(JSON.parse(text).actions).toEqual(["call", "wait"]);
});

test("the package's command writes the site", () => {
  user.run("npx", ["beliefcover", "site", "out"]);
  for (const file of ["index.html", "workbench.html", "embed.html", "embed.js", "pictures/table-1.png"]) {
    expect(
      readFileSync(join(user.folder, `out/v${VERSION}`, file)).equals(readFileSync(at(`dist/site/${file}`))),
      file,
    ).toBe(true);
  }
});

test("the package works under Vite, built and in development", async ({ page, serve, origins }) => {
  const config = { root: user.folder, configFile: false, logLevel: "error" };
  await build(config);
  await page.goto(await serve(join(user.folder, "dist")));
  await expect(page).toHaveTitle("0.85");

  const server = await (await createServer({ ...config, server: { host: "127.0.0.1", port: 0 } })).listen();
  try {
    const [url] = server.resolvedUrls.local;
    origins.add(new URL(url).origin);
    await page.goto(url);
    await expect(page).toHaveTitle("0.85");
  } finally {
    await server.close();
  }
});
