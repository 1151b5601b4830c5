// The arguments of `beliefcover evaluate`.
import { InvalidArgumentError } from "commander";

const LISTS = ["covariates", "categorical", "observation"];
const PROBABILITIES = ["behaviorProbability", "treatmentProbability"];

const isNumber = (text) => text.trim() !== "" && Number.isFinite(Number(text));

/** @returns {never} */
function refuse(problem) {
  throw new InvalidArgumentError(`${problem}.`);
}

const number = (name) => (text) => (isNumber(text) ? Number(text) : refuse(`${name} takes a number`));
const file = (name) => (text) => text || refuse(`${name} takes a file`);
const names = (text, earlier) => [...(earlier ?? []), ...text.split(",").map((name) => name.trim())];

/** Adds one to the roles, as readLog takes them. A list that is given twice is joined. @param {string} assignment */
function addRole(assignment, roles = new Map()) {
  const [, role, column] = assignment.match(/^([^=]+)=(.*)$/s) ?? refuse("--role takes ROLE=COLUMN");
  if (column === "") return roles.set(role, null);
  if (LISTS.includes(role)) return roles.set(role, names(column, roles.get(role)));
  if (roles.has(role)) refuse(`The role ${role} is given twice`);
  return roles.set(role, PROBABILITIES.includes(role) && isNumber(column) ? Number(column) : column);
}

/** @param {import("commander").Command} command */
export const addEvaluateOptions = (command) =>
  command
    .usage("LOG --target FILE…")
    .allowExcessArguments()
    .option("--target <FILE...>", "policies, as JSON")
    .option("--report <OUT.html>", "write a report to send or print", file("--report"))
    .option("--covariates <A,B,…>", "columns that were known before acting", names)
    .option("--role <ROLE=COLUMN>", "such as reward=profit or behaviorProbability=0.5", addRole)
    .option("--options <FILE>", "readLog's options as JSON, for stages or bins", file("--options"))
    .option("--discount <G>", "the discount", number("--discount"), 1)
    .option("--horizon <N>", "the steps that count (default: all)", number("--horizon"))
    .option("--seed <N>", "the seed (default: a fixed one)", number("--seed"))
    .addHelpText("after", "\nThe log is CSV, JSON Lines or Parquet.");

/** @param {import("commander").Command} command */
export function evaluateArguments(command) {
  const { target, report, options, covariates, role, ...settings } = command.opts();
  if (!target) command.error("evaluate needs --target, with a policy's JSON file");
  const [named, stray] = command.args;
  if (stray)
    command.error(`"${stray}" is neither the log nor a --target. Separate a list's columns by commas`);
  // --target takes every word after it, as a shell's wildcard gives them, and so may have taken the log.
  if (!named && target.length !== 2) command.error("give the log before --target");
  const roles = Object.fromEntries(role ?? []);
  if (covariates) roles.covariates = covariates.join() ? [...covariates, ...(roles.covariates ?? [])] : null;
  return {
    logPath: named ?? target[1],
    targetPaths: named ? target : [target[0]],
    optionsPath: options,
    reportPath: report,
    roles,
    settings,
  };
}
