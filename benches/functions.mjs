// npm run bench -- functions [NAME...] [--only node,python,command] [--scale 0.1] [--installed]: every function's time and growth.
// --installed uses the Python package as it is.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CALL_NAMES } from "../cli/study.js";
import init, * as api from "../dist/package/node.js";
import { at } from "../scripts/lib/project.mjs";
import { ensureRequirements, installPackage, PYTHON } from "../scripts/lib/python.mjs";
import { Failure, main, step } from "../scripts/lib/shell.mjs";
import { cases } from "./lib/function-cases.mjs";
import { cpuSeconds } from "./lib/measure.mjs";
import { count, rough, table } from "./lib/report.mjs";

/** A call is repeated until its runs have taken this long, and the least time counts. */
const SECONDS = 0.15;
const SCRIPT = at("benches/peers/functions.py");
const TO_PARQUET = "import pandas, sys; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[1])";
const REPORT_TIME = `data:text/javascript,import { writeSync } from "node:fs";
  process.on("exit", () => writeSync(3, JSON.stringify(process.cpuUsage())));`;

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function spawned(command, args, stdio = ["ignore", "pipe", "pipe"]) {
  const ran = spawnSync(command, args, { stdio, encoding: "utf8" });
  if (ran.status !== 0) throw new Error(ran.stderr?.trim().split("\n").at(-1));
  return ran.output;
}

const python = (...args) => spawned(PYTHON, ["-B", SCRIPT, ...args])[1];

/** Writes a case's files, and returns the path of a job that names them. */
function saved(folder, name, { options = {}, request = {}, ...files }) {
  const job = { name, options, request };
  for (const [kind, content] of Object.entries(files)) {
    job[kind] = `${folder}.${kind}`;
    writeFileSync(job[kind], content);
  }
  if (name.startsWith("readParquet")) spawned(PYTHON, ["-c", TO_PARQUET, job.source]);
  writeFileSync(`${folder}.json`, JSON.stringify(job));
  return `${folder}.json`;
}

/** Reads what a job's call is given, and returns the call. */
function callInNode(job) {
  const { name, options, request } = job;
  const source = job.source && readFileSync(job.source);
  const model = job.model && api.readModel(readFileSync(job.model));
  const log = job.log && api.readLog(readFileSync(job.log), options);
  if (request.beliefs) request.beliefs = Float64Array.from(request.beliefs);
  const result = name === "report" && api.compare(log, request);
  const unusual = {
    readModel: () => api.readModel(source),
    readPolicy: () => api.readPolicy(model, source),
    readLog: () => api.readLog(source, options),
    readParquet: () => api.readParquet(source),
    readParquetLog: () => api.readParquetLog(source, options),
    logFromColumns: () => api.logFromColumns(request, options),
    writePolicy: () => api.writePolicy(model, request.policy, { format: request.format }),
    loggedBeliefs: () => api.loggedBeliefs(model, { log }),
    report: () => api.report(log, { request, result }),
  };
  const subject = [log ?? model ?? []].flat();
  return unusual[name] ?? (() => api[name](...subject, log && model ? { ...request, model } : request));
}

async function inNode(path) {
  const call = callInNode(readJson(path));
  let least = Infinity;
  for (let spent = 0; spent < SECONDS; ) {
    const started = cpuSeconds();
    const result = await call();
    const seconds = cpuSeconds() - started;
    [least, spent] = [Math.min(least, seconds), spent + seconds];
    for (const handle of [result, result.model, result.training, result.heldOut]) handle?.free?.();
  }
  return least;
}

/** The whole of one process: starting, reading the files, the call, and printing its result. */
function inCommand(path) {
  const { name, model, source, log, options, request } = readJson(path);
  const study = { version: 1, call: name, model: model ?? source, log: log && { path: log, ...options } };
  writeFileSync(`${path}.study`, JSON.stringify(source ? study : { ...study, request }));
  const args = ["--import", REPORT_TIME, at("cli/main.js"), "run", `${path}.study`];
  const { user, system } = JSON.parse(
    spawned(process.execPath, args, ["ignore", "ignore", "pipe", "pipe"])[3],
  );
  return (user + system) / 1e6;
}

const oneByOne = (time) => async (paths) => {
  const all = [];
  for (const path of paths) all.push(await Promise.resolve(path).then(time).catch(String));
  return all;
};

/** Each has its public `functions`, and a way to `time` some jobs, which gives each one's seconds or its error. */
const INTERFACES = {
  python: {
    title: "Python",
    functions: () => JSON.parse(python("functions")),
    time: (paths) => JSON.parse(python("time", String(SECONDS), ...paths)),
  },
  node: {
    title: "Node",
    functions: () => Object.keys(api).filter((name) => name !== "default"),
    time: oneByOne(inNode),
  },
  command: { title: "The command", functions: () => CALL_NAMES, time: oneByOne(inCommand) },
};

function cells(times) {
  if (!times) return ["–", "–"];
  if (times.some((time) => typeof time === "string")) return ["failed", "–"];
  return [times.map((time) => rough(1000 * time)).join(" → "), `${(times[1] / times[0]).toFixed(1)}×`];
}

await main(async () => {
  const { positionals: named, values } = parseArgs({
    allowPositionals: true,
    options: { only: { type: "string" }, scale: { type: "string" }, installed: { type: "boolean" } },
  });
  if (process.env.BELIEFCOVER_WRITE_DOCS && (named.length > 0 || values.only || values.scale))
    throw new Failure("The docs hold the whole table. Leave out --write, or the other arguments.");
  const ways = Object.keys(INTERFACES)
    .filter((name) => values.only?.includes(name) ?? true)
    .map((name) => INTERFACES[name]);
  ensureRequirements("python/tests/requirements.txt");
  if (ways.includes(INTERFACES.python) && !values.installed) installPackage("release");
  await init();
  const functions = ways.map((way) => way.functions());
  const missing = [...functions.flat(), ...named].filter((name) => !cases.some((one) => one.name === name));
  if (missing.length > 0)
    throw new Failure(`Nothing times ${missing.join(", ")}. Add a case to benches/lib/function-cases.mjs.`);

  const folder = mkdtempSync(join(tmpdir(), "beliefcover-bench-"));
  try {
    step("Making the inputs");
    const rows = cases
      .filter(({ name }) => functions.flat().includes(name) && (named.length === 0 || named.includes(name)))
      .map(({ name, unit, size, make }, index) => {
        const sizes = [1, 10].map((times) => times * Math.max(2, Math.round(size * (values.scale ?? 1))));
        const jobs = sizes.map((each) => saved(join(folder, `${index}-${each}`), name, make(each)));
        return { name, input: `${sizes.map(count).join(" → ")} ${unit}`, jobs, times: [] };
      });
    for (const [column, { title, time }] of ways.entries()) {
      step(title);
      const own = rows.filter(({ name }) => functions[column].includes(name));
      const times = await time(own.flatMap(({ jobs }) => jobs));
      for (const row of own) row.times[column] = times.splice(0, 2);
    }
    table(
      "functions",
      ["Function", "Input", ...ways.flatMap(({ title }) => [`${title} (ms)`, "Growth"])],
      rows.map(({ name, input, times }) => [
        `\`${name}\``,
        input,
        ...ways.flatMap((_, i) => cells(times[i])),
      ]),
    );
    const errors = rows.flatMap(({ name, times }) =>
      times.flat().flatMap((time) => (typeof time === "string" ? `${name}: ${time}` : [])),
    );
    if (errors.length > 0) throw new Failure([...new Set(errors)].join("\n"));
  } finally {
    rmSync(folder, { recursive: true });
  }
});
