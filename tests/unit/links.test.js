// A link that was once written must keep opening. Add to links.txt, but change none of its lines.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { at, figureNames } from "../../scripts/lib/project.mjs";
import { attributeName, defaults, printAll } from "../../www/controls/settings.ts";
import { ELEMENT_ATTRIBUTES } from "../../www/element/attributes.ts";
import { fragmentFields, readFragment } from "../../www/element/link.ts";
import { retired } from "../../www/element/migrations.ts";
import { figures } from "../../www/figures/index.ts";

const links = readFileSync(at("tests/samples/links.txt"), "utf8").trim().split(/\s+/);
const figureOf = (link) => fragmentFields(link).get("figure");

test("every figure has a link on record", () => {
  expect(new Set(links.map(figureOf))).toEqual(new Set(figureNames()));
});

test.each(links)("%s still opens", async (link) => {
  const { settings } = await figures.get(figureOf(link))();
  expect(readFragment(link, settings)).toEqual({ values: expect.any(Object) });
});

/** Every setting as text, once a link has been opened. */
async function opened(link, gives) {
  const { settings } = await figures.get(figureOf(link))();
  const { values, damage } = readFragment(link, settings, gives);
  expect(damage).toBeUndefined();
  return Object.fromEntries(printAll(settings, { ...defaults(settings), ...values }));
}

// Each line is what a released version made of a link that named only the figure.
const omitted = readFileSync(at("tests/released/omitted.txt"), "utf8").trim().split(/\s+/);

test.each(omitted)("a link that omits any of %s still means it", async (link) => {
  const { figure, v, ...meant } = Object.fromEntries(fragmentFields(link));
  for (const name of retired(figure, "settings")) delete meant[name];
  expect(await opened(`#figure=${figure}&v=${v}`)).toMatchObject(meant);
  expect(await opened(link)).toMatchObject(meant);
});

test("a link of this version leaves what it omits as the article has it", async () => {
  expect(await opened("#figure=table-1&horizon=200&v=2")).toMatchObject({ model: "workshop-2" });
});

test("an earlier default gives way to the page's own attribute", async () => {
  const { settings } = await figures.get("weights")();
  expect(readFragment("#figure=weights&v=1", settings, (name) => name === "model")).toEqual({ values: {} });
});

test("the estimators' chart is shown or hidden as a version 1 link had it", async () => {
  const sweep = async (fields) => (await opened(`#figure=estimators&${fields}&v=1`)).sweep;
  expect(await sweep("curves=false&sweep=horizon")).toBe("none");
  expect(await sweep("curves=true&sweep=episodes")).toBe("episodes");
  expect(await sweep("curves=false&sweep=window")).toBe("window");
});

test("nothing that the table calls retired is still there", async () => {
  for (const [name, load] of figures) {
    const { settings, panels = {} } = await load();
    for (const old of retired(name, "settings"))
      expect(Object.keys(settings).map(attributeName)).not.toContain(old);
    for (const old of retired(name, "panels")) expect(Object.keys(panels)).not.toContain(old);
  }
});

test("no setting has the name of one of the element's own attributes, or of a link's own fields", async () => {
  const taken = [...ELEMENT_ATTRIBUTES, "element", "v", "presets", "file", "player"];
  for (const [name, load] of figures) {
    const names = Object.keys((await load()).settings).map(attributeName);
    expect(
      names.filter((each) => taken.includes(each)),
      name,
    ).toEqual([]);
  }
});
