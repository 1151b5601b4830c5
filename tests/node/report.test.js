// The report, and the command that writes it.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import init, { compare, evaluate, preset, readLog, report, simulate, splitLog, writeLog } from "beliefcover";
import { afterAll, expect, test } from "vitest";
import { at } from "../../scripts/lib/project.mjs";

await init();

const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
afterAll(() => rmSync(folder, { recursive: true }));

const save = (name, content) =>
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
const command = (...args) =>
  spawnSync(process.execPath, [at("cli/main.js"), ...args], { cwd: folder, encoding: "utf8" });
const always = (action) => ({ kind: "rules", otherwise: { [action]: 1 } });
const table = (header, rows, row) => [header, ...Array.from({ length: rows }, (_, i) => row(i))].join("\n");
const asText = (html) =>
  html.replaceAll("&quot;", '"').replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Runs the study that a report holds. */
function repeat(html) {
  save("study.json", asText(html.match(/<pre>([^<]*)<\/pre>/)[1]));
  const { status, stdout, stderr } = command("run", "study.json");
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

// A call earns 2 more than waiting, so the means are 1,002.5 and 1,000.5.
const TRIAL = table("age,arm,profit", 400, (i) => {
  const called = i % 2;
  return `${20 + ((i * 7) % 41)},${called ? "call" : "wait"},${1000 + 2 * called + ((i >> 1) % 2)}`;
});
const OPTIONS = { columns: { covariates: ["age"], reward: "profit", behaviorProbability: 0.5 } };
const ROLES = ["--covariates", "age", "--role", "reward=profit", "--role", "behaviorProbability=0.5"];
const TARGETS = { wait: always("wait"), call: always("call") };
const trial = readLog(TRIAL, OPTIONS);
save("trial.csv", TRIAL);
for (const [name, policy] of Object.entries(TARGETS)) save(`${name}.json`, policy);

test("the command compares its targets, and its report's study repeats that", () => {
  const settings = ["--seed", "3", "--discount", "0.5", "--report", "out.html"];
  const ran = command("evaluate", "trial.csv", "--target", "wait.json", "call.json", ...ROLES, ...settings);
  expect(ran.status, ran.stderr).toBe(0);
  expect(ran.stdout).toContain('The log shows "call" to be the best of these.');
  expect(ran.stdout).toMatch(/\nwait +1,000\.(49|50)\d .* beaten by another\ncall +1,002\.(49|50)\d /);
  const expected = compare(trial, { targets: TARGETS, discount: 0.5, seed: 3 });
  expect(repeat(readFileSync(join(folder, "out.html"), "utf8"))).toEqual(expected);
});

test("with no target, the command compares the arms, and says what it took to be the study", () => {
  const ran = command("evaluate", "trial.csv", ...ROLES, "--report", "arms.html");
  const [html, study] = [
    readFileSync(join(folder, "arms.html"), "utf8"),
    "400 episodes, each assigned once to one of 2 arms",
  ];
  expect(ran.stdout).toMatch(/\ncall +1,002\.(49|50)\d .*\nwait +1,000\.(49|50)\d .* beaten by another/);
  for (const text of [ran.stderr, asText(html)]) expect(text).toContain(study);
  expect(repeat(html)).toEqual(compare(trial, { discount: 1 }));
});

test("a study repeats a held-out part, with the roles that the log had", () => {
  const { heldOut } = splitLog(trial, { seed: 5, share: 0.7 });
  const request = { target: always("call"), discount: 1, seed: 9, estimators: [{ kind: "wis" }] };
  const result = evaluate(heldOut, request);
  const split = { seed: 5, share: 0.7, part: "heldOut" };
  const { html } = report(heldOut, { request, result, file: "trial.csv", split });
  expect(html).toContain("280 episodes");
  expect(repeat(html)).toEqual(result);

  const log = { path: "trial.csv", ...OPTIONS };
  save("split.json", { version: 1, call: "splitLog", log, request: { seed: 5, share: 0.7 } });
  expect(JSON.parse(command("run", "split.json").stdout).heldOut).toEqual(writeLog(heldOut));
});

test("a study holds the model that its request had", () => {
  const { model, target } = preset({ name: "tiger" });
  const heard = (i) => `${i >> 1},${i % 3 ? "hear-left" : "hear-right"},listen,-1,1`;
  const text = table("episode,obs,action,reward,action_prob", 60, heard);
  save("tiger.csv", text);
  const [log, request] = [readLog(text), { model, target, discount: 0.9, estimators: [{ kind: "pdis" }] }];
  const result = evaluate(log, request);
  expect(repeat(report(log, { request, result, file: "tiger.csv" }).html)).toEqual(result);
});

test("one table gives one summary as CSV, JSON Lines and Parquet", () => {
  const csv = at("tests/samples/parquet/visits.csv");
  const [names, ...rows] = writeLog(readLog(readFileSync(csv)))
    .text.trim()
    .split("\n")
    .map((line) => line.split(","));
  const line = (row) => JSON.stringify(Object.fromEntries(names.map((name, index) => [name, row[index]])));
  save("visits.jsonl", rows.map(line).join("\n"));
  save("saved.json", { version: 1, policy: always("call") });
  const [first, ...others] = [csv, "visits.jsonl", at("tests/samples/parquet/polars.parquet")].map(
    (log) => command("evaluate", "--target", "saved.json", log, "--horizon", "1").stdout,
  );
  expect(first).toContain("The target's estimated value is");
  expect(others).toEqual([first, first]);
});

test("a user's text stays text", () => {
  const odd = "</pre></title><script>x</script><img src=y>&amp;\u001b[2J";
  const log = readLog(TRIAL.replace("age", odd).replaceAll("call", odd), {
    columns: { ...OPTIONS.columns, covariates: [odd] },
  });
  const rules = [{ when: { [odd]: { above: 30 } }, probabilities: { [odd]: 1 } }];
  const request = { targets: { [odd]: { ...always("wait"), rules }, wait: always("wait") }, discount: 1 };
  const { html, summary } = report(log, { request, result: compare(log, request), file: odd, title: odd });
  expect(html).not.toMatch(/<(script|img|link|iframe)|url\(|@import/);
  expect(asText(html.match(/<h1>(.*)<\/h1>/)[1])).toBe(odd);
  expect(Object.keys(JSON.parse(asText(html.match(/<pre>([^<]*)</)[1])).request.targets)).toEqual([
    odd,
    "wait",
  ]);
  expect(summary).toContain("<script>");
  expect(summary).not.toContain("\u001b");
});

test("every style applies only inside the report", () => {
  const request = { target: always("call"), discount: 1 };
  const [, style] = report(trial, { request, result: evaluate(trial, request) }).html.match(
    /<style>(.*)<\/style>/s,
  );
  const selectors = style.match(/^.*\{$/gm).map((line) => line.replaceAll(/\(.*?\)/g, ""));
  expect(selectors.filter((line) => !/^\s*(\.beliefcover-report[^,]*|@media.*)$/.test(line))).toEqual([]);
});

test("a log that can't answer gets no number", () => {
  const row = (i) => `${Math.floor(i / 40)},${(i * i + (i >> 3)) % 3 ? "wait" : "call"},${i % 5},0.5`;
  const log = readLog(table("episode,action,reward,action_prob", 800, row));
  const request = { target: always("call"), discount: 1, estimators: [{ kind: "wpdis" }] };
  const result = evaluate(log, request);
  expect([result.headline, result.estimates[0].value?.basis]).toEqual([null, "estimate"]);
  const { html, summary } = report(log, { request, result });
  expect(summary).toContain("The log can't tell what the target is worth.");
  expect(html).not.toContain("<table>");
  expect(html).toContain("there is no study");

  const several = { targets: TARGETS, discount: 1, estimator: { kind: "wpdis" } };
  expect(report(log, { request: several, result: compare(log, several) }).summary).toMatch(
    /\nwait +none +none +unsupported\ncall +none +none +unsupported/,
  );
});

test("the question says what the answer sums", () => {
  const { model, behavior } = preset({ name: "wear" });
  const log = simulate(model, { policy: behavior, episodes: 500, horizon: 10 });
  const question = (settings) => {
    const request = { model, target: behavior, discount: 0.5, ...settings };
    return report(log, { request, result: evaluate(log, request) }).summary.split("\n")[0];
  };
  expect(question({ horizon: 2 })).toContain("first 2 steps, with a discount of 0.5");
  expect(question({ estimators: [{ kind: "lstd", infinite: true }] })).toContain("endless");
});

test("a result that is not its request's is refused", () => {
  const request = { targets: TARGETS, discount: 1 };
  const result = compare(trial, request);
  for (const [given, words] of [
    [{ request: { target: always("call"), discount: 1 }, result }, "not what evaluate returned"],
    [{ request: { ...request, targets: { call: always("call") } }, result }, "not what compare returned"],
    [{ request, result: { ...result, targets: [] } }, "not what compare returned"],
    [{ result }, 'missing the field "request"'],
    [{ request, result, titel: "" }, 'no field "titel"'],
  ])
    expect(() => report(trial, given)).toThrow(words);
});

test("a question lists flags, each of which answers it", () => {
  save(
    "uneven.csv",
    table("arm,reward", 500, (i) => `${i % 5 ? "old page" : "new"},${i % 7 ? i % 3 : ""}`),
  );
  const run = (flags) => command("evaluate", "uneven.csv", "--target", "uniform.json", ...flags);
  save("uniform.json", { kind: "uniform" });
  const offered = ({ stderr }) =>
    stderr
      .match(/^ +--.*$/gm)
      .map((line) => line.match(/'.*?'|\S+/g).map((word) => word.replaceAll("'", "")));
  const stated = ["--role", "behaviorProbability=0.5"];
  const [zero] = offered(run(stated));
  expect(zero).toEqual(["--set", "blank=zero"]);
  const splits = offered(run([...stated, ...zero]));
  expect(splits[0]).toContain("behaviorProbability=new:0.2,old page:0.8");
  for (const flags of splits) expect(run([...stated, ...zero, ...flags]).status).toBe(0);
});

save("list.json", [always("call")]);
save("cut.json", '{\n"kind": "uniform",\n}');
save("both.json", TARGETS);
save("blank.csv", "action,reward\ncall,1\nwait,\n");

test.each([
  ["--seed 1", 2, /takes a log file/],
  ["--target wait.json call.json trial.csv", 2, /give the log before --target/],
  ["trial.csv --target call.json --covariates age site", 2, /"site" is neither the log nor a --target/],
  ["trial.csv --target call.json --discount 0,9", 2, /--discount takes a number/],
  ["trial.csv --target call.json --role profit", 2, /ROLE=COLUMN/],
  ["trial.csv --target call.json --role rewards=profit", 1, /no field "rewards".*reward,/],
  ["trial.csv --target call.json", 1, /hold the reward.*--role/],
  ["trial.csv --target lost.json", 1, /lost\.json: there is no such file/],
  ["trial.csv --target list.json", 1, /list\.json: it must hold a policy/],
  ["trial.csv --target cut.json", 1, /cut\.json: it is not valid JSON on line 3/],
  ["trial.csv --target both.json call.json", 1, /two targets are named "call"/],
  ["blank.csv --target call.json", 1, /blank\.csv:3: .*reward/],
  ["trial.csv --target call.json --report ./trial.csv", 1, /would replace trial\.csv/],
])("evaluate %s is refused", (words, status, complaint) => {
  expect(command("evaluate", ...words.split(" "))).toMatchObject({
    status,
    stdout: "",
    stderr: expect.stringMatching(complaint),
  });
});

test("the summary is printed even if the report can't be written", () => {
  const ran = command(
    "evaluate",
    "trial.csv",
    "--target",
    "both.json",
    ...ROLES,
    "--report",
    "lost/out.html",
  );
  expect(ran).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("to be the best"),
    stderr: expect.stringContaining("cannot write lost/out.html"),
  });
});
