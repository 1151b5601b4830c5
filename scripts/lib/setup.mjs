// Installs what the build needs, beyond Node and Rust, without sudo or a system's package manager.
// Each function returns at once if its tool is there.
import { existsSync, readFileSync } from "node:fs";
import { at, readJson } from "./project.mjs";
import { attempt, Failure, inBackground, output, step, which } from "./shell.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";

/** @typedef {{ name: string, present: () => unknown, remedy: string }} Tool */

/** @param {Tool} tool */
const notInstalled = ({ name, remedy }) =>
  new Failure(`Could not install ${name}. Do this, then try again:\n\n    ${remedy}\n`);

/** Tries each way of installing a tool until it is present. @param {Tool & { ways: (() => unknown)[] }} tool */
export function ensure(tool) {
  if (tool.present()) return;
  step(`Installing ${tool.name}`);
  for (const way of tool.ways) {
    way();
    if (tool.present()) return;
  }
  throw notInstalled(tool);
}

/** Installs a tool while other work goes on. @param {Tool & { install: () => Promise<unknown> }} tool */
async function ensureInBackground(tool) {
  if (tool.present()) return;
  step(`Installing ${tool.name}, in the background`);
  await tool.install();
  if (!tool.present()) throw notInstalled(tool);
}

/** Installs conda-forge packages in .tools/<folder>, if there is a conda. @param {string} folder @param {string[]} packages */
export function fromCondaForge(folder, packages) {
  const conda = which("micromamba", "mamba", "conda");
  const where = ["-p", at(`.tools/${folder}`), "--override-channels", "-c", "conda-forge"];
  return conda && attempt(conda, ["create", "-y", "-q", ...where, ...packages]);
}

const CARGO_INSTALL = ["install", "--root", at(".tools")];

/** Builds a crate's programs into .tools/bin. @param {string[]} args */
export const fromCrates = (...args) => attempt("cargo", [...CARGO_INSTALL, ...args]);

/** The tools that process the WebAssembly must be of the same version as the wasm-bindgen crate. */
const bindgenVersion = () =>
  readFileSync(at("Cargo.lock"), "utf8").match(/"wasm-bindgen"\s+version = "(.+?)"/)[1];

function ensurePackages() {
  const locked = readJson("package-lock.json").packages;
  const isCurrent = (name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(at(manifest)) && readJson(manifest).version === locked[`node_modules/${name}`]?.version;
  };
  const { dependencies, devDependencies } = readJson("package.json");
  const options = ["--include=dev", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"];
  return ensureInBackground({
    name: "the npm packages",
    present: () => Object.keys({ ...dependencies, ...devDependencies }).every(isCurrent),
    install: () => inBackground("npm", ["install", ...options]),
    remedy: "npm ci",
  });
}

function ensureBindgen() {
  const version = bindgenVersion();
  // The compiler is named in full, because another may be put on the PATH while this one is at work.
  const env = { RUSTC: which("rustc"), ...process.env, CARGO_TARGET_DIR: at("scripts/bindgen/target") };
  return ensureInBackground({
    name: `wasm-bindgen's generator ${version}`,
    present: () => output("beliefcover-bindgen", []) === version,
    install: () =>
      inBackground("cargo", [...CARGO_INSTALL, "--quiet", "--path", "scripts/bindgen", "--locked"], { env }),
    remedy: `cargo install --root .tools --path scripts/bindgen   (its Cargo.toml must name version ${version})`,
  });
}

function ensureWasmTarget() {
  const libraries = () => output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]);
  ensure({
    name: "Rust's WebAssembly target",
    present: () => existsSync(libraries()),
    ways: [
      () => attempt("rustup", ["target", "add", WASM_TARGET]),
      () => fromCondaForge("rust", ["rust=1.96", `rust-std-${WASM_TARGET}=1.96`]),
    ],
    remedy: `rustup target add ${WASM_TARGET}`,
  });
}

/** The crate can be compiled as soon as this returns. The other build tools are there when its promise resolves. */
export function ensureBuildTools() {
  if (!which("cargo"))
    throw new Failure("Rust is not installed. Get it from https://rustup.rs, then try again.");
  const installing = Promise.all([ensurePackages(), ensureBindgen()]);
  ensureWasmTarget();
  return installing;
}

/** wasm-pack, and wasm-bindgen's whole command, which holds the runner of its tests. */
export function ensureWasmPack() {
  ensure({
    name: "wasm-pack",
    present: () => which("wasm-pack"),
    ways: [() => fromCondaForge("wasm-pack", ["wasm-pack"]), () => fromCrates("wasm-pack")],
    remedy: "cargo install wasm-pack",
  });
  const version = bindgenVersion();
  // The runner talks only to a browser's driver on this computer, so it needs no TLS, and little optimising.
  const lean = ["--no-default-features", "--config", "profile.release.opt-level=1"];
  ensure({
    name: `wasm-bindgen's test runner ${version} (a few minutes, once)`,
    present: () => output("wasm-bindgen", ["--version"]).split(" ")[1] === version,
    ways: [() => fromCrates("wasm-bindgen-cli", "--version", version, ...lean)],
    remedy: `cargo install wasm-bindgen-cli --version ${version}`,
  });
}

/** @param {string} component @param {string} command */
export function ensureRustComponent(component, command) {
  ensure({
    name: component,
    present: () => output("cargo", [command, "--version"]),
    ways: [() => attempt("rustup", ["component", "add", component])],
    remedy: `rustup component add ${component}`,
  });
}
