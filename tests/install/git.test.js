// Installing from a git URL. Each test compiles the crate anew, so they are a stage of their own.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { at } from "../../scripts/lib/project.mjs";
import { commitWorkingTree } from "../../scripts/lib/snapshot.mjs";
import { LISTEN, project } from "./outside.js";

const LONG = { timeout: 1_800_000 };
const repository = project({});
const url = pathToFileURL(repository.folder).href;
// Dependencies stay compiled from one run to the next, apart from the checkout's own.
// Unoptimised, the crate's own check shares them with a user's project.
const cache = { CARGO_TARGET_DIR: at("target/outside"), CARGO_PROFILE_DEV_OPT_LEVEL: "0" };

beforeAll(() => commitWorkingTree(repository.folder));
afterAll(() => repository.remove());

test("the npm package installs from git, with no browser", LONG, ({ onTestFinished }) => {
  const user = project({ "main.js": `${LISTEN} console.log(heard);` });
  onTestFinished(user.remove);
  user.run("npm", ["install", `git+${url}`], { ...cache, CHROMIUM: "" });
  expect(user.run("node", ["main.js"])).toBe("0.85");
  user.run("npx", ["beliefcover", "site", "out"]);
  expect(readFileSync(join(user.folder, "out/index.html"), "utf8")).toContain("Turn on JavaScript");
});

test("the crate is a git dependency, with which its examples run", LONG, ({ onTestFinished }) => {
  const user = project({
    "Cargo.toml": `[package]\nname = "user"\nedition = "2024"\n[dependencies]\nbeliefcover = { git = "${url}" }`,
  });
  onTestFinished(user.remove);
  cpSync(at("examples"), join(user.folder, "src/bin"), { recursive: true });
  const examples = readdirSync(at("examples")).map((file) => file.replace(".rs", ""));
  expect(examples.length).toBeGreaterThan(0);
  for (const name of examples)
    expect(user.run("cargo", ["run", "--quiet", "--bin", name], cache)).toMatch(/\d/);
});

test("cargo package passes", LONG, () => {
  repository.run("cargo", ["package"], cache);
  expect(readdirSync(at("target/outside/package")).join()).toMatch(/beliefcover-.*\.crate/);
});
