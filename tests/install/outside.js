// Projects outside the checkout, as a user would make them.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import "../../scripts/lib/shell.mjs";

/** A program that uses the package, and gives the belief after listening once in Tiger, 0.85. */
export const LISTEN = `import init, { preset, updateBelief } from "beliefcover";
await init();
const { model } = preset({ name: "tiger" });
const { belief } = updateBelief(model, { belief: [0.5, 0.5], action: "listen", observation: 0 });
const heard = belief?.[0].toFixed(2);
`;

export function project(files) {
  const folder = mkdtempSync(join(tmpdir(), "beliefcover-"));
  const write = (more) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
  };
  write({ "package.json": '{ "type": "module" }', ...files });
  // Without the variables by which `npm test` points at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|command|config_local)/.test(name),
    ),
  );
  return {
    folder,
    write,
    remove: () => rmSync(folder, { recursive: true }),
    /** Runs a command there, and gives what it printed. */
    run(command, args, variables = {}) {
      const options = {
        cwd: folder,
        encoding: "utf8",
        env: { ...env, ...variables },
        shell: process.platform === "win32",
      };
      const { status, stdout, stderr } = spawnSync(command, args, options);
      if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stdout}${stderr}`);
      return stdout.trim();
    },
  };
}
