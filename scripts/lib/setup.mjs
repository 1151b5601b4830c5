// Installs what the build needs, beyond Node and Rust. Each function returns at once if its tool is there.
import { existsSync, readFileSync } from "node:fs";
import { at, readJson } from "./project.mjs";
import { attempt, Failure, output, step, which } from "./shell.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";

/**
 * Tries each way of installing a tool until it is present.
 * @param {{ name: string, present: () => unknown, ways: (() => unknown)[], remedy: string }} tool
 */
export function ensure({ name, present, ways, remedy }) {
  if (present()) return;
  step(`Installing ${name}`);
  for (const way of ways) {
    way();
    if (present()) return;
  }
  throw new Failure(`Could not install ${name}. Do this, then try again:\n\n    ${remedy}\n`);
}

/** Installs conda-forge packages in .tools/<folder>, if a conda is at hand. @param {string} folder @param {string[]} packages */
export function fromCondaForge(folder, packages) {
  const conda = which("micromamba", "mamba", "conda");
  const where = ["-p", at(`.tools/${folder}`), "--override-channels", "-c", "conda-forge"];
  return conda && attempt(conda, ["create", "-y", "-q", ...where, ...packages]);
}

/** Builds a crate's programs into .tools/bin. @param {string[]} args */
export const fromCrates = (...args) => attempt("cargo", ["install", "--root", at(".tools"), ...args]);

function ensurePackages() {
  const locked = readJson("package-lock.json").packages;
  const current = (name) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(at(manifest)) && readJson(manifest).version === locked[`node_modules/${name}`]?.version;
  };
  ensure({
    name: "the npm packages",
    present: () => Object.keys(readJson("package.json").devDependencies).every(current),
    ways: [() => attempt("npm", ["install", "--include=dev", "--no-save", "--ignore-scripts"])],
    remedy: "npm ci",
  });
}

function ensureWasmTarget() {
  if (!which("cargo"))
    throw new Failure("Rust is not installed. Get it from https://rustup.rs, then try again.");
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

function ensureWasmBindgen() {
  // The command and the crate must be of one version.
  const [, version] = readFileSync(at("Cargo.lock"), "utf8").match(/"wasm-bindgen"\s+version = "(.+?)"/);
  ensure({
    name: `wasm-bindgen ${version} (a few minutes, once)`,
    present: () => output("wasm-bindgen", ["--version"]).split(" ")[1] === version,
    ways: [() => fromCrates("wasm-bindgen-cli", "--version", version)],
    remedy: `cargo install wasm-bindgen-cli --version ${version}`,
  });
}

export function ensureBuildTools() {
  ensurePackages();
  ensureWasmTarget();
  ensureWasmBindgen();
}

export function ensureWasmPack() {
  ensure({
    name: "wasm-pack",
    present: () => which("wasm-pack"),
    ways: [() => fromCondaForge("wasm-pack", ["wasm-pack"]), () => fromCrates("wasm-pack")],
    remedy: "cargo install wasm-pack",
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
