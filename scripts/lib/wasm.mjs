// Compiles the crate to dist/wasm, and wraps it as dist/package.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writePackage } from "./package.mjs";
import { at } from "./project.mjs";
import { WASM_TARGET } from "./setup.mjs";
import { output, run, step } from "./shell.mjs";

const BINARY = at("dist/wasm/beliefcover_bg.wasm");
const STAMP = at("dist/wasm.sha256");
const OPTIMISE = ["-O2", "--strip-debug", "--strip-producers"];

/** @param {{ release: boolean }} options A release is optimised as a whole; otherwise the build is incremental. */
export function buildWasm({ release }) {
  step(`Compiling Rust to WebAssembly${release ? "" : " (quick build)"}`);
  run("cargo", ["build", "--lib", "--target", WASM_TARGET, ...(release ? ["--release"] : [])]);

  const target = JSON.parse(
    output("cargo", ["metadata", "--no-deps", "--format-version=1"]),
  ).target_directory;
  const compiled = join(target, WASM_TARGET, release ? "release" : "debug", "beliefcover.wasm");
  const digest = createHash("sha256").update(readFileSync(compiled)).update(OPTIMISE.join()).digest("hex");
  if (!existsSync(BINARY) || !existsSync(STAMP) || readFileSync(STAMP, "utf8") !== digest) {
    mkdirSync(at("dist/wasm"), { recursive: true });
    rmSync(STAMP, { force: true });
    run("wasm-bindgen", [compiled, "--target", "web", "--out-dir", at("dist/wasm")]);
    if (release) {
      step("Optimising the WebAssembly");
      run("wasm-opt", [BINARY, ...OPTIMISE, "-o", BINARY]);
    }
    writeFileSync(STAMP, digest);
  }
  writePackage();
}
