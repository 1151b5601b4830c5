import { readFileSync } from "node:fs";
import opentype from "opentype.js";
import { expect, test } from "vitest";
import { at } from "../../scripts/lib/project.mjs";
import { FILES, outlineOf } from "../../www/element/lettering.ts";

const URLS = new Set(Object.values(FILES).flatMap((files) => [...files(false), ...files(true)]));
/** Every half pixel that text may have, and the sizes of its exponents. */
const SIZES = Array.from({ length: 25 }, (_, i) => 8 + i / 2).flatMap((size) => [size, 0.72 * size]);
const COORDINATES = {
  M: ["x", "y"],
  L: ["x", "y"],
  Q: ["x1", "y1", "x", "y"],
  C: ["x1", "y1", "x2", "y2", "x", "y"],
  Z: [],
};

/** Whether path data, read by SVG's grammar, gives these commands. */
function draws(data, commands) {
  const tokens = data.match(/[A-Za-z]|[+-]?(\d+\.?\d*|\.\d+)/g) ?? [];
  const wanted = commands.flatMap((command) => [
    command.type,
    ...COORDINATES[command.type].map((name) => command[name]),
  ]);
  return (
    tokens.length === wanted.length &&
    wanted.every((part, i) => part === tokens[i] || Math.abs(part - tokens[i]) < 0.00501)
  );
}

test.each([...URLS])("every glyph of %s has its whole outline at every size", (url) => {
  const font = opentype.parse(
    new Uint8Array(readFileSync(at(url.slice(url.indexOf("node_modules"))))).buffer,
  );
  const glyphs = Array.from({ length: font.numGlyphs }, (_, i) => font.glyphs.get(i));
  expect(glyphs.length).toBeGreaterThan(10);
  const broken = glyphs.flatMap((glyph) =>
    SIZES.filter((size) => !draws(outlineOf(glyph, size), glyph.getPath(0, 0, size).commands)).map(
      (size) => `glyph ${glyph.index} at ${size}`,
    ),
  );
  expect(broken).toEqual([]);
});
