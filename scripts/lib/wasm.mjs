// Compiles the crate to dist/wasm, and wraps it as dist/package.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writePackage } from "./package.mjs";
import { at } from "./project.mjs";
import { WASM_TARGET } from "./setup.mjs";
import { output, run, step } from "./shell.mjs";

const BINARY = at("dist/wasm/beliefcover_bg.wasm");
const FIGURE_CORE = at("dist/figures.wasm");
const STAMP = at("dist/wasm.sha256");
// A function that Rust keeps apart must stay so: browsers optimise only between calls, and spill registers in long ones.
const OPTIMISE = ["-O2", "--one-caller-inline-max-function-size=20", "--strip-debug", "--strip-producers"];

/** Writes the part of the core that the figures need on their built-in models, so that an embedded figure is light. */
function cutFigureCore() {
  const exported = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(BINARY)));
  const kept = exported.map(({ name }) => name).filter((name) => /^(figure$|memory$|__)/.test(name));
  const roots = at("dist/figures.json");
  writeFileSync(roots, JSON.stringify(kept.map((name) => ({ name, export: name, root: true }))));
  run("wasm-metadce", [BINARY, "-f", roots, "-o", FIGURE_CORE], { stdio: ["ignore", "ignore", "inherit"] });
  rmSync(roots);
}

/** @param {{ release: boolean }} options A release is optimised as a whole; otherwise the build is incremental. */
export function buildWasm({ release }) {
  step(`Compiling Rust to WebAssembly${release ? "" : " (quick build)"}`);
  run("cargo", ["build", "--lib", "--target", WASM_TARGET, ...(release ? ["--release"] : [])]);

  const target = JSON.parse(
    output("cargo", ["metadata", "--no-deps", "--format-version=1"]),
  ).target_directory;
  const compiled = join(target, WASM_TARGET, release ? "release" : "debug", "beliefcover.wasm");
  const digest = createHash("sha256")
    .update(readFileSync(compiled))
    .update(readFileSync(new URL(import.meta.url)))
    .digest("hex");
  if (!existsSync(BINARY) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== digest) {
    mkdirSync(at("dist/wasm"), { recursive: true });
    for (const stale of [STAMP, FIGURE_CORE]) rmSync(stale, { force: true });
    run("wasm-bindgen", [compiled, "--target", "web", "--out-dir", at("dist/wasm")]);
    if (release) {
      step("Optimising the WebAssembly");
      run("wasm-opt", [BINARY, ...OPTIMISE, "-o", BINARY]);
      cutFigureCore();
    }
    writeFileSync(STAMP, digest);
  }
  writePackage();
}
