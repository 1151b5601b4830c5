#!/usr/bin/env node
// The beliefcover command.
import { fstatSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { serve } from "./serve.js";
import { VERSION, writeSite } from "./site.js";

const USAGE = `beliefcover ${VERSION}

  beliefcover [--port N] [--no-open]   serve the playground on this computer
  beliefcover site DIR                 write the static site into DIR
  beliefcover run STUDY.json           print a study's result as JSON
  beliefcover --help | --version

A study is one call of the package. Its paths are relative to its own file:

  { "version": 1, "call": "value", "model": "tiger.pomdp", "request": { "policy": { "kind": "uniform" } } }`;

const OPTIONS = {
  port: { type: "string" },
  "no-open": { type: "boolean" },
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
    return parseArgs({ options: OPTIONS, allowPositionals: true });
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

async function main() {
  const { values, positionals } = readArguments();
  const [command, ...paths] = positionals;
  if (values.help) return print(USAGE);
  if (values.version) return print(VERSION);
  if (command === undefined) {
    const { port } = values;
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65536))
      usageError("--port takes a number from 0 to 65535");
    return serve({ port: port && Number(port), open: !values["no-open"] });
  }
  if (command !== "site" && command !== "run") usageError(`there is no command "${command}"`);
  const [option] = Object.keys(values);
  if (option) usageError(`${command} takes no --${option}`);
  if (paths.length !== 1) usageError(`${command} takes one ${command === "site" ? "folder" : "study file"}`);
  if (command === "site") return print(writeSite(paths[0]));
  const { runStudy, toJson } = await import("./study.js");
  const warn = (warning) => console.error(`beliefcover: warning: ${warning}`);
  await print(toJson(await runStudy(paths[0], warn)));
}

main().catch((error) => {
  console.error(`beliefcover: ${error.message}`);
  process.exitCode = 1;
});
