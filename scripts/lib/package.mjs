// Writes the npm package's entry points, which offer the public part of dist/wasm and nothing else.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { at } from "./project.mjs";

/** The package's exports, besides `init` and the types that these mention. */
export const PUBLIC = [
  "Log",
  "Model",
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

const CORE = "../wasm/beliefcover.js";

const INIT_TYPE = `/** Loads the WebAssembly. Await it once, before any other call. \`source\` replaces the package's own file. */
export default function init(source?: string | URL | Response | BufferSource | WebAssembly.Module): Promise<void>;`;

/** @param {string} ownFile An expression for the package's own WebAssembly. */
const init = (ownFile) => `let loading;

export default async function init(source) {
  loading ??= load({ module_or_path: source ?? ${ownFile} }).catch((error) => {
    loading = undefined;
    throw error;
  });
  await loading;
}`;

/** Each exported name in a declaration file, with its text. @param {string} source */
function declarations(source) {
  const blocks = source.replace(/\/\*[\s\S]*?\*\//g, "").split(/^export /m);
  return new Map(
    blocks.map((block) => [block.match(/^(?:function|class|interface|type) (\w+)/)?.[1], block]),
  );
}

export function writePackage() {
  const declared = declarations(readFileSync(at("dist/wasm/beliefcover.d.ts"), "utf8"));
  const reached = new Set([...PUBLIC, "BeliefcoverError"]);
  for (const name of reached) {
    for (const [word] of declared.get(name).matchAll(/\b[A-Z]\w*/g))
      if (declared.has(word)) reached.add(word);
  }
  const types = [...reached].filter((name) => !PUBLIC.includes(name)).sort();

  const exports = `export { ${PUBLIC.join(", ")} } from "${CORE}";`;
  const load = `import load from "${CORE}";`;
  const url = 'new URL("../wasm/beliefcover_bg.wasm", import.meta.url)';
  const files = {
    "index.js": [load, exports, init(url)],
    "node.js": ['import { readFile } from "node:fs/promises";', load, exports, init(`readFile(${url})`)],
    "index.d.ts": [
      '/// <reference lib="esnext.disposable" />\n/// <reference lib="dom" />',
      exports,
      `export type { ${types.join(", ")} } from "${CORE}";`,
      INIT_TYPE,
    ],
  };
  mkdirSync(at("dist/package"), { recursive: true });
  for (const [name, parts] of Object.entries(files))
    writeFileSync(at(`dist/package/${name}`), `${parts.join("\n\n")}\n`);
}
