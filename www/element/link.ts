// A figure's settings in a link's fragment: #figure=table-1&horizon=200&v=1.
import { type AnyValues, attributeName, parseAll, printAll, type Table } from "../controls/settings.ts";

const VERSION = "1";

/** `element` is the id of the element, which tells apart two copies of a figure on one page. */
export function writeFragment(figure: string, table: Table, values: AnyValues, element = ""): string {
  // The version goes last, so that a link that was cut short is known to be damaged.
  const fields = [
    ["figure", figure],
    ...(element ? [["element", element]] : []),
    ...printAll(table, values),
    ["v", VERSION],
  ];
  return `#${String(new URLSearchParams(fields)).replaceAll("%2C", ",")}`;
}

export const fragmentFields = (fragment: string): URLSearchParams => new URLSearchParams(fragment.slice(1));

/** Why this page can't read a link of this version, if it can't. */
export const versionProblem = (version: string): string | undefined =>
  version === VERSION
    ? undefined
    : `it is of version “${version.slice(0, 20)}”, and this page reads version ${VERSION}`;

/** The settings in a fragment, or what is wrong with it. */
export function readFragment(fragment: string, table: Table): { values: AnyValues } | { damage: string } {
  const fields = fragmentFields(fragment);
  const version = fields.get("v");
  const damage = version ? versionProblem(version) : "its end is missing";
  if (damage) return { damage };
  const known = ["figure", "element", "v", ...Object.keys(table).map(attributeName)];
  const unknown = [...fields.keys()].find((name) => !known.includes(name));
  if (unknown !== undefined) return { damage: `this figure has no setting “${unknown.slice(0, 40)}”` };
  const { values, problems } = parseAll(table, (name) => fields.get(name));
  return problems.length > 0 ? { damage: problems[0] } : { values };
}
