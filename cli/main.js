#!/usr/bin/env node
// The beliefcover command.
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
function misused(problem) {
  console.error(`beliefcover: ${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ options: OPTIONS, allowPositionals: true });
  } catch (error) {
    return misused(error.message.split(". ")[0]);
  }
}

async function main() {
  const { values, positionals } = readArguments();
  const [command, ...paths] = positionals;
  if (values.help) return console.log(USAGE);
  if (values.version) return console.log(VERSION);
  if (command === undefined) {
    const { port } = values;
    if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65536))
      misused("--port takes a number from 0 to 65535");
    return serve({ port: port && Number(port), open: !values["no-open"] });
  }
  if (command !== "site" && command !== "run") misused(`there is no command "${command}"`);
  const [option] = Object.keys(values);
  if (option) misused(`${command} takes no --${option}`);
  if (paths.length !== 1) misused(`${command} takes one ${command === "site" ? "folder" : "study file"}`);
  if (command === "site") return console.log(writeSite(paths[0]));
  const { runStudy, toJson } = await import("./study.js");
  console.log(
    toJson(await runStudy(paths[0], (warning) => console.error(`beliefcover: warning: ${warning}`))),
  );
}

main().catch((error) => {
  console.error(`beliefcover: ${error.message}`);
  process.exitCode = 1;
});
