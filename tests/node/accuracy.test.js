import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { at } from "../../scripts/lib/project.mjs";

const rowsOf = (text) => text.match(/^\| .*\d.*$/gm).map((row) => row.replace(/ +/g, " "));

test("the estimators meet their targets, and the docs hold today's errors @slow", {
  timeout: 300_000,
}, () => {
  const printed = execFileSync(process.execPath, [at("benches/accuracy.mjs")], { encoding: "utf8" });
  expect(rowsOf(readFileSync(at("docs/evidence.md"), "utf8"))).toEqual(
    expect.arrayContaining(rowsOf(printed)),
  );
});
