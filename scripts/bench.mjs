// npm run bench [-- NAME [ARGUMENT...]] [--write] [--no-build] [--list]: runs benches/NAME.mjs, or else benches/speed.mjs.
// --write puts the tables into the docs. --no-build uses dist/wasm as it is.
import { readdirSync, readFileSync } from "node:fs";
import { at } from "./lib/project.mjs";
import { attempt, Failure, main } from "./lib/shell.mjs";
import { buildWasm } from "./lib/wasm.mjs";

const FLAGS = ["--write", "--no-build", "--list"];

await main(async () => {
  const given = process.argv.slice(2);
  const [name = "speed", ...args] = given.filter((arg) => !FLAGS.includes(arg));
  const files = readdirSync(at("benches")).filter((file) => file.endsWith(".mjs"));
  const usage = (file) => readFileSync(at(`benches/${file}`), "utf8").match(/^(?:\/\/ )?(.*)/)[1];
  const list = files.map((file) => `  ${usage(file)}`).join("\n");
  if (given.includes("--list")) return console.log(list);
  if (!files.includes(`${name}.mjs`))
    throw new Failure(`There is no benchmark "${name}". Choose from:\n\n${list}\n`);

  if (!given.includes("--no-build")) await buildWasm("release");
  const env = { ...process.env, BELIEFCOVER_WRITE_DOCS: given.includes("--write") ? "1" : "" };
  if (!attempt(process.execPath, [at(`benches/${name}.mjs`), ...args], { env })) process.exitCode = 1;
});
