// Writes the npm package's entry points, which offer the public part of dist/wasm and nothing else.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { at } from "./project.mjs";
import { Failure } from "./shell.mjs";

/** The package's functions, besides `init`. */
export const FUNCTIONS = [
  "cover",
  "coverage",
  "evaluate",
  "fitModel",
  "loggedBeliefs",
  "preset",
  "reachableBeliefs",
  "readLog",
  "readModel",
  "readPolicy",
  "simulate",
  "solve",
  "updateBelief",
  "value",
  "writeLog",
  "writeModel",
  "writePolicy",
];

/** The types that can be imported. Those nested in them are declared but not exported, so Rust may rename them. */
const TYPES =
  `Abstraction BeliefUpdate BeliefcoverError Cover CoverRequest Coverage CoverageRequest Estimate Estimator
  EvaluateRequest Evaluation FitRequest Log LogOptions LoggedBeliefs LoggedBeliefsRequest Model Policy Preset PresetRequest
  Progress Quantity ReachableBeliefs ReachableRequest SimulateRequest Solution SolveRequest UpdateRequest ValueRequest
  Verdict WriteModelRequest WritePolicyRequest Written`.split(/\s+/);

const CORE = "../wasm/beliefcover.js";

// Naming URL or Response here would bring the DOM's globals into every project that imports the package.
const INIT_TYPE = `/**
 * Loads the WebAssembly. Await it once, before any other call.
 * @param source In place of the package's own file: its address, a Response, its bytes or a WebAssembly.Module.
 */
export default function init(source?: string | object): Promise<void>;`;

/** @param {string} ownFile An expression for the package's own WebAssembly. */
const init = (ownFile) => `let loading;

export default async function init(source) {
  loading ??= load({ module_or_path: source ?? ${ownFile} }).catch((error) => {
    loading = undefined;
    throw error;
  });
  await loading;
}`;

const COMMENT = /\/\*(?:(?!\*\/)[\s\S])*\*\//g;
const DECLARATION = new RegExp(
  `(?:^${COMMENT.source}\\s*)?^export (?:function|class|interface|type) (\\w+)`,
  "gm",
);

/** Each declaration of the core, with its comment, by name. */
function declarations() {
  const source = readFileSync(at("dist/wasm/beliefcover.d.ts"), "utf8").replace(
    // Rustdoc's links name the crate's twin of a function.
    /\[(`\w+`)\](\([\w:]+\))?/g,
    (_, name) => name.replace(/_(\w)/g, (_, letter) => letter.toUpperCase()),
  );
  const starts = [...source.matchAll(DECLARATION)];
  return new Map(
    starts.map(({ 1: name, index }, i) => [name, source.slice(index, starts[i + 1]?.index).trim()]),
  );
}

/** A handle has no constructor to export, and `clone` is there for the boundary's own use. */
const asHandle = (text) =>
  text
    .replace("export class", "export interface")
    .replace(new RegExp(`\\s*(${COMMENT.source})?\\s*(private constructor|clone)\\(\\).*`, "g"), "");

/** As an alias, which TypeScript can write out in a user's own declarations without naming it. */
const asPrivate = (text) => text.replace(/^export (?:interface (\w+)|type (\w+) =)/m, "type $1$2 =");

/** The declarations of the public names, and of whatever those mention. */
function publicDeclarations() {
  const declared = declarations();
  const exported = [...FUNCTIONS, ...TYPES];
  const lost = exported.find((name) => !declared.has(name));
  if (lost) throw new Failure(`The package exports ${lost}, which the core no longer declares.`);
  const reached = new Set(exported);
  for (const name of reached) {
    for (const [word] of declared
      .get(name)
      .replace(COMMENT, "")
      .matchAll(/\b[A-Z]\w*/g))
      if (declared.has(word)) reached.add(word);
  }
  return [...reached].map((name) => (exported.includes(name) ? asHandle : asPrivate)(declared.get(name)));
}

export function writePackage() {
  const exports = `export { ${FUNCTIONS.join(", ")} } from "${CORE}";`;
  const load = `import load from "${CORE}";`;
  const url = 'new URL("../wasm/beliefcover_bg.wasm", import.meta.url)';
  const files = {
    "index.js": [load, exports, init(url)],
    "node.js": ['import { readFile } from "node:fs/promises";', load, exports, init(`readFile(${url})`)],
    // Without the empty export, a declaration file exports all that it declares.
    "index.d.ts": [
      '/// <reference lib="esnext.disposable" />',
      INIT_TYPE,
      ...publicDeclarations(),
      "export {};",
    ],
  };
  mkdirSync(at("dist/package"), { recursive: true });
  for (const [name, parts] of Object.entries(files))
    writeFileSync(at(`dist/package/${name}`), `${parts.join("\n\n")}\n`);
}
