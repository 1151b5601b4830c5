// The project's Python environment in .tools/python, and the package in python/ built into it.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { at } from "./project.mjs";
import { ensure } from "./setup.mjs";
import { attempt, output, run, step, which } from "./shell.mjs";
import { commitWorkingTree } from "./snapshot.mjs";

const ENVIRONMENT = at(".tools/python");
/** The crate's own folder can't be shared: its library has one file name, whichever workspace builds it. */
const TARGET = at("target/python");
const PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"];

export const PYTHON = join(ENVIRONMENT, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");

/** clippy compiles the binding in place of rustc, since `cargo clippy` would go through every dependency a second time. */
const QUICK_BUILD = {
  MATURIN_PEP517_ARGS: "--profile dev -- -D warnings",
  RUSTC_WORKSPACE_WRAPPER: "clippy-driver",
};

/** Installs the packages that a file lists, unless that same list was installed before. @param {string} file */
export function ensureRequirements(file) {
  const stamp = join(ENVIRONMENT, file.replaceAll("/", "-"));
  const wanted = readFileSync(at(file), "utf8");
  const works = () => output(PYTHON, ["-c", "print(1)"]);
  const installWith = (python) => () =>
    ((works() && output(PYTHON, ["-m", "pip", "--version"])) ||
      (which(python) && attempt(python, ["-m", "venv", "--clear", ENVIRONMENT]))) &&
    attempt(PYTHON, [...PIP, "install", "--only-binary", ":all:", "--no-compile", "-r", file]) &&
    writeFileSync(stamp, wanted);
  ensure({
    name: `the packages of ${file} in .tools/python`,
    present: () => existsSync(stamp) && readFileSync(stamp, "utf8") === wanted && works(),
    ways: [installWith("python3"), installWith("python")],
    remedy:
      "Install Python 3.11 or later, with its venv module (on Debian: apt install python3-venv), and delete .tools/python",
  });
}

/**
 * Builds the package as `pip install` does, installs it, and returns the path of its wheel.
 * @param {"dev" | "release"} profile
 * @param {string} source A folder or a git URL.
 */
export function installPackage(profile, source = at("python")) {
  step(`Building the Python package${profile === "dev" ? " (quick build, with clippy)" : ""}`);
  const folder = join(TARGET, "wheel");
  rmSync(folder, { recursive: true, force: true });
  const env = {
    ...process.env,
    // pip looks for maturin's program on the PATH.
    PATH: [dirname(PYTHON), process.env.PATH].join(delimiter),
    CARGO_TARGET_DIR: TARGET,
    ...(profile === "dev" && QUICK_BUILD),
  };
  run(PYTHON, [...PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source], { env });
  const wheel = join(folder, readdirSync(folder)[0]);
  run(PYTHON, [...PIP, "install", "--no-deps", "--force-reinstall", wheel]);
  return wheel;
}

/** The same, from the git URL of a copy of the working tree. The copy's core is compiled anew each time. */
export function installPackageFromGit() {
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
  try {
    commitWorkingTree(folder);
    return installPackage("dev", `git+${pathToFileURL(folder)}#subdirectory=python`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
