// Compiles the crate to dist/wasm, and wraps it as dist/package.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at } from "./project.mjs";
import { ensureBuildTools, WASM_TARGET } from "./setup.mjs";
import { output, run, step } from "./shell.mjs";

const BINARY = at("dist/wasm/beliefcover_bg.wasm");
const FIGURE_CORE = at("dist/figures.wasm");
const STAMP = at("dist/wasm.sha256");
// Functions that Rust did not inline must stay separate: browsers optimise a function only between calls to it, and spill
// registers in long ones.
const OPTIMISE = ["-O2", "--one-caller-inline-max-function-size=20", "--strip-debug", "--strip-producers"];

/** Writes the part of the core that the figures need on their built-in models, which is a smaller download. */
function cutFigureCore() {
  const exported = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(BINARY)));
  const kept = exported
    .map(({ name }) => name)
    .filter((name) => /^(figure$|freshSeed$|memory$|__)/.test(name));
  const roots = at("dist/figures.json");
  writeFileSync(roots, JSON.stringify(kept.map((name) => ({ name, export: name, root: true }))));
  run("wasm-metadce", [BINARY, "-f", roots, "-o", FIGURE_CORE], { stdio: ["ignore", "ignore", "inherit"] });
  rmSync(roots);
}

/**
 * Sets up, compiles, and writes dist/wasm and dist/package.
 * @param {"dev" | "start" | "release"} profile One of Cargo.toml's. Only a release goes through wasm-opt.
 */
export async function buildWasm(profile) {
  const tools = ensureBuildTools();
  step(`Compiling Rust to WebAssembly${profile === "dev" ? " (quick build)" : ""}`);
  run("cargo", ["build", "--lib", "--target", WASM_TARGET, "--profile", profile]);
  await tools;

  const { target_directory } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
  const compiled = join(
    target_directory,
    WASM_TARGET,
    profile === "dev" ? "debug" : profile,
    "beliefcover.wasm",
  );
  const digest = createHash("sha256")
    .update(readFileSync(compiled))
    .update(readFileSync(new URL(import.meta.url)))
    .digest("hex");
  if (!existsSync(BINARY) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== digest) {
    for (const stale of [STAMP, FIGURE_CORE]) rmSync(stale, { force: true });
    run("beliefcover-bindgen", [compiled, at("dist/wasm")]);
    if (profile === "release") {
      step("Optimising the WebAssembly");
      run("wasm-opt", [BINARY, ...OPTIMISE, "-o", BINARY]);
      cutFigureCore();
    }
    writeFileSync(STAMP, digest);
  }
  run("tsc", ["--project", "js"]);
}
