import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import init, * as core from "beliefcover";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VERSION } from "../../cli/site.js";
import { at } from "../../scripts/lib/project.mjs";

const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
const uniform = { kind: "uniform" };
const command = (...args) =>
  spawnSync(process.execPath, [at("cli/main.js"), ...args], {
    cwd: folder,
    encoding: "utf8",
    timeout: 60_000,
  });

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

test.each([
  ["serve"],
  ["run"],
  ["--port", "high"],
  ["--colour"],
  ["site", "out", "--port", "1"],
  ["--port", "1", "site", "out"],
  ["site", "a", "b"],
])("misuse (%s) prints the usage", (...args) => {
  expect(command(...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("beliefcover site DIR"),
  });
});

test("site writes nothing when its pinned copy differs, and completes one that was cut short", () => {
  const pinned = join(folder, `pins/v${VERSION}`);
  expect(command("site", "pins").status).toBe(0);
  rmSync(join(pinned, "embed.js"));
  expect(command("site", "pins").status).toBe(0);
  expect(readFileSync(join(pinned, "embed.js"), "utf8")).toBe(readFileSync(at("dist/site/embed.js"), "utf8"));

  const asset = join(pinned, "assets", readdirSync(join(pinned, "assets"))[0]);
  writeFileSync(asset, "as first published");
  rmSync(join(folder, "pins/index.html"));
  expect(command("site", "pins")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`${basename(asset)} differs from this build`),
  });
  expect(readFileSync(asset, "utf8")).toBe("as first published");
  expect(readdirSync(join(folder, "pins"))).not.toContain("index.html");
});

test("site rewrites no one else's page", () => {
  expect(command("site", "site").status).toBe(0);
  const page = '<script type="module" src="embed.js"></script><belief-cover figure="table-1"></belief-cover>';
  mkdirSync(join(folder, "blog"));
  writeFileSync(join(folder, "blog/embed.js"), "someone else's");
  expect(command("site", "blog")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/embed\.js belongs to another/),
  });
  // Beside another site's embed.js, and beside our own.
  for (const site of ["blog", "site"]) {
    writeFileSync(join(folder, site, "index.html"), page);
    expect(command("site", site)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/index\.html belongs to another/),
    });
    expect(readFileSync(join(folder, site, "index.html"), "utf8")).toBe(page);
  }
  expect(readdirSync(join(folder, "blog"))).toEqual(["embed.js", "index.html"]);
  mkdirSync(join(folder, "course/manual"), { recursive: true });
  writeFileSync(join(folder, "course/manual/index.html"), page);
  expect(command("site", "course").stderr).toMatch(/manual.index\.html belongs to another/);
});

test("site updates a folder that an earlier version wrote", () => {
  mkdirSync(join(folder, "earlier/v0.0.1"), { recursive: true });
  const names = ["index.html", "workbench.html", "embed.html", "embed.js"];
  for (const name of names)
    for (const copy of ["earlier", "earlier/v0.0.1"])
      writeFileSync(join(folder, copy, name), `the earlier ${name}`);
  const line = (name) => `${createHash("sha256").update(`the earlier ${name}`).digest("hex")}  ${name}\n`;
  writeFileSync(join(folder, "earlier/.beliefcover.sha256"), names.map(line).join(""));
  expect(command("site", "earlier").status).toBe(0);
  expect(readFileSync(join(folder, "earlier/index.html"), "utf8")).toContain("<belief-cover");
  expect(readFileSync(join(folder, "earlier/v0.0.1/index.html"), "utf8")).toBe("the earlier index.html");
});

test.skipIf(process.platform !== "linux").each([
  ["a full disk", "$RUN > /dev/full"],
  ["a file that can't grow to hold it all", "trap '' XFSZ; ulimit -f 1; $RUN > cut.json"],
  ["a pipe whose reader has gone", "set -o pipefail; $RUN | true"],
])("output to %s is an error", (_, script) => {
  const request = { policy: uniform, episodes: 1000, horizon: 10 };
  writeFileSync(
    join(folder, "long.json"),
    JSON.stringify({ version: 1, call: "simulate", model: "studies/pump.pomdp", request }),
  );
  const words = [process.execPath, at("cli/main.js"), "run", "long.json"];
  const ran = spawnSync("bash", ["-c", script.replace("$RUN", '"$@"'), "bash", ...words], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(ran).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^beliefcover: cannot write the output: .*\n$/),
  });
});

test("with no command it serves the site, and nothing outside it", async () => {
  const server = spawn(process.execPath, [at("cli/main.js"), "--port", "0"]);
  try {
    const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
    expect(await (await fetch(url)).text()).toContain("<belief-cover");
    expect((await fetch(`${url}..%2F..%2Fpackage.json`)).status).toBe(404);
    const script = await fetch(`${url}v${VERSION}/embed.js`, { headers: { range: "bytes=5-1" } });
    expect(Object.fromEntries(script.headers)).toMatchObject({
      "access-control-allow-origin": "*",
      "content-type": "text/javascript",
    });
    expect(command("--port", new URL(url).port).stderr).toMatch(/is in use/);
  } finally {
    server.kill();
  }
});

test("when its usual port is busy it stops, since another would show none of the saved work", async () => {
  // If this fails, another program has made the port busy already.
  const other = createServer().listen(4173, "127.0.0.1");
  await once(other, "listening").catch(() => {});
  const ran = command("--no-open");
  other.close();
  expect(ran).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/4173 is in use.*saved/),
  });
});

test("Ctrl-C ends the command in the middle of a call", async () => {
  const model = { preset: { name: "rockSample", size: 7, rocks: 8 } };
  const study = { version: 1, call: "solve", model, request: { seconds: 600 } };
  writeFileSync(join(folder, "endless.json"), JSON.stringify(study));
  const child = spawn(process.execPath, [at("cli/main.js"), "run", join(folder, "endless.json")]);
  setTimeout(() => child.kill("SIGINT"), 1500);
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
});
