#!/usr/bin/env node
// The beliefcover command.
import { fstatSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { EVALUATE_OPTIONS, evaluateArguments } from "./evaluate-arguments.js";
import { serve } from "./serve.js";
import { VERSION, writeSite } from "./site.js";

const USAGE = `beliefcover ${VERSION}

  beliefcover [--port N] [--no-open]   serve the playground on this computer
  beliefcover site DIR                 write the static site into DIR
  beliefcover run STUDY.json           print a study's result as JSON
  beliefcover evaluate LOG --target FILE…
                                       say what a policy is worth, or which of several is best
  beliefcover --help | --version

evaluate reads CSV, JSON Lines or Parquet, and policies as JSON. It also takes:

  --report OUT.html                    write a report to send or print
  --covariates A,B,…                   columns that were known before acting
  --role ROLE=COLUMN                   such as reward=profit or behaviorProbability=0.5
  --options FILE                       readLog's options as JSON, for stages or bins
  --discount G, --horizon N, --seed N  by default no discount, every step and a fixed seed

A study is one call of the package. Its paths are relative to its own file:

  { "version": 1, "call": "value", "model": "tiger.pomdp", "request": { "policy": { "kind": "uniform" } } }`;

const SERVE_OPTIONS = { port: { type: "string" }, "no-open": { type: "boolean" } };
const OPTIONS = {
  ...SERVE_OPTIONS,
  ...EVALUATE_OPTIONS,
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
};

/** @param {string} problem @returns {never} */
function usageError(problem) {
  console.error(`beliefcover: ${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ options: OPTIONS, allowPositionals: true, tokens: true });
  } catch (error) {
    return usageError(error.message.split(". ")[0]);
  }
}

/** Unlike console.log, this fails if the text can't be written in full. @param {string} text */
async function print(text) {
  try {
    // process.stdout does not notice when a disk fills up partway through a write.
    if (fstatSync(1).isFile()) return writeFileSync(1, `${text}\n`);
    await new Promise((resolve, reject) => {
      process.stdout.on("error", reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
    });
  } catch (error) {
    throw new Error(`cannot write the output: ${error.message}`);
  }
}

/** @param {string} warning */
const warn = (warning) => console.error(`beliefcover: warning: ${warning}`);

async function main() {
  const { values, positionals, tokens } = readArguments();
  const [command, ...paths] = positionals;
  if (values.help) return print(USAGE);
  if (values.version) return print(VERSION);
  if (![undefined, "site", "run", "evaluate"].includes(command))
    usageError(`there is no command "${command}"`);
  const taken = command === undefined ? SERVE_OPTIONS : command === "evaluate" ? EVALUATE_OPTIONS : {};
  const option = Object.keys(values).find((name) => !(name in taken));
  if (option) usageError(command ? `${command} takes no --${option}` : `--${option} belongs to evaluate`);
  if (command === undefined) {
    const { port } = values;
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65536))
      usageError("--port takes a number from 0 to 65535");
    return serve({ port: port && Number(port), open: !values["no-open"] });
  }
  if (command === "evaluate") {
    const given = evaluateArguments({ values, tokens }, usageError);
    const { evaluateFiles } = await import("./evaluate.js");
    return evaluateFiles(given, { print, warn });
  }
  if (paths.length !== 1) usageError(`${command} takes one ${command === "site" ? "folder" : "study file"}`);
  if (command === "site") return print(writeSite(paths[0]));
  const { runStudy, toJson } = await import("./study.js");
  await print(toJson(await runStudy(paths[0], warn)));
}

main().catch((error) => {
  console.error(`beliefcover: ${error.message}`);
  process.exitCode = 1;
});
