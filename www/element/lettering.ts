// Text as outlines, for an SVG file: programs other than browsers ignore the fonts that a file embeds.
import greek400 from "@fontsource/source-sans-3/files/source-sans-3-greek-400-normal.woff?url";
import greek600 from "@fontsource/source-sans-3/files/source-sans-3-greek-600-normal.woff?url";
import latin400 from "@fontsource/source-sans-3/files/source-sans-3-latin-400-normal.woff?url";
import latin600 from "@fontsource/source-sans-3/files/source-sans-3-latin-600-normal.woff?url";
import blackboard from "katex/dist/fonts/KaTeX_AMS-Regular.woff?url";
import script from "katex/dist/fonts/KaTeX_Caligraphic-Regular.woff?url";
import roman from "katex/dist/fonts/KaTeX_Main-Regular.woff?url";
import italic from "katex/dist/fonts/KaTeX_Math-Italic.woff?url";
import size1 from "katex/dist/fonts/KaTeX_Size1-Regular.woff?url";
import size2 from "katex/dist/fonts/KaTeX_Size2-Regular.woff?url";
import size3 from "katex/dist/fonts/KaTeX_Size3-Regular.woff?url";
import size4 from "katex/dist/fonts/KaTeX_Size4-Regular.woff?url";
import { type Font, type Glyph, type PathCommand, parse } from "opentype.js";
import { type Attributes, create } from "./svg-file.ts";

/** The files of each family of styles/fonts.ts, in a format that opentype.js reads. A glyph comes from the first that has it. */
export const FILES: Record<string, (bold: boolean) => string[]> = {
  "Beliefcover Sans": (bold) => (bold ? [latin600, greek600, roman] : [latin400, greek400, roman]),
  KaTeX_Main: () => [roman],
  KaTeX_Math: () => [italic, roman],
  KaTeX_AMS: () => [blackboard],
  KaTeX_Caligraphic: () => [script],
  KaTeX_Size1: () => [size1],
  KaTeX_Size2: () => [size2],
  KaTeX_Size3: () => [size3],
  KaTeX_Size4: () => [size4],
};

/** How far a browser slants an upright font that has no italic. */
const SLANT = "skewX(-14)";

/** Letters in one style, each with the point on the baseline where it starts. */
export type Run = {
  letters: { character: string; x: number; y: number }[];
  style: CSSStyleDeclaration;
  fill: Attributes;
  /** A stroke behind the letters, which keeps them legible over other marks. */
  halo?: Attributes;
};

async function fetchFont(url: string): Promise<Font> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error("Its fonts could not be downloaded. Check your connection.");
  return parse(await response.arrayBuffer());
}

/** A glyph's outline as path data. opentype.js's own writer joins two numbers when the second rounds up to 0. */
export function outlineOf(glyph: Glyph, size: number): string {
  const parts = glyph.getPath(0, 0, size).commands.flatMap((command) => {
    const { x1, y1, x2, y2, x, y } = command as Partial<Extract<PathCommand, { type: "C" }>>;
    const numbers = [x1, y1, x2, y2, x, y].filter((number) => number !== undefined);
    return [command.type, ...numbers.map((number) => Number(number.toFixed(2)))];
  });
  return parts.join(" ");
}

export class Lettering {
  readonly #fonts = new Map<string, Promise<Font>>();
  readonly #glyphs = new Map<string, Element>();
  readonly #outlining: Promise<void>[] = [];
  readonly #ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

  /** The distance from the top of a line of text to its baseline. */
  ascent({ fontStyle, fontWeight, fontSize, fontFamily }: CSSStyleDeclaration): number {
    this.#ruler.font = `${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`;
    return this.#ruler.measureText("x").fontBoundingBoxAscent;
  }

  /** A group for a run. Its outlines are there once `finish` has been awaited. */
  draw(run: Run): Element {
    const group = create("g", run.fill);
    if (run.letters.length > 0) this.#outlining.push(this.#outline(run, group));
    return group;
  }

  /** The definitions of the glyphs that were used. */
  async finish(): Promise<Element> {
    await Promise.all(this.#outlining);
    const ids = [...this.#glyphs.keys()].sort();
    return create("defs", {}, ...ids.map((id) => this.#glyphs.get(id) as Element));
  }

  async #outline({ letters, style, halo }: Run, group: Element): Promise<void> {
    // The style is live, and the page may change while the fonts are fetched.
    const { fontFamily, fontStyle, fontWeight } = style;
    const size = Number(Number.parseFloat(style.fontSize).toFixed(2));
    const family = fontFamily.split(",")[0].replaceAll('"', "");
    const bold = Number(fontWeight) > 500;
    const urls = FILES[family]?.(bold) ?? [];
    for (const url of urls) this.#fonts.set(url, this.#fonts.get(url) ?? fetchFont(url));
    const fonts = await Promise.all(urls.map((url) => this.#fonts.get(url) as Promise<Font>));
    const slanted = fontStyle === "italic" && family !== "KaTeX_Math";
    const text = (content: string, x: number, y: number, attributes: Attributes = {}): Element => {
      const font = {
        "font-family": fontFamily,
        "font-size": size,
        "font-style": fontStyle,
        "font-weight": fontWeight,
      };
      return create("text", { x: x.toFixed(2), y: y.toFixed(2), ...font, ...attributes }, content);
    };
    const shapes = letters.flatMap(({ character, x, y }) => {
      if (/[\s\u200b]/.test(character)) return [];
      const font = fonts.find((each) => each.charToGlyphIndex(character) > 0);
      // An author's font, or a script that ours lack, is left to the program that opens the file.
      if (!font) return [text(character, x, y)];
      const id = [
        family.replace(" ", ""),
        bold && "bold",
        slanted && "slanted",
        size,
        character.codePointAt(0),
      ]
        .filter(Boolean)
        .join("-");
      if (!this.#glyphs.has(id)) {
        const d = outlineOf(font.charToGlyph(character), size);
        this.#glyphs.set(id, create("path", { id, d, ...(slanted && { transform: SLANT }) }));
      }
      return [create("use", { "xlink:href": `#${id}`, x: x.toFixed(2), y: y.toFixed(2) })];
    });
    if (halo) {
      const copies = shapes.map((shape) => shape.cloneNode(true) as Element);
      group.append(create("g", { ...halo, fill: "none", "stroke-linejoin": "round" }, ...copies));
    }
    // The words stay in the file, unseen, so that they can be searched for and read aloud.
    const words = letters.map(({ character }) => character).join("");
    group.append(...shapes, text(words, letters[0].x, letters[0].y, { "fill-opacity": 0 }));
  }
}
