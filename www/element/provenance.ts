// What a download says about where its numbers came from.
import type { DataTable } from "../charts/data-table.ts";
import { printAll } from "../controls/settings.ts";
import { isOverruled } from "./controls.ts";
import { type AnyView, type Names, policiesOf } from "./figure.ts";
import type { Session } from "./session.ts";

const UNFINISHED = "unfinished: saved before the computation ended";

export type Provenance = {
  /** The file's name, without its extension. */
  stem: string;
  /** The model, the policies, and whether the result is unfinished, as [what, which]. */
  facts: [string, string][];
  /** The figure and its settings, as attributes. */
  settings: string;
};

/** The built-in model and policies, as the figure's controls name them. */
function builtInNames(session: Session, view: AnyView): Names {
  const { figure } = session;
  const shown = (key: string): string | undefined => {
    const [setting, value] = [figure.settings[key], view.settings[key]];
    if (!setting || setting.when?.(view.settings, Boolean(view.inputs.model)) === false) return undefined;
    if (setting.kind === "slider") return setting.format?.(value) ?? `${setting.label} ${value}`;
    return setting.kind === "choice" ? setting.options[value] : undefined;
  };
  const roles = policiesOf(figure);
  const defaultTarget = view.inputs.model ? "the default for this model" : "built in";
  return {
    model: shown("model") ?? "built in",
    target: shown("target") ?? (roles.includes("target") ? defaultTarget : undefined),
    behavior:
      shown("behavior") ?? shown("exploration") ?? (roles.includes("behavior") ? "uniform" : undefined),
    ...figure.names?.(view),
  };
}

export function provenance(session: Session, view: AnyView): Provenance {
  const { name, figure, computation } = session;
  const own = computation.result?.names ?? {};
  const roles = policiesOf(figure);
  const builtIn = builtInNames(session, view);
  const facts = Object.entries({
    model: own.model ?? builtIn.model,
    "target policy": (roles.includes("target") && own.target) || builtIn.target,
    "behaviour policy": (roles.includes("behavior") && own.behavior) || builtIn.behavior,
    status: view.partial ? UNFINISHED : undefined,
  }).filter((fact): fact is [string, string] => Boolean(fact[1]));
  const model = own.model
    ?.replace(/\.\w+$/, "")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 60);
  const inUse = Object.entries(figure.settings).filter(([key]) => !isOverruled(session, key));
  return {
    stem: [name, model, view.partial && "unfinished"].filter(Boolean).join("-"),
    facts,
    settings: [["figure", name], ...printAll(Object.fromEntries(inUse), view.settings)]
      .map((pair) => pair.join("="))
      .join(" "),
  };
}

/** The line under a caption, which names the model and the discount. */
export function about(session: Session, view: AnyView): string {
  const model = session.computation.result?.names.model ?? builtInNames(session, view).model;
  const discount = session.figure.discount?.(view);
  const counted = discount === undefined ? "" : discount < 1 ? ` · Discount ${discount}` : " · No discount";
  return `Model: ${model}${counted}`;
}

/** Each fact as a phrase: "Model: ward.pomdp". */
export const phrases = ({ facts }: Provenance): string[] =>
  facts.map(([what, which]) => `${what[0].toUpperCase()}${what.slice(1)}: ${which}`);

/** The facts as further columns, which unlike lines of comment leave the file plain CSV. */
export function withFacts({ columns, rows }: DataTable, { facts }: Provenance): DataTable {
  const names = facts.map(([what]) => (columns.includes(what) ? `figure’s ${what}` : what));
  const values = facts.map(([, which]) => which);
  return {
    columns: [...columns, ...names],
    rows: rows.map((row) => [...columns.map((_, i) => row[i]), ...values]),
  };
}
