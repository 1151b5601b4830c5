// A figure's settings in a link's fragment: #figure=table-1&horizon=200&v=2.
import { type AnyValues, attributeName, parseAll, printAll, type Table } from "../controls/settings.ts";
import { migrate, VERSION } from "./migrations.ts";

/** `element` is the id of the element, which tells apart two copies of a figure on one page. */
export function writeFragment(figure: string, table: Table, values: AnyValues, element = ""): string {
  // The version goes last, so that a link that was cut short is known to be damaged.
  const fields = [
    ["figure", figure],
    ...(element ? [["element", element]] : []),
    ...printAll(table, values),
    ["v", String(VERSION)],
  ];
  return `#${String(new URLSearchParams(fields)).replaceAll("%2C", ",")}`;
}

export const fragmentFields = (fragment: string): URLSearchParams => new URLSearchParams(fragment.slice(1));

/** Why this page can't read a link of this version, if it can't. */
export const versionProblem = (version: string): string | undefined =>
  /^[1-9]\d*$/.test(version) && Number(version) <= VERSION
    ? undefined
    : `it is of version “${version.slice(0, 20)}”, and this page reads up to version ${VERSION}`;

/** The settings in a fragment, or what is wrong with it. `gives` tells which settings the page has chosen itself. */
export function readFragment(
  fragment: string,
  table: Table,
  gives?: (setting: string) => boolean,
): { values: AnyValues } | { damage: string } {
  const written = fragmentFields(fragment);
  const version = written.get("v");
  const damage = version ? versionProblem(version) : "its end is missing";
  if (damage) return { damage };
  const fields = migrate(written, written.get("figure") ?? "", Number(version), gives);
  const known = ["figure", "element", "v", ...Object.keys(table).map(attributeName)];
  const unknown = [...fields.keys()].find((name) => !known.includes(name));
  if (unknown !== undefined) return { damage: `this figure has no setting “${unknown.slice(0, 40)}”` };
  const { values, problems } = parseAll(table, (name) => fields.get(name));
  return problems.length > 0 ? { damage: problems[0] } : { values };
}
