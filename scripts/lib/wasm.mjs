// Compiles the crate to dist/wasm, and wraps it as dist/package.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at } from "./project.mjs";
import { ensureBuildTools, WASM_TARGET } from "./setup.mjs";
import { Failure, output, run, runAlongside, step, together } from "./shell.mjs";

const BINARY = at("dist/wasm/beliefcover_bg.wasm");
const FIGURE_CORE = at("dist/figures.wasm");
const STAMP = at("dist/wasm.sha256");
// Functions that Rust did not inline must stay separate: browsers optimise a function only between calls to it, and spill
// registers in long ones.
const OPTIMISE = ["-O2", "--one-caller-inline-max-function-size=20", "--strip-debug", "--strip-producers"];

/** Compiles the crate, and returns the path of the result. @param {string} profile @param {string[]} flags */
async function compile(profile, ...flags) {
  await runAlongside("cargo", ["build", "--lib", "--target", WASM_TARGET, "--profile", profile, ...flags]);
  const { target_directory } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
  return join(target_directory, WASM_TARGET, profile === "dev" ? "debug" : profile, "beliefcover.wasm");
}

/** @param {string} from @param {string} to */
const optimise = (from, to) => runAlongside("wasm-opt", [from, ...OPTIMISE, "-o", to]);

/**
 * Writes the smaller core that the figures need on their built-in models. It runs under the whole core's JavaScript.
 * @param {string} compiled
 */
async function writeFigureCore(compiled) {
  const folder = at("dist/figures");
  run("beliefcover-bindgen", [compiled, folder]);
  // Imports are named by a hash of their meaning, but casts are only numbered, so both cores must number them alike.
  const casts = (from) =>
    readFileSync(join(from, "beliefcover.js"), "utf8")
      .match(/Cast intrinsic.*/g)
      ?.join();
  if (casts(folder) !== casts(at("dist/wasm")))
    throw new Failure(
      "The two cores convert different types. Use the same conversions in src/wasm/convert.rs for both.",
    );
  await optimise(join(folder, "beliefcover_bg.wasm"), FIGURE_CORE);
  rmSync(folder, { recursive: true });
}

/**
 * Sets up, compiles, and writes dist/wasm and dist/package.
 * @param {"dev" | "start" | "release"} profile One of Cargo.toml's. Only a release has the figures' core, and goes through wasm-opt.
 */
export async function buildWasm(profile) {
  const tools = ensureBuildTools();
  step(`Compiling Rust to WebAssembly${profile === "dev" ? " (quick build)" : ""}`);
  // Link-time optimisation uses one core, and Cargo locks each profile's folder apart, so the two builds run side by side.
  const [compiled, forFigures] = await together([
    compile(profile),
    profile === "release" && compile("figures", "--features", "internal-figures-only"),
    tools,
  ]);

  const digest = createHash("sha256")
    .update(readFileSync(compiled))
    .update(forFigures ? readFileSync(forFigures) : "")
    .update(readFileSync(new URL(import.meta.url)))
    .digest("hex");
  if (!existsSync(BINARY) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== digest) {
    for (const stale of [STAMP, FIGURE_CORE]) rmSync(stale, { force: true });
    run("beliefcover-bindgen", [compiled, at("dist/wasm")]);
    if (forFigures) {
      step("Optimising the WebAssembly");
      await together([optimise(BINARY, BINARY), writeFigureCore(forFigures)]);
    }
    writeFileSync(STAMP, digest);
  }
  run("tsc", ["--project", "js"]);
}
