// A git repository of the working tree, so that installing from a git URL tests what is not yet committed too.
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { at } from "./project.mjs";
import { output, run } from "./shell.mjs";

const AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@example.org"];

/** @param {string} folder */
export function commitWorkingTree(folder) {
  for (const file of output("git", ["ls-files", "--cached", "--others", "--exclude-standard"]).split("\n")) {
    if (existsSync(at(file))) cpSync(at(file), join(folder, file));
  }
  const git = (...args) => run("git", args, { cwd: folder });
  git("init", "--quiet");
  git("add", ".");
  git(...AUTHOR, "commit", "--no-gpg-sign", "--no-verify", "-qm", "Snapshot");
}
