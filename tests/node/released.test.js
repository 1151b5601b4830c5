// What was written against version 0.1.0 keeps working. That version made the records in tests/released: never change them.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runStudy, toJson } from "../../cli/study.js";
import { at, readJson } from "../../scripts/lib/project.mjs";
import { parseAll } from "../../www/controls/settings.ts";
import { figures } from "../../www/figures/index.ts";
import { project } from "../install/outside.js";
import { fields, rounded } from "../released/compare.js";

const released = (name) => at(`tests/released/${name}`);

test("a TypeScript program still compiles, and gets the same results", ({ onTestFinished }) => {
  const user = project({
    "program.ts": readFileSync(released("program.ts")),
    "compare.js": readFileSync(released("compare.js")),
    "main.js": `import { rounded } from "./compare.js";
      import { stable, evaluations } from "./program.js";
      console.log(JSON.stringify({ stable: rounded(stable), evaluations }));`,
  });
  onTestFinished(user.remove);
  for (const path of ["package.json", "dist/package", "dist/wasm"])
    cpSync(at(path), join(user.folder, "node_modules/beliefcover", path), { recursive: true });
  user.run(
    "tsc",
    "program.ts --strict --declaration --module nodenext --target es2022 --lib es2022".split(" "),
  );

  const [found, recorded] = [
    JSON.parse(user.run("node", ["main.js"])),
    readJson("tests/released/program.json"),
  ];
  expect(found.stable).toMatchObject(recorded.stable);
  const present = fields(found.evaluations);
  expect(recorded.fields.filter((field) => !present.includes(field))).toEqual([]);
});

const studies = readJson("tests/released/studies.json");

test.each(Object.entries(studies))("%s still runs", async (name, recorded) => {
  const printed = toJson(await runStudy(released(`studies/${name}`), () => {}));
  expect(rounded(JSON.parse(printed))).toMatchObject(recorded);
  // A figure's data may change its shape, so none is recorded.
  if (Object.keys(recorded).length === 0) expect(printed).toContain('"basis"');
});

test("the command keeps its arguments", () => {
  const command = (...args) =>
    execFileSync(process.execPath, [at("cli/main.js"), ...args], { encoding: "utf8" });
  const printed = command("run", released("studies/coverage.study.json"));
  expect(rounded(JSON.parse(printed))).toMatchObject(studies["coverage.study.json"]);
  for (const flag of ["-v", "--version"]) expect(command(flag)).toMatch(/^\d+\.\d+\.\d+\n$/);
  for (const flag of ["-h", "--help"])
    expect(command("--port", "1", "--no-open", flag)).toContain("beliefcover site DIR");
});

test.each(Object.entries(readJson("tests/released/attributes.json")))(
  "the figure %s still takes each of its attributes, with every option and both ends of each range",
  async (name, attributes) => {
    const { settings } = await figures.get(name)();
    for (const [attribute, texts] of Object.entries(attributes)) {
      for (const text of texts) {
        const { values, problems } = parseAll(settings, (asked) => (asked === attribute ? text : null));
        expect({ problems, read: Object.keys(values).length }, `${attribute}="${text}"`).toEqual({
          problems: [],
          read: 1,
        });
      }
    }
  },
);
