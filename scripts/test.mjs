// npm test [-- STAGE...]: sets up, then runs the stages named, or all. `slow` and `install` join them only when CI is set.
import { at } from "./lib/project.mjs";
import { ensureRequirements, installPackage, installPackageFromGit, PYTHON } from "./lib/python.mjs";
import {
  ensureBuildTools,
  ensureRustComponent,
  ensureWasmPack,
  fromCondaForge,
  WASM_TARGET,
} from "./lib/setup.mjs";
import { Failure, main, run, step, which } from "./lib/shell.mjs";
import {
  ensureChromeDriver,
  ensureChromium,
  ensureFirefox,
  ensureRsvgConvert,
  offerWebKit,
} from "./lib/system-packages.mjs";

/** A test with this in its title is exhaustive by nature, and runs in the stage `slow` alone. */
const SLOW = "@slow";
const ONLY_IN_CI = ["slow", "install"];

function ensureBrowsers() {
  ensureChromium();
  ensureFirefox();
  ensureRsvgConvert();
  offerWebKit();
}

const stages = {
  build() {
    ensureChromium();
    run("node", ["scripts/build.mjs"]);
  },
  lint() {
    ensureRustComponent("rustfmt", "fmt");
    ensureRustComponent("clippy", "clippy");
    run("cargo", ["fmt", "--check"]);
    run("cargo", ["fmt", "--check", "--manifest-path", "scripts/bindgen/Cargo.toml"]);
    run("cargo", ["clippy", "--all-targets", "--", "-D", "warnings"]);
    run("cargo", ["clippy", "--lib", "--test", "wasm", "--target", WASM_TARGET, "--", "-D", "warnings"]);
    run("biome", ["check", "--error-on-warnings"]);
    run("tsc", []);
    if (which("actionlint") || (fromCondaForge("actionlint", ["actionlint"]) && which("actionlint")))
      run("actionlint", []);
    else console.log("The workflow was not checked, since actionlint is not installed.");
  },
  native() {
    // The ignored tests are those that read public files from this folder.
    run("cargo", ["test", ...(process.env.BELIEFCOVER_DATA ? ["--", "--include-ignored"] : [])]);
  },
  wasm() {
    ensureWasmPack();
    ensureChromium();
    ensureChromeDriver();
    ensureFirefox();
    const env = { WASM_BINDGEN_TEST_TIMEOUT: "300", ...process.env };
    run(
      "wasm-pack",
      ["test", "--headless", "--chrome", "--firefox", "--mode", "no-install", "--test", "wasm"],
      { env },
    );
  },
  node() {
    run("vitest", ["run", "tests/unit", "tests/node", "--testNamePattern", `^(?!.*${SLOW})`]);
  },
  python() {
    ensureRustComponent("rustfmt", "fmt");
    ensureRustComponent("clippy", "clippy");
    ensureRequirements("python/tests/requirements.txt");
    ensureChromium();
    run(PYTHON, ["-m", "ruff", "format", "--check"]);
    run(PYTHON, ["-m", "ruff", "check"]);
    run(PYTHON, ["-m", "mypy", "beliefcover"], { cwd: at("python") });
    run("cargo", ["fmt", "--check", "--manifest-path", "python/Cargo.toml"]);
    const wheel = process.env.CI ? installPackageFromGit() : installPackage("dev");
    // With a wheel named, one test installs it in a new environment.
    const env = { ...process.env, BELIEFCOVER_WHEEL: process.env.CI ? wheel : "" };
    run(PYTHON, ["-m", "pytest", "--quiet", "python/tests"], { env });
  },
  browser() {
    ensureBrowsers();
    run("playwright", ["test", "--grep-invert", SLOW]);
  },
  slow() {
    ensureBrowsers();
    try {
      run("vitest", ["run", "tests/unit", "tests/node", "--testNamePattern", SLOW]);
    } finally {
      run("playwright", ["test", "--grep", SLOW]);
    }
  },
  install() {
    run("vitest", ["run", "tests/install"]);
  },
};

await main(async () => {
  const named = process.argv.slice(2);
  const unknown = named.find((name) => !Object.hasOwn(stages, name));
  if (unknown)
    throw new Failure(`There is no stage "${unknown}". Choose from: ${Object.keys(stages).join(", ")}.`);
  await ensureBuildTools();

  const usual = Object.keys(stages).filter((name) => process.env.CI || !ONLY_IN_CI.includes(name));
  const results = [];
  for (const name of named.length > 0 ? named : usual) {
    step(`Stage: ${name}`);
    const started = Date.now();
    let failure = "";
    try {
      stages[name]();
    } catch (error) {
      // Later stages test what the build made, so only its failure stops them.
      if (!(error instanceof Failure) || name === "build") throw error;
      failure = error.message;
    }
    results.push({ name, failure, seconds: Math.round((Date.now() - started) / 1000) });
  }

  step("Summary");
  for (const { name, failure, seconds } of results) {
    console.log(`${failure ? "✗" : "✓"} ${name.padEnd(8)} ${String(seconds).padStart(4)} s  ${failure}`);
  }
  if (results.some(({ failure }) => failure)) process.exitCode = 1;
});
