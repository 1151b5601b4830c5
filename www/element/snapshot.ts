// A figure's drawing as a file. Its HTML becomes plain SVG shapes and text, which any editor can open.
import { FONTS } from "../styles/fonts.ts";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 16;
const PNG_SCALE = 2;
const SKIPPED = ".unseen, .katex-mathml, .sensor, .readout, .reach";
const TEXT_STYLES = ["font-family", "font-size", "font-style", "font-weight", "letter-spacing"];
const SHAPE_STYLES = [
  ...[
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-width",
    "stroke-opacity",
    "stroke-dasharray",
    "stroke-linecap",
  ],
  ...["stroke-linejoin", "opacity", "paint-order", "stop-color", "visibility", "display"],
];

function create(tag: string, attributes: Record<string, string | number>, text = ""): Element {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

const pick = (style: CSSStyleDeclaration, names: string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]));

/** A copy of an SVG element that needs no style sheet. */
function freeze(source: Element): Element {
  const style = getComputedStyle(source);
  const own = [...source.attributes].filter(({ name }) => !/^(class|style|tabindex|role|aria-)/.test(name));
  const names =
    source instanceof SVGTextContentElement
      ? [...SHAPE_STYLES, ...TEXT_STYLES, "text-anchor", "dominant-baseline"]
      : SHAPE_STYLES;
  const copy = create(source.localName, {
    ...Object.fromEntries(own.map(({ name, value }) => [name, value])),
    ...pick(style, names),
  });
  for (const child of source.childNodes) {
    if (child instanceof Text) copy.append(child.data);
    else if (child instanceof Element && !child.matches(SKIPPED)) copy.append(freeze(child));
  }
  return copy;
}

/** One <text> for each line that a text node takes up. */
function traceText(node: Text, style: CSSStyleDeclaration, ruler: CanvasRenderingContext2D): Element[] {
  const range = document.createRange();
  const lines: { box: DOMRect; text: string }[] = [];
  for (const { 0: word, index } of node.data.matchAll(/[^ \t\n]+/g)) {
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    const [box] = range.getClientRects();
    const line = lines.at(-1);
    if (box && line && Math.abs(line.box.top - box.top) < 1) line.text += ` ${word}`;
    else if (box) lines.push({ box, text: word });
  }
  ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const ascent = ruler.measureText("x").fontBoundingBoxAscent;
  return lines.map(({ box, text }) =>
    create(
      "text",
      { x: box.left, y: box.top + ascent, fill: style.color, ...pick(style, TEXT_STYLES) },
      style.textTransform === "uppercase" ? text.toUpperCase() : text,
    ),
  );
}

function traceBox({ x, y, width, height }: DOMRect, style: CSSStyleDeclaration): Element[] {
  const clear = (color: string): boolean => color === "rgba(0, 0, 0, 0)";
  const rx = Math.min(Number.parseFloat(style.borderTopLeftRadius), height / 2);
  const shapes = clear(style.backgroundColor)
    ? []
    : [create("rect", { x, y, width, height, rx, fill: style.backgroundColor })];
  const sides = {
    top: `M${x},${y}h${width}`,
    bottom: `M${x},${y + height}h${width}`,
    left: `M${x},${y}v${height}`,
    right: `M${x + width},${y}v${height}`,
  };
  for (const [side, d] of Object.entries(sides)) {
    const thickness = Number.parseFloat(style.getPropertyValue(`border-${side}-width`));
    const stroke = style.getPropertyValue(`border-${side}-color`);
    if (thickness > 0 && !clear(stroke))
      shapes.push(create("path", { d, stroke, "stroke-width": thickness }));
  }
  return shapes;
}

/** The shapes of an element and all inside it, in the window's coordinates. */
function trace(element: Element, ruler: CanvasRenderingContext2D): Element[] {
  const style = getComputedStyle(element);
  if (element.matches(SKIPPED) || style.display === "none" || style.visibility === "hidden") return [];
  const box = element.getBoundingClientRect();
  const place = { x: box.x, y: box.y, width: box.width, height: box.height };
  if (element instanceof HTMLCanvasElement) return [create("image", { ...place, href: element.toDataURL() })];
  if (element instanceof SVGSVGElement) {
    const copy = freeze(element);
    for (const [name, value] of Object.entries({ ...place, overflow: "visible" }))
      copy.setAttribute(name, String(value));
    // KaTeX draws a root sign far too long, and lets the parent crop it.
    const crop = element.closest(".katex") && element.parentElement?.getBoundingClientRect();
    if (!crop) return [copy];
    const { x, y, width, height } = crop;
    const frame = create("svg", { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` });
    frame.append(copy);
    return [frame];
  }
  const inside = [...element.childNodes].flatMap((child) =>
    child instanceof Text
      ? traceText(child, style, ruler)
      : child instanceof Element
        ? trace(child, ruler)
        : [],
  );
  return [...traceBox(box, style), ...inside];
}

const dataUrl = (blob: Blob): Promise<string> =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.readAsDataURL(blob);
  });

/** The fonts that a picture uses, as CSS that holds them whole. */
async function embeddedFonts(picture: Element): Promise<string> {
  const families = [...picture.querySelectorAll("text")]
    .map((text) => text.getAttribute("font-family"))
    .join();
  const faces = FONTS.filter(({ family }) => families.includes(family)).map(
    async ({ family, url, descriptors }) => {
      const { style = "normal", weight = "400", unicodeRange = "U+0-10FFFF" } = descriptors;
      const source = await dataUrl(await (await fetch(url)).blob());
      return `@font-face{font-family:"${family}";font-style:${style};font-weight:${weight};unicode-range:${unicodeRange};src:url(${source})}`;
    },
  );
  return (await Promise.all(faces)).join("\n");
}

async function rasterise(picture: Blob, width: number, height: number): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(picture);
  try {
    await image.decode();
    const canvas = new OffscreenCanvas(width * PNG_SCALE, height * PNG_SCALE);
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

export async function snapshot(stage: HTMLElement, title: string, format: "svg" | "png"): Promise<Blob> {
  await document.fonts.ready;
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  const box = stage.getBoundingClientRect();
  // A table that scrolls sideways is drawn whole.
  const widest = Math.max(
    box.width,
    ...[...stage.querySelectorAll(".scroller")].map(({ scrollWidth }) => scrollWidth),
  );
  const [x, y] = [box.x - MARGIN, box.y - MARGIN];
  const [width, height] = [Math.ceil(widest) + 2 * MARGIN, Math.ceil(box.height) + 2 * MARGIN];
  const paper = getComputedStyle(stage.closest(".frame") as Element).backgroundColor;
  const picture = create("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` });
  picture.append(
    create("title", {}, title),
    create("rect", { x, y, width, height, fill: paper }),
    ...trace(stage, ruler),
  );
  // Written as text, since a strict Content Security Policy objects to a <style> element even outside the page.
  const fonts = `<style>${await embeddedFonts(picture)}</style>`;
  const markup = new XMLSerializer().serializeToString(picture).replace("</title>", () => `</title>${fonts}`);
  const file = new Blob([markup], { type: "image/svg+xml" });
  return format === "svg" ? file : rasterise(file, width, height);
}
