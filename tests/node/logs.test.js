import { expect, test } from "vitest";
import init, { logFromColumns, readLog, writeLog } from "../../dist/package/node.js";
import { previewColumns } from "../../dist/wasm/beliefcover.js";

await init();

const FILE = `id,user,t,obs.0,obs.1,action,reward,p,terminated
896748521681811844,ann,1,0.5,x,1,2,0.25,true
896748521681811844,ann,0,1,y,0,0,0.25,false
896748521681811845,bo,0,1,x,1,1,0.5,false
896748521681811846,ann,0,,x,0,4,0.5,true`;
const IDS = [896748521681811844n, 896748521681811844n, 896748521681811845n, 896748521681811846n];
const COLUMNS = {
  id: BigInt64Array.from(IDS),
  user: ["ann", "ann", "bo", "ann"],
  t: Uint8Array.of(1, 0, 0, 0),
  obs: [
    [0.5, "x"],
    [1, "y"],
    [1, "x"],
    [null, "x"],
  ],
  action: [1, "0", 1, 0],
  reward: Float64Array.of(2, 0, 1, 4),
  p: Float32Array.of(0.25, 0.25, 0.5, 0.5),
  terminated: [true, false, false, true],
};
const ROWS = IDS.map((_, row) =>
  Object.fromEntries(Object.entries(COLUMNS).map(([name, values]) => [name, values[row]])),
);
const OPTIONS = { columns: { treatmentProbability: { column: "p", action: 1 } } };

test("columns and rows give the log that their file does", () => {
  const expected = readLog(FILE, OPTIONS);
  expect(expected.roles).toMatchObject({ episode: "id", cluster: "user", step: "t", cost: null });
  for (const log of [logFromColumns(COLUMNS, OPTIONS), logFromColumns(ROWS, { columns: expected.roles })]) {
    expect(writeLog(log).text).toBe(writeLog(expected).text);
    expect(log.roles).toEqual(expected.roles);
  }
});

test("dates order the rows", () => {
  const row = (day, reward) => ({ id: 1, time: new Date(2024, 2, day), action: "a", reward });
  expect(writeLog(logFromColumns([row(9, 2), row(1, 7)])).text).toMatch(/a,7,.*\n.*a,2,/);
});

test("what is not a table is refused with its place", () => {
  const circular = { action: 1, reward: 1 };
  circular.self = circular;
  for (const [source, words] of [
    [FILE, "use readLog"],
    [[], "no rows"],
    [[[1, 2]], "Row 1 (index 0) is not an object"],
    [[circular], "levels of nesting"],
    [{ action: [1], reward: 1 }, '"reward" is not an array'],
    [{ action: [1, 2], reward: [1] }, '"reward" has 1 value, and "action" has 2'],
    [{ action: [1, 2], reward: [1, Number.NaN] }, 'row 2 (index 1): Column "reward" is blank'],
    [{ action: [() => 1], reward: [1] }, '"action" is not data at index 0'],
  ])
    expect(() => logFromColumns(source)).toThrow(words);
});

const VISITS = Array.from({ length: 60 }, (_, i) => ({
  variant: i % 2 ? "new" : "control",
  age: 20 + ((i * 7) % 30),
  converted: i % 5 === 0,
  revenue: (i * 13) % 17,
  basket: i % 5 ? 0 : 1 + i * i,
}));

test("an A/B test's outcomes are its reward, and never suggested as covariates", () => {
  expect(logFromColumns(VISITS).roles).toMatchObject({ action: "variant", reward: "converted" });
  const { suggestedCovariates, afterAction } = previewColumns(VISITS);
  expect([suggestedCovariates, afterAction.map(({ name }) => name)]).toEqual([["age"], ["basket"]]);
});

test("a bin begins at its edge, and edges that divide nothing are reported", () => {
  const binned = (edges) => logFromColumns(VISITS, { columns: { observation: { name: "age", edges } } });
  const log = binned([27, 41]);
  const rows = writeLog(log).text.split("\n").slice(1, 5);
  // The first four ages are 20, 27, 34 and 41.
  const bins = rows.map((row) => log.observations.findIndex((name) => row.includes(`,${name},`)));
  expect([log.observations, bins]).toEqual([
    ["age < 27", "27 ≤ age < 41", "age ≥ 41"],
    [0, 1, 1, 2],
  ]);
  expect(log.warnings.join()).not.toContain("one bin");
  expect(binned([240, 480]).warnings.join()).toContain('"age" falls in one bin, "age < 240"');
  expect(() => binned([41, 27])).toThrow('edges of "age" in rising order');
});

test("a list of columns is not taken as the roles in order", () => {
  expect(() => readLog(FILE, { columns: ["user"] })).toThrow("a column for each role, but found an array");
});
