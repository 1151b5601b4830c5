// Runs a study: one call of a public function, described in a JSON file.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import init, * as core from "../dist/package/node.js";
import { figure } from "../dist/wasm/beliefcover.js";

const FIELDS = ["version", "call", "model", "log", "request"];
const POLICY_FIELDS = ["policy", "target", "behavior"];

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const describeModel = ({ states, actions, observations, discount, initial, warnings }) => ({
  states,
  actions,
  observations,
  discount,
  initial,
  warnings,
});

/** How each function takes its arguments, and what is printed for one that returns a handle. */
const CALLS = {
  readModel: (study) => describeModel(study.model),
  updateBelief: (study) => core.updateBelief(study.model, study.request),
  reachableBeliefs: (study) => core.reachableBeliefs(study.model, study.request),
  cover: (study) => core.cover(study.request),
  coverage: (study) => core.coverage(study.model, study.request),
  value: (study) => core.value(study.model, study.request),
  solve: (study) => core.solve(study.model, study.request),
  simulate: (study) => core.writeLog(core.simulate(study.model, study.request)),
  fitModel: (study) => core.writeModel(core.fitModel(study.log, study.request), { format: "json" }),
  figure: ({ model, request: { name, ...request } }) => figure(String(name), { ...request, model }),
  evaluate: (study) =>
    core.evaluate(study.log, { ...study.request, ...(study.hasModel && { model: study.model }) }),
};

/** A study's inputs, each read when it is first asked for. */
class Study {
  #fields;
  #folder;
  #warn;
  #model;

  /** @param {Record<string, any>} fields @param {string} folder @param {(warning: string) => void} warn */
  constructor(fields, folder, warn) {
    this.#fields = fields;
    this.#folder = folder;
    this.#warn = warn;
  }

  get hasModel() {
    return this.#fields.model != null;
  }

  get model() {
    const { model, call } = this.#fields;
    if (typeof model === "string") this.#model ??= this.#read([model], ([bytes]) => core.readModel(bytes));
    else if (isObject(model))
      this.#model ??= model.preset ? core.preset(model.preset).model : core.readModel(JSON.stringify(model));
    else throw new Error(`this ${call} needs "model": a file's path, { "preset": … }, or a JSON model`);
    return this.#model;
  }

  get log() {
    const { log, call } = this.#fields;
    if (log?.simulate) return core.simulate(this.model, this.#withPolicies(log.simulate));
    const { path, ...options } = isObject(log) ? log : { path: log };
    if (typeof path !== "string")
      throw new Error(`${call} needs "log": a file's path, { "path", "columns" }, or { "simulate": … }`);
    return this.#read([path], ([bytes]) => core.readLog(bytes, options));
  }

  get request() {
    return this.#withPolicies(this.#fields.request ?? {});
  }

  /** A request, with each policy that names files or a preset's policy replaced by the policy itself. */
  #withPolicies(request) {
    const expand = (policy) => {
      if (policy?.file)
        return this.#read([policy.file].flat(), (sources) => core.readPolicy(this.model, sources));
      if (!policy?.preset) return policy;
      const preset = this.#fields.model?.preset;
      if (preset && ["target", "behavior"].includes(policy.preset)) return core.preset(preset)[policy.preset];
      throw new Error('a policy\'s "preset" is "target" or "behavior", and needs a model that is a preset');
    };
    return Object.fromEntries(
      Object.entries(request).map(([key, value]) => [
        key,
        POLICY_FIELDS.includes(key) ? expand(value) : value,
      ]),
    );
  }

  /** Parses files, naming them in any error or warning. @param {string[]} paths @param {(sources: Buffer[]) => any} parse */
  #read(paths, parse) {
    const sources = paths.map((path) => readFile(resolve(this.#folder, String(path))));
    try {
      const parsed = parse(sources);
      for (const warning of parsed.warnings ?? [])
        this.#warn(`${paths.join(", ")}: ${warning.message ?? warning}`);
      return parsed;
    } catch (error) {
      throw new Error(`${paths.join(", ")}${error.line ? `:${error.line}` : ""}: ${error.message}`);
    }
  }
}

/** @param {string} path */
function readFile(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    const reason = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[error.code] ?? error.message;
    throw new Error(`cannot read ${path}: ${reason}`);
  }
}

/** @param {Buffer} bytes */
function parseFields(bytes) {
  // Windows PowerShell writes UTF-16, and Notepad may add a byte-order mark, which the decoder drops.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  let fields;
  try {
    fields = JSON.parse(text);
  } catch (error) {
    const position = error.message.match(/position (\d+)/)?.[1];
    const line = position ? ` on line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw new Error(`it is not valid JSON${line}: ${error.message}`);
  }
  if (!isObject(fields)) throw new Error(`a study is an object with the fields ${FIELDS.join(", ")}`);
  if (fields.version !== 1)
    throw new Error(`"version" must be 1, not ${JSON.stringify(fields.version) ?? "missing"}`);
  const unknown = Object.keys(fields).find((key) => !FIELDS.includes(key));
  if (unknown) throw new Error(`there is no field "${unknown}"; a study has ${FIELDS.join(", ")}`);
  if (!Object.hasOwn(CALLS, fields.call)) {
    throw new Error(
      `"call" must be one of ${Object.keys(CALLS).join(", ")}, not ${JSON.stringify(fields.call) ?? "missing"}`,
    );
  }
  if (fields.request !== undefined && !isObject(fields.request))
    throw new Error('"request" must be an object');
  return fields;
}

/** @param {string} path @param {(warning: string) => void} warn */
export async function runStudy(path, warn) {
  const bytes = readFile(path);
  await init();
  try {
    const fields = parseFields(bytes);
    return CALLS[fields.call](new Study(fields, dirname(path), warn));
  } catch (error) {
    throw new Error(`${path}: ${error.message}`);
  }
}

/** JSON in which typed arrays are plain ones. @param {unknown} result */
export const toJson = (result) =>
  JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value), 2);
