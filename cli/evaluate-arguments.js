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

/** Adds names between commas to a list. They may be given as JSON, if one holds a comma. */
function names(text, earlier) {
  const added = /^\[".*"\]$/s.test(text) ? JSON.parse(text) : text.split(",").map((name) => name.trim());
  return [...(earlier ?? []), ...added];
}

/** A number, a known split such as control:0.9,test:0.1, or a column. */
function readProbability(text) {
  const shares = text.split(/(?<=:[\d.]+),/).map((part) => part.match(/^(.+):([\d.]+)$/s));
  if (shares.length > 1 && shares.every(Boolean))
    return Object.fromEntries(shares.map(([, action, share]) => [action.trim(), Number(share)]));
  return isNumber(text) ? Number(text) : text;
}

/** Adds one to the roles, as readLog takes them. A list that is given twice is joined. @param {string} assignment */
function addRole(assignment, roles = new Map()) {
  const [, role, column] = assignment.match(/^([^=]+)=(.*)$/s) ?? refuse("--role takes ROLE=COLUMN");
  if (column === "") return roles.set(role, null);
  if (LISTS.includes(role)) return roles.set(role, names(column, roles.get(role)));
  // The answer to a question may replace a probability.
  if (PROBABILITIES.includes(role)) return roles.set(role, readProbability(column));
  if (roles.has(role)) refuse(`The role ${role} is given twice`);
  return roles.set(role, column);
}

/** Adds one to readLog's other options. @param {string} assignment */
function addAnswer(assignment, answers = {}) {
  const [, name, text] = assignment.match(/^([^=]+)=(.*)$/s) ?? refuse("--set takes OPTION=VALUE");
  if (["missing", "ignore"].includes(name))
    return { ...answers, [name]: text ? names(text, answers[name]) : [] };
  return { ...answers, [name]: ["true", "false"].includes(text) ? text === "true" : text };
}

/** The flags that make a choice's changes to the options, as they are typed in a shell. */
export function flagsFor({ columns = {}, ...answers }) {
  const text = (value) => {
    if (Array.isArray(value)) return /[,[]/.test(value.join("")) ? JSON.stringify(value) : value.join(",");
    return typeof value === "object"
      ? Object.entries(value ?? {})
          .map((share) => share.join(":"))
          .join(",")
      : value;
  };
  const quoted = (word) => (/^[\w=.,:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const flags = (flag, values) =>
    Object.entries(values).map(([name, value]) => `${flag} ${quoted(`${name}=${text(value)}`)}`);
  return [...flags("--role", columns), ...flags("--set", answers)].join(" ");
}

/** @param {import("commander").Command} command */
export const addEvaluateOptions = (command) =>
  command
    .usage("LOG [--target FILE…]")
    .allowExcessArguments()
    .option("--target <FILE...>", "policies, as JSON (default: each arm)")
    .option("--report <OUT.html>", "write a report to send or print", file("--report"))
    .option("--covariates <A,B,…>", "columns that were known before acting", names)
    .option("--role <ROLE=COLUMN>", "such as reward=profit or behaviorProbability=0.5", addRole)
    .option("--set <OPTION=VALUE>", "an answer to a question, such as blank=zero or missing=-99", addAnswer)
    .option("--options <FILE>", "readLog's options as JSON, for stages or bins", file("--options"))
    .option("--discount <G>", "the discount", number("--discount"), 1)
    .option("--horizon <N>", "the steps that count (default: all)", number("--horizon"))
    .option("--level <P>", "the probability with which an interval holds (default: 0.95)", number("--level"))
    .option("--seed <N>", "the seed (default: a fixed one)", number("--seed"))
    .addHelpText("after", "\nThe log is CSV, JSON Lines or Parquet.");

/** @param {import("commander").Command} command */
export function evaluateArguments(command) {
  const { target = [], report, options, covariates, role, set: answers, ...settings } = command.opts();
  const [named, stray] = command.args;
  if (stray)
    command.error(`"${stray}" is neither the log nor a --target. Separate a list's columns by commas`);
  // --target takes every word after it, as a shell's wildcard gives them, and so may have taken the log.
  if (!named && target.length === 0) command.error("evaluate takes a log file");
  if (!named && target.length !== 2) command.error("give the log before --target");
  const roles = Object.fromEntries(role ?? []);
  if (covariates) roles.covariates = covariates.join() ? [...covariates, ...(roles.covariates ?? [])] : null;
  return {
    logPath: named ?? target[1],
    targetPaths: named ? target : [target[0]],
    optionsPath: options,
    reportPath: report,
    roles,
    answers,
    settings,
  };
}
