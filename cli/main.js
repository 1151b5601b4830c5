#!/usr/bin/env node
// The beliefcover command.
import { fstatSync, writeFileSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";
import { addEvaluateOptions, evaluateArguments } from "./evaluate-arguments.js";
import { DEFAULT_PORT, serve } from "./serve.js";
import { VERSION, writeSite } from "./site.js";

const STUDY = `
A study is one call of the package. Its paths are relative to its own file:

  { "version": 1, "call": "value", "model": "tiger.pomdp", "request": { "policy": { "kind": "uniform" } } }`;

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

/** @param {string} text */
function parsePort(text) {
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new InvalidArgumentError("--port takes a number from 0 to 65535.");
}

const program = new Command("beliefcover")
  .configureHelp({ subcommandTerm: (command) => `beliefcover ${command.name()} ${command.usage()}` })
  .configureOutput({
    outputError: (text, write) =>
      write(`beliefcover: ${text.replace(/^error: /, "")}\n${program.helpInformation()}`),
  })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .enablePositionalOptions()
  .description("With no command, serves the playground on this computer. Each command has its own --help.")
  .version(VERSION, "-v, --version")
  .option("--port <N>", "the port to serve on", parsePort, DEFAULT_PORT)
  .option("--no-open", "don't open a browser")
  .hook("preSubcommand", (_, command) => {
    if (["port", "open"].some((name) => program.getOptionValueSource(name) === "cli"))
      program.error(`${command.name()} takes neither --port nor --no-open`);
  })
  .action((options) => {
    if (program.args.length > 0) program.error(`there is no command "${program.args[0]}"`);
    return serve(options);
  });

program
  .command("site <DIR>")
  .usage("DIR")
  .description("write the static site into a folder")
  .action((folder) => print(writeSite(folder)));

// The core is loaded only by the commands that need it.
program
  .command("run <STUDY.json>")
  .usage("STUDY.json")
  .description("print a study's result as JSON")
  .addHelpText("after", STUDY)
  .action(async (path) => {
    const { runStudy, toJson } = await import("./study.js");
    await print(toJson(await runStudy(path, warn)));
  });

addEvaluateOptions(program.command("evaluate [LOG]"))
  .description("say what a policy is worth, or which of several is best")
  .action(async (_log, _options, command) => {
    const given = evaluateArguments(command);
    const { evaluateFiles } = await import("./evaluate.js");
    await evaluateFiles(given, { print, warn });
  });

// This comes last, since a command inherits the settings that were made before it.
await program
  .allowExcessArguments()
  .parseAsync()
  .catch((error) => {
    console.error(`beliefcover: ${error.message}`);
    process.exitCode = 1;
  });
