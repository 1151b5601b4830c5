// Compiles the crate to dist/wasm, and wraps it as dist/package.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at } from "./project.mjs";
import { ensureBuildTools, WASM_TARGET } from "./setup.mjs";
import { Failure, output, run, step } from "./shell.mjs";

const BINARY = at("dist/wasm/beliefcover_bg.wasm");
const FIGURE_CORE = at("dist/figures.wasm");
const STAMP = at("dist/wasm.sha256");
// Functions that Rust did not inline must stay separate: browsers optimise a function only between calls to it, and spill
// registers in long ones.
const OPTIMISE = ["-O2", "--one-caller-inline-max-function-size=20", "--strip-debug", "--strip-producers"];

/** Compiles the crate, and returns the path of the result. @param {string} profile @param {string[]} flags */
function compile(profile, ...flags) {
  run("cargo", ["build", "--lib", "--target", WASM_TARGET, "--profile", profile, ...flags]);
  const { target_directory } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
  return join(target_directory, WASM_TARGET, profile === "dev" ? "debug" : profile, "beliefcover.wasm");
}

/** Writes the smaller core that the figures need on their built-in models. It runs under the whole core's JavaScript. */
export function buildFigureCore() {
  step("Compiling the smaller core for embedded figures");
  const folder = at("dist/figures");
  run("beliefcover-bindgen", [compile("figures", "--features", "internal-figures-only"), folder]);
  // Imports are named by a hash of their meaning, but casts are only numbered, so both cores must number them alike.
  const casts = (from) =>
    readFileSync(join(from, "beliefcover.js"), "utf8")
      .match(/Cast intrinsic.*/g)
      ?.join();
  if (casts(folder) !== casts(at("dist/wasm")))
    throw new Failure(
      "The two cores convert different types. Use the same conversions in src/wasm/convert.rs for both.",
    );
  run("wasm-opt", [join(folder, "beliefcover_bg.wasm"), ...OPTIMISE, "-o", FIGURE_CORE]);
  rmSync(folder, { recursive: true });
}

/**
 * Sets up, compiles, and writes dist/wasm and dist/package.
 * @param {"dev" | "start" | "release"} profile One of Cargo.toml's. Only a release goes through wasm-opt.
 */
export async function buildWasm(profile) {
  const tools = ensureBuildTools();
  step(`Compiling Rust to WebAssembly${profile === "dev" ? " (quick build)" : ""}`);
  const compiled = compile(profile);
  await tools;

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
      buildFigureCore();
    }
    writeFileSync(STAMP, digest);
  }
  run("tsc", ["--project", "js"]);
}
