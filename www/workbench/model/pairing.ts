// Which policy files make one policy, and which of several models a policy is for.
import { stemOf } from "../work/names.ts";
import type { PolicyFile } from "./work.ts";

export const arePartners = (one: PolicyFile, other: PolicyFile): boolean =>
  [one.kind, other.kind].sort().join() === "alpha,graph";

export const paired = (files: PolicyFile[]): PolicyFile[] =>
  files.toSorted((a, b) => a.kind.localeCompare(b.kind));

export const nameOfPolicy = (files: PolicyFile[]): string => files.map(({ name }) => name).join(" + ");

/** An .alpha and a .pg make one policy if they share a name, or if they are the only two. */
export function policiesIn(files: PolicyFile[]): PolicyFile[][] {
  const policies: PolicyFile[][] = [];
  for (const file of files) {
    const index = policies.findIndex(
      ([other, taken]) =>
        !taken &&
        arePartners(file, other) &&
        (files.length === 2 || stemOf(file.name) === stemOf(other.name)),
    );
    if (index < 0) policies.push([file]);
    else policies[index] = paired([...policies[index], file]);
  }
  return policies;
}

/** Of some models' file names, the one that a policy's name begins with, as tiger-h3.alpha does with tiger.pomdp. */
export function namesake(policy: string, models: string[]): number | undefined {
  const stem = stemOf(policy).toLowerCase();
  const lengths = models.map((name) => {
    const start = stemOf(name).toLowerCase();
    return stem.startsWith(start) && !/^[a-z\d]/.test(stem.slice(start.length)) ? start.length : 0;
  });
  const longest = Math.max(...lengths);
  return longest > 0 && lengths.indexOf(longest) === lengths.lastIndexOf(longest)
    ? lengths.indexOf(longest)
    : undefined;
}
