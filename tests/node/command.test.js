import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import init, * as core from "beliefcover";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VERSION } from "../../cli/site.js";
import { at } from "../../scripts/lib/project.mjs";

const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
const uniform = { kind: "uniform" };
const command = (...args) =>
  spawnSync(process.execPath, [at("cli/main.js"), ...args], { cwd: folder, encoding: "utf8" });

/** Runs a study from outside its own folder. */
function run(study) {
  const text =
    typeof study === "string" || Buffer.isBuffer(study) ? study : JSON.stringify({ version: 1, ...study });
  writeFileSync(join(folder, "studies/study.json"), text);
  return command("run", "studies/study.json");
}

function result(study) {
  const { status, stdout, stderr } = run(study);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(async () => {
  await init();
  mkdirSync(join(folder, "studies"));
  cpSync(at("docs/example-site/pump.pomdp"), join(folder, "studies/pump.pomdp"));
  writeFileSync(
    join(folder, "studies/broken.pomdp"),
    "discount: 0.9\nstates: 2\nactions: 1\nobservations: 1\nT: fly identity\n",
  );
});
afterAll(() => rmSync(folder, { recursive: true }));

test("a study reads its model from beside it, however its own file is encoded", () => {
  const study = { version: 1, call: "value", model: "pump.pomdp", request: { policy: uniform, horizon: 1 } };
  const text = `\ufeff${JSON.stringify(study, null, 2).replaceAll("\n", "\r\n")}`;
  // Half the time the pump runs, and is sound with probability 0.8; otherwise it earns 0.2.
  for (const form of [study, text, Buffer.from(text, "utf16le")])
    expect(result(form).value).toBeCloseTo(0.5, 12);
});

test("the study in the manual gives what the function gives", () => {
  const [, text] = readFileSync(at("docs/command.md"), "utf8").match(/```json\n([\s\S]+?)```/);
  const { model, request } = JSON.parse(text);
  const preset = core.preset(model.preset);
  expect(result(text)).toEqual(core.coverage(preset.model, { ...request, target: preset.target }));
});

test("a simulated log gives the same estimates in place and from a file", () => {
  const simulate = { policy: uniform, episodes: 50, horizon: 3, seed: 4 };
  const request = { target: uniform, discount: 0.9, estimators: [{ kind: "pdis" }] };
  writeFileSync(
    join(folder, "studies/log.csv"),
    result({ call: "simulate", model: "pump.pomdp", request: simulate }).text,
  );
  const [direct, read] = [{ simulate }, "log.csv"].map(
    (log) => result({ call: "evaluate", model: "pump.pomdp", log, request }).estimates[0].value.value,
  );
  expect(direct).toBeGreaterThan(0);
  expect(read).toBeCloseTo(direct, 12);
});

// Studies in the wild hold just these settings, so one that a figure gains needs a default in the core.
test.each(
  Object.entries({
    histories: { horizon: 4, epsilon: 0.25, model: "C", seed: 1 },
    "table-1": {
      horizon: 5,
      windowLength: 2,
      epsilon: 0.2,
      model: "A",
      target: "usual",
      exploration: 1,
      samples: 1000,
      seed: 1,
    },
    "example-1": { horizon: 5, epsilon: 0.1, blocks: 3, beta: 2, accuracy: 0.6, measureOwn: false, seed: 1 },
    "example-2": {
      mixing: 0.4,
      keep: 0.3,
      epsilon: 0.01,
      horizon: 5,
      beta: 2,
      accuracy: 0.8,
      measureOwn: false,
      seed: 1,
    },
  }),
)("a study of the figure %s, as first written, still runs", (name, settings) => {
  const request = { name, settings, target: uniform, behavior: uniform };
  expect(JSON.stringify(result({ call: "figure", model: "pump.pomdp", request }))).toContain('"basis"');
});

test("typed arrays are lists in a study and in its result", () => {
  const { centers, assignment } = result({
    call: "cover",
    request: { beliefs: [1, 0, 1, 0, 0, 1], dimension: 2, epsilon: 0.5 },
  });
  expect(centers).toHaveLength(2);
  expect(assignment.map((bin) => bin === assignment[0])).toEqual([true, true, false]);
});

test.each([
  ['{\n"version": 1,\n}', /not valid JSON on line 3/],
  [{ version: 2, call: "value" }, /"version" must be 1/],
  [{ call: "plot" }, /"call" must be one of .*coverage/],
  [{ call: "value", modle: "pump.pomdp" }, /no field "modle"/],
  [{ call: "value", request: {} }, /needs "model"/],
  [{ call: "evaluate", request: {} }, /needs "log"/],
  [{ call: "value", model: "lost.pomdp" }, /lost\.pomdp: there is no such file/],
  [{ call: "value", model: "broken.pomdp" }, /broken\.pomdp:5: (?!Line 5).*fly/],
  [{ call: "value", model: "pump.pomdp", request: { policy: uniform, horizn: 3 } }, /horizn/],
  [{ call: "value", model: "pump.pomdp", log: "log.csv" }, /value has no use for "log"/],
  [{ call: "fitModel", model: "pump.pomdp", log: "log.csv" }, /fitModel has no use for "model"/],
  [
    { call: "value", model: { preset: { name: "tiger" }, discount: 0.5 } },
    /"discount" can't go beside "preset"/,
  ],
  [
    { call: "value", model: "pump.pomdp", request: { policy: { file: "pump.alpha", epsilon: 0.1 } } },
    /"epsilon" can't go beside "file"/,
  ],
  [
    { call: "value", model: "broken.pomdp", request: { policy: { file: at("tests/samples/kiln.alpha") } } },
    /study\.json: broken\.pomdp:5/,
  ],
  [
    { call: "figure", model: "pump.pomdp", request: { name: "example-1-rings" } },
    /"name" must be one of .*table-1/,
  ],
])("the study %j is refused in one line", (study, complaint) => {
  const { status, stdout, stderr } = run(study);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(complaint);
  expect(stderr.trim().split("\n")).toHaveLength(1);
});

test.each([["serve"], ["run"], ["--port", "high"], ["--colour"], ["site", "out", "--port", "1"]])(
  "misuse (%s) prints the usage",
  (...args) => {
    expect(command(...args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("beliefcover site DIR"),
    });
  },
);

test("site rewrites neither a pinned copy nor someone else's page", () => {
  const pinned = join(folder, `site/v${VERSION}/embed.js`);
  expect(command("site", "site").status).toBe(0);
  expect(readFileSync(pinned, "utf8")).toBe(readFileSync(at("dist/site/embed.js"), "utf8"));
  writeFileSync(pinned, "as first published");
  expect(command("site", "site").status).toBe(0);
  expect(readFileSync(pinned, "utf8")).toBe("as first published");

  writeFileSync(join(folder, "index.html"), "mine");
  expect(command("site", ".").stderr).toMatch(/belongs to another site/);
  expect(existsSync(join(folder, "embed.js"))).toBe(false);
});

test("with no command it serves the site, and nothing outside it", async () => {
  const server = spawn(process.execPath, [at("cli/main.js"), "--port", "0"]);
  try {
    const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
    expect(await (await fetch(url)).text()).toContain("<belief-cover");
    expect((await fetch(`${url}..%2F..%2Fpackage.json`)).status).toBe(404);
    expect(command("--port", new URL(url).port).stderr).toMatch(/is in use/);
  } finally {
    server.kill();
  }
});
