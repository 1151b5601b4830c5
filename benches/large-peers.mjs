// npm run bench -- large-peers [--installed]: large logs from Python, beside DoubleML and scikit-learn on the same cores
import { execFileSync } from "node:child_process";
import { at } from "../scripts/lib/project.mjs";
import { ensureRequirements, installPackage, PYTHON } from "../scripts/lib/python.mjs";
import { main } from "../scripts/lib/shell.mjs";
import { table } from "./lib/report.mjs";

await main(async () => {
  ensureRequirements("benches/scoreboard/requirements.txt");
  if (!process.argv.includes("--installed")) installPackage("release");
  const stdio = ["ignore", "pipe", "inherit"];
  const rows = JSON.parse(execFileSync(PYTHON, ["-B", at("benches/scoreboard/large.py")], { stdio }));
  table(
    "large-peers",
    ["Work", "Peer", "Ours (s)", "The peer's (s)", "Speed-up", "Our error", "The peer's"],
    rows,
  );
});
