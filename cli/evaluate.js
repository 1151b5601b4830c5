// `beliefcover evaluate`: from a log and policy files to a summary and a report.
import { statSync, writeFileSync } from "node:fs";
import { basename, parse } from "node:path";
import init, { compare, evaluate, report } from "../dist/package/node.js";
import { flagsFor } from "./evaluate-arguments.js";
import { inFiles, isObject, parseJson, parseLog, readFile } from "./files.js";

/** @param {string} path @param {string} expected */
function readObject(path, expected) {
  const bytes = readFile(path);
  try {
    const content = parseJson(bytes);
    if (!isObject(content)) throw new Error(`it must hold ${expected}`);
    return content;
  } catch (error) {
    throw inFiles([path], error);
  }
}

/** The policies of one file, each with its name. @param {string} path @param {string} name For a lone policy. */
function readTargets(path, name) {
  const expected = 'a policy, such as { "kind": "uniform" }, or an object with a policy under each name';
  const content = readObject(path, expected);
  if (typeof content.kind === "string") return [[name, content]];
  // As writePolicy writes it.
  if (content.version === 1 && content.policy && Object.keys(content).length === 2)
    return [[name, content.policy]];
  const named = Object.entries(content);
  if (named.length === 0 || !named.every(([, policy]) => typeof policy?.kind === "string"))
    throw new Error(`${path}: it must hold ${expected}`);
  return named;
}

/** @param {string[]} paths */
function readAllTargets(paths) {
  const stems = paths.map((path) => parse(path).name);
  const names = new Set(stems).size === stems.length ? stems : paths;
  const targets = paths.flatMap((path, index) => readTargets(path, names[index]));
  const repeated = targets.find(([name], index) => targets.findIndex(([other]) => other === name) < index);
  if (repeated) throw new Error(`two targets are named "${repeated[0]}". Rename one, or leave it out.`);
  return targets;
}

/** Refuses a report that would replace one of the inputs, under any of its names. @param {string} out @param {string[]} inputs */
function checkReportPath(out, inputs) {
  const identity = (path) => {
    const found = statSync(path, { bigint: true, throwIfNoEntry: false });
    return found?.isFile() && `${found.dev}:${found.ino}`;
  };
  const input = identity(out) && inputs.find((path) => identity(path) === identity(out));
  if (input) throw new Error(`the report would replace ${input}. Give --report another name.`);
}

/**
 * @param {ReturnType<import("./evaluate-arguments.js").evaluateArguments>} given
 * @param {{ print: (text: string) => Promise<void>, warn: (warning: string) => void }} output
 */
export async function evaluateFiles(given, { print, warn }) {
  const { logPath, targetPaths, optionsPath, reportPath, roles, answers, settings } = given;
  if (reportPath) checkReportPath(reportPath, [logPath, ...targetPaths, optionsPath].filter(Boolean));
  const targets = readAllTargets(targetPaths);
  const saved = optionsPath ? readObject(optionsPath, 'an object, such as { "columns": { … } }') : {};
  const options = { ...saved, ...answers, columns: { ...saved.columns, ...roles } };
  await init();
  const log = await parseLog(readFile(logPath), logPath, options).catch((error) => {
    if (/no column is known/i.test(error.message)) error.message += " Name a column with --role ROLE=COLUMN.";
    throw withFlags(error, error.cause?.question);
  });
  for (const warning of log.warnings) warn(`${logPath}: ${warning}`);
  console.error(`beliefcover: ${logPath} was taken as ${log.study}`);

  const [[name, target] = []] = targets.length === 1 ? targets : [];
  const several = targets.length > 1 && { targets: Object.fromEntries(targets) };
  const request = { ...(target ? { target } : several), ...settings };
  let result;
  try {
    result = (target ? evaluate : compare)(log, request);
  } catch (error) {
    throw withFlags(error, error.question);
  }
  const title = target && `What is "${name}" worth?`;
  const { html, summary } = report(log, { request, result, file: basename(logPath), options, title });
  await print(summary);
  if (!reportPath) return;
  try {
    writeFileSync(reportPath, html);
  } catch (error) {
    const reason = { ENOENT: "its folder doesn't exist", EISDIR: "it is a folder" }[error.code];
    throw new Error(`cannot write ${reportPath}: ${reason ?? error.message}`);
  }
}

/** The error of a question, with the flags that answer it. */
function withFlags(error, question) {
  const choices = question?.choices.map(({ label, changes }) => `\n  ${label}\n    ${flagsFor(changes)}`);
  if (choices)
    error.message = `${error.message.split("\n")[0]} Run this again, and add one of these:${choices.join("")}`;
  return error;
}
