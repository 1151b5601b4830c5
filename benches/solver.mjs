// npm run bench -- solver [--installed]: the bounds of `solve`, beside those of Perseus in NumPy after the same time.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { at } from "../scripts/lib/project.mjs";
import { ensureRequirements, installPackage, PYTHON } from "../scripts/lib/python.mjs";
import { Failure, main } from "../scripts/lib/shell.mjs";
import { corridor, fromCorpus } from "./lib/data.mjs";
import { count, table } from "./lib/report.mjs";
import { scatteredModel } from "./lib/shapes.mjs";

const SECONDS = 2;
const MODELS = {
  Hallway: fromCorpus("gym-pomdps/hallway.original.pomdp"),
  Hallway2: fromCorpus("gym-pomdps/hallway2.original.pomdp"),
  TagAvoid: fromCorpus("sarsop/TagAvoid.pomdp"),
  "A corridor": corridor(300),
  "A random sparse model": scatteredModel({ states: 100 }),
};

await main(async () => {
  ensureRequirements("benches/peers/requirements.txt");
  if (!process.argv.includes("--installed")) installPackage("release");
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-bench-"));
  const row = ([name, source]) => {
    const file = join(folder, "model.pomdp");
    writeFileSync(file, source);
    const printed = execFileSync(PYTHON, [
      "-B",
      "-W",
      "ignore",
      at("benches/peers/perseus.py"),
      SECONDS,
      file,
    ]);
    const { states, lower, upper, perseus } = JSON.parse(printed);
    if (perseus > upper + 1e-6) throw new Failure(`${name}: Perseus's lower bound is above our upper bound.`);
    return [
      name,
      count(states),
      ...[lower, perseus, upper].map((bound) => bound.toFixed(2).replace("-", "−")),
    ];
  };
  try {
    const found = Object.entries(MODELS).filter(([, source]) => source);
    table("solver", ["Model", "States", "Our lower bound", "Perseus's", "Our upper bound"], found.map(row));
  } finally {
    rmSync(folder, { recursive: true });
  }
});
