// What users stored with an earlier release still opens. Those releases made the records in tests/released: never change them.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { runStudy, toJson } from "../../cli/study.js";
import { at, readJson } from "../../scripts/lib/project.mjs";
import { parseAll } from "../../www/controls/settings.ts";
import { retired } from "../../www/element/migrations.ts";
import { figures } from "../../www/figures/index.ts";

const released = (name) => at(`tests/released/${name}`);

/** A result as plain JSON, to ten digits. The wording of warnings is left out, since it may change. */
const rounded = (result) =>
  JSON.parse(
    JSON.stringify(result, (key, value) => {
      if (key === "warnings") return Array.isArray(value);
      if (ArrayBuffer.isView(value)) return { typed: Array.from(value) };
      return typeof value === "number" ? Number(value.toPrecision(10)) : value;
    }),
  );

/** A result names its estimators as the migrated study does. */
const renamed = (result) => JSON.parse(JSON.stringify(result).replaceAll("truncatedIs", "windowedIs"));

const studies = readJson("tests/released/studies.json");
// These pin the values of named estimators that fit nothing, and leave the default answer free to improve.
const later = readJson("tests/released/7fbff6d/studies.json");
const inFolder = (folder, results) =>
  Object.entries(results).map(([name, result]) => [`${folder}/${name}`, result]);

test.each([...inFolder("studies", studies), ...inFolder("7fbff6d", later)])(
  "%s still runs",
  async (name, recorded) => {
    const printed = toJson(await runStudy(released(name), () => {}));
    expect(rounded(JSON.parse(printed))).toMatchObject(renamed(recorded));
    // A figure's data may change its shape, so none is recorded.
    if (Object.keys(recorded).length === 0) expect(printed).toContain('"basis"');
  },
);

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
      if (retired(name, "settings").includes(attribute)) continue;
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
