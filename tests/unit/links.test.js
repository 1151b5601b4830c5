// A link that was once written must keep opening. Add to links.txt, but change none of its lines.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { at, figureNames } from "../../scripts/lib/project.mjs";
import { attributeName, releasedDefaults } from "../../www/controls/settings.ts";
import { ELEMENT_ATTRIBUTES } from "../../www/element/attributes.ts";
import { fragmentFields, readFragment } from "../../www/element/link.ts";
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

// Each line is a figure as it opened when it was first released.
const releases = readFileSync(at("tests/samples/released-defaults.txt"), "utf8").trim().split(/\s+/);

test.each(releases)("a link that omits any of %s still means it", async (link) => {
  const { settings } = await figures.get(figureOf(link))();
  expect(releasedDefaults(settings)).toMatchObject(readFragment(link, settings).values);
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
