// Runs a study: one call, described in a JSON file. docs/command.md gives the format.
import { dirname, resolve } from "node:path";
import init, * as core from "../dist/package/node.js";
import { guarded } from "../dist/package/runtime.js";
import { figure } from "../dist/wasm/beliefcover.js";
import { inFiles, isObject, parseJson, parseLog, readFile } from "./files.js";

const FIELDS = ["version", "call", "model", "log", "request"];
const POLICY_FIELDS = ["policy", "target", "behavior"];
/** The figures whose studies the workbench writes. The core's other entry points may be renamed or removed. */
const FIGURES = ["histories", "table-1", "example-1", "example-2"];

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const describeModel = ({ states, actions, observations, discount, initial, warnings }) => ({
  states,
  actions,
  observations,
  discount,
  initial,
  warnings,
});
const onModel = (call) => ({
  takes: ["model", "request"],
  make: (study) => call(study.model, study.request),
});
const onLog = (call) => ({
  takes: ["model", "log", "request"],
  make: async (study) =>
    call(await study.log(), { ...study.request, ...(study.hasModel && { model: study.model }) }),
});
const mustBe = (field, expected, found) =>
  new Error(`"${field}" must be ${expected}, not ${JSON.stringify(found) ?? "missing"}`);

/** The content of an object with one field, such as { "file": … }, or undefined if `value` has no such field. */
function soleField(value, key) {
  if (!isObject(value) || !Object.hasOwn(value, key)) return undefined;
  const other = Object.keys(value).find((name) => name !== key);
  if (other !== undefined) throw new Error(`"${other}" can't go beside "${key}"`);
  return value[key];
}

/** The fields that each call takes, and how it is made. One that returns a handle prints what the handle holds. */
const CALLS = {
  readModel: { takes: ["model"], make: (study) => describeModel(study.model) },
  updateBelief: onModel(core.updateBelief),
  reachableBeliefs: onModel(core.reachableBeliefs),
  cover: { takes: ["request"], make: (study) => core.cover(study.request) },
  coverage: onModel(core.coverage),
  value: onModel(core.value),
  solve: onModel(core.solve),
  simulate: onModel((model, request) => core.writeLog(core.simulate(model, request))),
  fitModel: {
    takes: ["log", "request"],
    make: async (study) =>
      core.writeModel(core.fitModel(await study.log(), study.request), { format: "json" }),
  },
  splitLog: {
    takes: ["log", "request"],
    make: async (study) =>
      mapValues(core.splitLog(await study.log(), study.request), (part) => core.writeLog(part)),
  },
  evaluate: onLog(core.evaluate),
  compare: onLog(core.compare),
  figure: onModel((model, { name, ...request }) => {
    if (!FIGURES.includes(name)) throw mustBe("name", `one of ${FIGURES.join(", ")}`, name);
    return guarded(figure)(name, { ...request, model });
  }),
};

export const CALL_NAMES = Object.keys(CALLS);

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
    const preset = soleField(model, "preset");
    if (typeof model === "string") this.#model ??= this.#read([model], ([bytes]) => core.readModel(bytes));
    else if (isObject(model))
      this.#model ??= preset ? core.preset(preset).model : core.readModel(JSON.stringify(model));
    else throw new Error(`this ${call} needs "model": a file's path, { "preset": … }, or a JSON model`);
    return this.#model;
  }

  async log() {
    const { log, call } = this.#fields;
    const simulation = soleField(log, "simulate");
    if (simulation) return core.simulate(this.model, this.#withPolicies(simulation));
    const { path, split, ...options } = isObject(log) ? log : { path: log };
    if (typeof path !== "string")
      throw new Error(`${call} needs "log": a file's path, { "path", "columns" }, or { "simulate": … }`);
    const bytes = readFile(resolve(this.#folder, path));
    const whole = this.#warnOf([path], await parseLog(bytes, path, options));
    if (split == null) return whole;
    const { part, ...request } = split;
    if (!["training", "heldOut"].includes(part)) throw mustBe("split.part", '"training" or "heldOut"', part);
    return core.splitLog(whole, request)[part];
  }

  get request() {
    return this.#withPolicies(this.#fields.request ?? {});
  }

  /** A request, with each policy that names files or a preset's policy replaced by the policy itself. */
  #withPolicies(request) {
    const expand = (policy) => {
      const [file, role] = [soleField(policy, "file"), soleField(policy, "preset")];
      if (file) {
        // Read first, so that an error in the model is not blamed on the policy's file.
        const { model } = this;
        return this.#read([file].flat(), (sources) => core.readPolicy(model, sources));
      }
      if (!role) return policy;
      const preset = this.#fields.model?.preset;
      if (preset && ["target", "behavior"].includes(role)) return core.preset(preset)[role];
      throw new Error('a policy\'s "preset" is "target" or "behavior", and needs a model that is a preset');
    };
    return mapValues(request, (value, key) => {
      if (key === "targets" && isObject(value)) return mapValues(value, expand);
      return POLICY_FIELDS.includes(key) ? expand(value) : value;
    });
  }

  /** Parses files, naming them in any error or warning. @param {string[]} paths @param {(sources: Buffer[]) => any} parse */
  #read(paths, parse) {
    const sources = paths.map((path) => readFile(resolve(this.#folder, String(path))));
    try {
      return this.#warnOf(paths, parse(sources));
    } catch (error) {
      throw inFiles(paths, error);
    }
  }

  /** @param {string[]} paths @param {{ warnings?: string[] }} parsed */
  #warnOf(paths, parsed) {
    for (const warning of parsed.warnings ?? []) this.#warn(`${paths.join(", ")}: ${warning}`);
    return parsed;
  }
}

/** Studies of version 1 may call windowed IS by an earlier name. @param {Record<string, any>} fields */
function migrate(fields) {
  for (const estimator of [fields.request?.estimator, fields.request?.estimators].flat())
    if (estimator?.kind === "truncatedIs") estimator.kind = "windowedIs";
  return fields;
}

/** @param {Buffer} bytes */
function parseFields(bytes) {
  const fields = parseJson(bytes);
  if (!isObject(fields)) throw new Error(`a study is an object with the fields ${FIELDS.join(", ")}`);
  if (fields.version !== 1) throw mustBe("version", 1, fields.version);
  const unknown = Object.keys(fields).find((key) => !FIELDS.includes(key));
  if (unknown) throw new Error(`there is no field "${unknown}"; a study has ${FIELDS.join(", ")}`);
  const { call, log } = fields;
  if (!Object.hasOwn(CALLS, call)) throw mustBe("call", `one of ${CALL_NAMES.join(", ")}`, call);
  const taken = ["version", "call", ...CALLS[call].takes, ...(log?.simulate ? ["model"] : [])];
  const unused = FIELDS.find((key) => fields[key] != null && !taken.includes(key));
  if (unused) throw new Error(`this ${call} has no use for "${unused}"`);
  if (fields.request !== undefined && !isObject(fields.request))
    throw new Error('"request" must be an object');
  return migrate(fields);
}

/** @param {string} path @param {(warning: string) => void} warn */
export async function runStudy(path, warn) {
  const bytes = readFile(path);
  await init();
  try {
    const fields = parseFields(bytes);
    return await CALLS[fields.call].make(new Study(fields, dirname(path), warn));
  } catch (error) {
    throw new Error(`${path}: ${error.message}`);
  }
}

/** JSON in which typed arrays are plain ones. @param {unknown} result */
export const toJson = (result) =>
  JSON.stringify(result, (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value), 2);
