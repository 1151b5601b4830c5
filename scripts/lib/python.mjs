// The project's Python environment in .tools/python, and the package in python/ built into it.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { at } from "./project.mjs";
import { ensure } from "./setup.mjs";
import { attempt, output, run, step, which } from "./shell.mjs";

const ENVIRONMENT = at(".tools/python");
/** The crate's own folder can't be shared: its library has one file name, whichever workspace builds it. */
export const TARGET = at("target/python");
export const PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"];

/** The interpreter of a virtual environment. @param {string} folder */
export const pythonOf = (folder) =>
  join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
export const PYTHON = pythonOf(ENVIRONMENT);

/** For cargo and maturin. PyO3 is compiled anew whenever its interpreter's path changes, so that is fixed here. */
export const buildVariables = () => ({ ...process.env, PYO3_PYTHON: PYTHON, CARGO_TARGET_DIR: TARGET });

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
 * Builds the package as `pip install ./python` does, installs it, and returns the path of its wheel.
 * @param {"dev" | "release"} profile
 */
export function installPackage(profile) {
  step(`Building the Python package${profile === "dev" ? " (quick build)" : ""}`);
  const folder = join(TARGET, "wheel");
  rmSync(folder, { recursive: true, force: true });
  const env = { ...buildVariables(), MATURIN_PEP517_ARGS: `--profile ${profile}` };
  // pip looks for maturin's program on the PATH.
  env.PATH = [dirname(PYTHON), env.PATH].join(delimiter);
  run(PYTHON, [...PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, at("python")], {
    env,
  });
  const wheel = join(folder, readdirSync(folder)[0]);
  run(PYTHON, [...PIP, "install", "--no-deps", "--force-reinstall", wheel]);
  return wheel;
}
