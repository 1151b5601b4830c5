// npm run bench -- scoreboard [PROBLEM...] [--set problems|practice|held_out|drawn] [--seeds 1 20] [--installed]: our intervals beside the best peer's
import { spawnSync } from "node:child_process";
import { at } from "../scripts/lib/project.mjs";
import { ensureRequirements, installPackage, PYTHON } from "../scripts/lib/python.mjs";
import { Failure, main } from "../scripts/lib/shell.mjs";
import { table } from "./lib/report.mjs";

await main(async () => {
  ensureRequirements("benches/scoreboard/requirements.txt");
  const given = process.argv.slice(2).filter((argument) => argument !== "--installed");
  if (!process.argv.includes("--installed")) installPackage("release");
  const script = ["-B", at("benches/scoreboard/run.py"), "--peers", at("target/scoreboard.json")];
  const stdio = ["ignore", "pipe", "inherit"];
  const { status, stdout } = spawnSync(PYTHON, [...script, ...given], { stdio });
  if (status !== 0) throw new Failure("The scoreboard did not run.");
  const { set, rows } = JSON.parse(stdout);
  const header = ["Problem", "Best peer", "Score", "RMSE", "Held", "Given", "Runs", "Time"];
  table(`scoreboard-${set}`, header, rows);
});
