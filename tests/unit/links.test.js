// A link that was once written must keep opening. Add to links.txt, but change none of its lines.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { at, figureNames } from "../../scripts/lib/project.mjs";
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
