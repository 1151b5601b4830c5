// The programs that the WebAssembly is compared with. Each takes a job as JSON, writes every contender's answer to a file of
// doubles, and prints their times.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { at } from "../../scripts/lib/project.mjs";
import { ensureRequirements, installPackage, PYTHON } from "../../scripts/lib/python.mjs";
import { Failure, output, run, step } from "../../scripts/lib/shell.mjs";
import { REPEATS } from "./measure.mjs";

const SCRIPT = ["-B", at("benches/peers/run.py")];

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
  ensureRequirements("benches/peers/requirements.txt");
  return { versions: output(PYTHON, SCRIPT), run: rival(PYTHON, ...SCRIPT) };
}

/** Our own Python package, in the peers' environment. */
export function pythonBuild() {
  installPackage("release");
  return (job) => rival(PYTHON, ...SCRIPT)({ ...job, ours: true });
}

export function nativeBuild() {
  step("Compiling the native build");
  const build = ["build", "--release", "--bench", "native"];
  run("cargo", build);
  const messages = output("cargo", [...build, "--message-format=json"]).split("\n");
  return rival(messages.map((line) => JSON.parse(line)).find(({ executable }) => executable).executable);
}
