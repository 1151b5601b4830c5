import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import init, { evaluate, logFromColumns, readLog, readParquet, readParquetLog, writeLog } from "beliefcover";
import { beforeAll, expect, test } from "vitest";
import { at } from "../../scripts/lib/project.mjs";

const sample = (name) => readFileSync(at(`tests/samples/parquet/${name}`));
const request = { target: { kind: "uniform" }, discount: 0.9, estimators: [{ kind: "pdis" }] };

beforeAll(() => init());

test.each(["pandas", "polars", "spark"])("the Parquet that %s writes gives the CSV's log", async (tool) => {
  const expected = readLog(sample("visits.csv"));
  const log = logFromColumns(await readParquet(sample(`${tool}.parquet`)));
  expect([log.episodes, log.horizon, log.actions]).toEqual([60, 3, ["call", "wait"]]);
  expect([log.roles, log.warnings]).toEqual([expected.roles, expected.warnings]);
  expect(writeLog(log)).toEqual(writeLog(expected));
  expect(writeLog(await readParquetLog(sample(`${tool}.parquet`)))).toEqual(writeLog(expected));
});

test("a file that is not Parquet, or is cut short, is refused with the cause", async () => {
  const refusal = (source) => readParquet(source).catch(({ code, message }) => `${code}: ${message}`);
  expect(await refusal(sample("visits.csv"))).toMatch(/^syntax: .*use readLog/);
  expect(await refusal(sample("pandas.parquet").subarray(0, 2000))).toMatch(/^syntax: .*cut short/);
  expect(await refusal("visits.parquet")).toMatch(/^invalidRequest: .*not bytes/);
});

test("a study's log may be a Parquet file", ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = at("tests/samples/parquet/polars.parquet");
  writeFileSync(join(folder, "study.json"), JSON.stringify({ version: 1, call: "evaluate", log, request }));
  const { stdout } = spawnSync(process.execPath, [at("cli/main.js"), "run", join(folder, "study.json")]);
  expect(JSON.parse(stdout)).toEqual(evaluate(readLog(sample("visits.csv")), request));
});
