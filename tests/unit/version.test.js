import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { VERSION } from "../../cli/site.js";
import { at } from "../../scripts/lib/project.mjs";

test.each([
  ["Cargo.toml", /^version = "(.+)"/gm],
  ["python/Cargo.toml", /^version = "(.+)"/gm],
  ["package-lock.json", /"name": "beliefcover",\s+"version": "(.+)"/g],
  ["CITATION.cff", /^version: (.+)/gm],
  ["CHANGELOG.md", /^[\s\S]+?\n## (.+)/g],
  ["README.md", /beliefcover-([\d.]+)\.tgz/g],
  ["docs/install.md", /beliefcover-([\d.]+)\.tgz/g],
  ["docs/embedding.md", /\bv([\d.]+)\//g],
])("%s names the package's version", (path, pattern) => {
  const named = [...readFileSync(at(path), "utf8").matchAll(pattern)].map(([, version]) => version);
  expect(new Set(named)).toEqual(new Set([VERSION]));
});
