// The arguments of `beliefcover evaluate`.

export const EVALUATE_OPTIONS = {
  target: { type: "string", multiple: true },
  report: { type: "string" },
  covariates: { type: "string", multiple: true },
  role: { type: "string", multiple: true },
  options: { type: "string" },
  discount: { type: "string" },
  horizon: { type: "string" },
  seed: { type: "string" },
};

const LISTS = ["covariates", "categorical", "observation"];
const PROBABILITIES = ["behaviorProbability", "treatmentProbability"];

const isNumber = (text) => text.trim() !== "" && Number.isFinite(Number(text));

/** The roles as readLog takes them. A list that is given twice is joined. @param {string[]} assignments */
function readRoles(assignments, refuse) {
  const roles = new Map();
  for (const assignment of assignments) {
    const [, role, column] = assignment.match(/^([^=]+)=(.*)$/s) ?? refuse("--role takes ROLE=COLUMN");
    if (column === "") roles.set(role, null);
    else if (LISTS.includes(role))
      roles.set(role, [...(roles.get(role) ?? []), ...column.split(",").map((name) => name.trim())]);
    else if (roles.has(role)) refuse(`the role ${role} is given twice`);
    else roles.set(role, PROBABILITIES.includes(role) && isNumber(column) ? Number(column) : column);
  }
  return Object.fromEntries(roles);
}

/**
 * @param {{ values: Record<string, any>, tokens: { kind: string, name?: string, value?: string }[] }} parsed
 * @param {(problem: string) => never} refuse
 */
export function evaluateArguments({ values, tokens }, refuse) {
  const [, log, ...more] = tokens.filter(({ kind }) => kind === "positional");
  if (!log) refuse("evaluate takes a log file");
  if (!values.target) refuse("evaluate needs --target, with a policy's JSON file");
  // Several files may follow one --target, as a shell's wildcard gives them.
  const targetPaths = [];
  let option;
  for (const token of tokens) {
    if (token.kind === "option") option = token.name;
    if (token === log && option === "target" && more.length) refuse("give the log before --target");
    if (more.includes(token) && option !== "target")
      refuse(`"${token.value}" is neither the log nor a --target. Separate a list's columns by commas`);
    if (token.name === "target" || more.includes(token)) targetPaths.push(token.value);
  }
  const settings = { discount: 1 };
  for (const name of ["discount", "horizon", "seed"].filter((name) => name in values))
    settings[name] = isNumber(values[name]) ? Number(values[name]) : refuse(`--${name} takes a number`);
  for (const name of ["report", "options"]) if (values[name] === "") refuse(`--${name} takes a file`);
  const covariates = (values.covariates ?? []).map((names) => `covariates=${names}`);
  return {
    logPath: log.value,
    targetPaths,
    optionsPath: values.options,
    reportPath: values.report,
    roles: readRoles([...covariates, ...(values.role ?? [])], refuse),
    settings,
  };
}
