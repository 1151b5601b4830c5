// The programs that the WebAssembly is compared with. Each takes a job as JSON, writes every contender's answer to a file of
// doubles, and prints their times.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { ensure } from "../../scripts/lib/setup.mjs";
import { attempt, Failure, output, run, step, which } from "../../scripts/lib/shell.mjs";
import { REPEATS } from "./measure.mjs";

const PYTHON = `.tools/python/${process.platform === "win32" ? "Scripts/python.exe" : "bin/python"}`;
const PIP = "-m pip install --quiet --only-binary :all: -r benches/peers/requirements.txt";

/** @returns {(job: object) => { name: string, seconds: number, answer: Float64Array }[]} */
const rival =
  (command, ...args) =>
  (job) => {
    let printed;
    try {
      const request = JSON.stringify({ ...job, repeats: REPEATS });
      printed = execFileSync(command, [...args, request], { stdio: ["ignore", "pipe", "inherit"] });
    } catch {
      throw new Failure(`This failed on the job "${job.kind}": ${command} ${args.join(" ")}`);
    }
    return JSON.parse(printed).map(({ name, seconds, file }) => ({
      name,
      seconds,
      answer: new Float64Array(new Uint8Array(readFileSync(file)).buffer),
    }));
  };

export function pythonPeers() {
  const script = ["-B", at("benches/peers/run.py")];
  const versions = () => output(at(PYTHON), script);
  const create = (python) => () =>
    which(python) &&
    attempt(python, ["-m", "venv", "--clear", at(".tools/python")]) &&
    attempt(at(PYTHON), PIP.split(" "));
  ensure({
    name: "NumPy, SciPy, pandas and faiss in .tools/python",
    present: versions,
    ways: [create("python3"), create("python")],
    remedy: [
      "# With Python 3.11 or later, and its venv module (on Debian: apt install python3-venv):",
      "python3 -m venv --clear .tools/python",
      `${PYTHON} ${PIP}`,
    ].join("\n    "),
  });
  return { versions: versions(), run: rival(at(PYTHON), ...script) };
}

export function nativeBuild() {
  step("Compiling the native build");
  const build = ["build", "--release", "--bench", "native"];
  run("cargo", build);
  const messages = output("cargo", [...build, "--message-format=json"]).split("\n");
  return rival(messages.map((line) => JSON.parse(line)).find(({ executable }) => executable).executable);
}
