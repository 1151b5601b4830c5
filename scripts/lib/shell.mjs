// Running other programs, with the project's own tools on the PATH.
import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { at } from "./project.mjs";

// `npm pack` keeps standard output for the tarball's name.
const packing = process.env.npm_lifecycle_event === "prepare";
if (packing) console.log = console.error;

const windows = process.platform === "win32";

// .tools/bin and .tools/rust are filled only when the PATH's own copy is missing or unsuitable, so they go first.
process.env.PATH = [
  at(".tools/bin"),
  at(".tools/rust/bin"),
  at("node_modules/.bin"),
  process.env.PATH,
  join(homedir(), ".cargo/bin"),
  at(".tools/wasm-pack/bin"),
  at(".tools/firefox/bin"),
  at(".tools/actionlint/bin"),
].join(delimiter);

/** A failure that the user can fix; its message says how. */
export class Failure extends Error {}

/** The full path of the first of these programs that is on the PATH. @param {...string} names */
export function which(...names) {
  const folders = process.env.PATH.split(delimiter);
  const endings = windows ? [".exe", ".cmd"] : [""];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((end) => join(folder, name + end))))
    .find(existsSync);
}

/** The arguments of `spawn` for a program run in the checkout. @param {string} command @param {string[]} args */
function invocation(command, args, options = {}) {
  // Windows runs npm and the packages' commands through .cmd files, which need a shell.
  const shell = windows && Boolean(which(command)?.endsWith(".cmd"));
  const stdio = ["inherit", packing ? 2 : "inherit", "inherit"];
  return [command, shell ? args.map((arg) => `"${arg}"`) : args, { cwd: at("."), shell, stdio, ...options }];
}

/** Runs a program, showing its output, and returns whether it succeeded. @param {string} command @param {string[]} args */
export const attempt = (command, args, options = {}) =>
  spawnSync(...invocation(command, args, options)).status === 0;

/** Starts a program, and resolves when it has ended or failed to start. @param {string} command @param {string[]} args */
export const inBackground = (command, args, options = {}) =>
  new Promise((resolve) =>
    spawn(...invocation(command, args, options))
      .on("close", resolve)
      .on("error", resolve),
  );

const failed = (command, args) => new Failure(`This failed: ${command} ${args.join(" ")}`);

/** Runs a program, showing its output, and throws if it fails. @param {string} command @param {string[]} args */
export function run(command, args, options = {}) {
  if (!attempt(command, args, options)) throw failed(command, args);
}

/** As `run`, but other programs can run meanwhile. @param {string} command @param {string[]} args */
export async function runAlongside(command, args) {
  if ((await inBackground(command, args)) !== 0) throw failed(command, args);
}

/** As Promise.all, but it waits for every job before it fails, so that no program is left running. */
export async function together(jobs) {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

/** What a program prints, or "" if it is missing or fails. @param {string} command @param {string[]} args */
export function output(command, args) {
  const result = spawnSync(...invocation(command, args, { encoding: "utf8", stdio: "pipe" }));
  return result.status === 0 ? result.stdout.trim() : "";
}

/** Announces a step. @param {string} text */
export const step = (text) => console.log(`\n▸ ${text}`);

/** Runs a script's body, showing a Failure as its message alone. @param {() => unknown} body */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    console.error(error instanceof Failure ? `\n✗ ${error.message}` : error);
    process.exit(1);
  }
}
