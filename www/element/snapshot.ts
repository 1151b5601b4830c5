// A figure's panels as an SVG or PNG file. HTML becomes plain shapes, and text becomes outlines, so that the file
// looks the same in a program that has neither our fonts nor a browser's CSS.
import { Lettering, type Run } from "./lettering.ts";
import { create, paint } from "./svg-file.ts";

const MARGIN = 16;
const PANEL_GAP = 24;
const CREDIT_SIZE = 12;
const PNG_SCALE = 2;
const SKIPPED =
  ".unseen, .katex-mathml, .sensor, .readout, .reach, .ask, button:not([data-keep]), input, select, summary, .control-help";
const STROKE_STYLES = ["width", "dasharray", "dashoffset", "linecap", "linejoin"].map(
  (name) => `stroke-${name}`,
);

export type About = {
  title: string;
  /** Whose model and policies these are, written under the picture. */
  credits: string[];
  /** The settings, which only the file's source shows. */
  description: string;
};

/** What a tracing needs: a slide's scale is taken out of every measurement. */
type Tracer = { lettering: Lettering; measure(box: DOMRect): DOMRect };

const isHidden = (element: Element, style: CSSStyleDeclaration): boolean =>
  element.matches(SKIPPED) || style.display === "none" || style.visibility === "hidden";

const textNodes = (element: Element): Text[] =>
  [...element.childNodes].flatMap((child) =>
    child instanceof Text ? [child] : child instanceof SVGTextContentElement ? textNodes(child) : [],
  );

/** The letters of an SVG <text>, where the browser put them. */
function svgRuns(text: SVGTextElement, lettering: Lettering): Run[] {
  const total = text.getNumberOfChars();
  let [index, afterSpace] = [0, true];
  return textNodes(text).map((node) => {
    const style = getComputedStyle(node.parentElement as Element);
    const letters = [];
    for (const character of node.data.replace(/[\t\n]/g, " ")) {
      // The browser counts characters after dropping leading and repeated spaces.
      if (index >= total || (character === " " && afterSpace)) continue;
      afterSpace = character === " ";
      const { x, y } = text.getStartPositionOfChar(index);
      const onBaseline = /auto|alphabetic/.test(
        style.dominantBaseline + getComputedStyle(text).dominantBaseline,
      );
      letters.push({
        character,
        x,
        y: onBaseline ? y : text.getExtentOfChar(index).y + lettering.ascent(style),
      });
      index += character.length;
    }
    const halo =
      style.stroke === "none"
        ? undefined
        : { ...paint("stroke", style.stroke), "stroke-width": style.strokeWidth };
    return { letters, style, fill: paint("fill", style.fill, style.fillOpacity), halo };
  });
}

/** A transform in SVG's own syntax, whether it was given as an attribute or as a style. */
function transformOf(source: Element): Record<string, string> {
  if (!(source instanceof SVGGraphicsElement) || source instanceof SVGSVGElement) return {};
  const own = source.getScreenCTM();
  const outer = source.parentNode instanceof SVGGraphicsElement && source.parentNode.getScreenCTM();
  if (!own || !outer) return {};
  const { a, b, c, d, e, f } = outer.inverse().multiply(own);
  const matrix = [a, b, c, d, e, f].map((entry) => Number(entry.toFixed(4))).join(" ");
  return matrix === "1 0 0 1 0 0" ? {} : { transform: `matrix(${matrix})` };
}

/** A copy of an SVG element that needs no style sheet. */
function freeze(source: Element, tracer: Tracer): Element[] {
  const style = getComputedStyle(source);
  if (isHidden(source, style) || source.localName === "foreignObject") return [];
  const placing = { ...transformOf(source), ...(style.opacity !== "1" && { opacity: style.opacity }) };
  if (source instanceof SVGTextElement) {
    const drawn = svgRuns(source, tracer.lettering).map((run) => tracer.lettering.draw(run));
    return [create("g", placing, ...drawn)];
  }
  const own = [...source.attributes]
    .filter(
      ({ name }) =>
        !/^(xmlns|class|style|tabindex|role|aria-|data-|fill$|stroke$|color$|.*-opacity)/.test(name),
    )
    .map(({ name, value }) => [name, value]);
  // A style may set these too, as it does for a mark that slides.
  const geometry = (source instanceof SVGCircleElement ? ["cx", "cy", "r"] : [])
    .map((name) => [name, style.getPropertyValue(name).replace("px", "")])
    .filter(([, value]) => value);
  const strokes =
    style.stroke === "none"
      ? []
      : STROKE_STYLES.map((name) => [name, style.getPropertyValue(name).replaceAll("px", "")]);
  const paints =
    source instanceof SVGGeometryElement || source instanceof SVGUseElement
      ? {
          ...paint("fill", style.fill, style.fillOpacity),
          ...paint("stroke", style.stroke, style.strokeOpacity),
          ...Object.fromEntries(strokes),
          ...(style.fillRule === "evenodd" && { "fill-rule": "evenodd" }),
        }
      : source instanceof SVGStopElement && paint("stop", style.stopColor, style.stopOpacity);
  const children = [...source.childNodes].flatMap((child): (Element | string)[] => {
    if (child instanceof Element) return freeze(child, tracer);
    return child instanceof Text && source instanceof SVGTitleElement ? [child.data] : [];
  });
  return [
    create(
      source.localName,
      { ...Object.fromEntries([...own, ...geometry]), ...placing, ...paints },
      ...children,
    ),
  ];
}

/** The letters of a text in HTML, where the browser put them. */
function traceText(node: Text, style: CSSStyleDeclaration, { lettering, measure }: Tracer): Element[] {
  const range = document.createRange();
  const ascent = lettering.ascent(style);
  const parent = node.parentElement as Element;
  const edge = style.textOverflow === "ellipsis" ? measure(parent.getBoundingClientRect()).right : Infinity;
  const lines: Run["letters"][] = [];
  for (const { 0: character, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const found = [...range.getClientRects()].find(({ width }) => width > 0 || /\p{M}/u.test(character));
    const box = found && measure(found);
    if (!box || box.right > edge + 1) continue;
    const shown =
      style.textTransform === "uppercase" ? character.toUpperCase() : character.replace(/[\t\n]/, " ");
    const letter = { character: shown, x: box.left, y: box.top + ascent };
    const line = lines.at(-1);
    if (line && Math.abs(line[0].y - letter.y) < 1) line.push(letter);
    else lines.push([letter]);
  }
  return lines
    .filter((letters) => letters.some(({ character }) => character.trim()))
    .map((letters) => lettering.draw({ letters, style, fill: paint("fill", style.color) }));
}

/** An HTML element's background and borders. */
function traceBox({ x, y, width, height }: DOMRect, style: CSSStyleDeclaration): Element[] {
  const rx = Math.min(Number.parseFloat(style.borderTopLeftRadius), height / 2);
  const background = paint("fill", style.backgroundColor);
  const shapes =
    background.fill === "none" ? [] : [create("rect", { x, y, width, height, rx, ...background })];
  const sides = {
    top: `M${x},${y}h${width}`,
    bottom: `M${x},${y + height}h${width}`,
    left: `M${x},${y}v${height}`,
    right: `M${x + width},${y}v${height}`,
  };
  const borders = Object.entries(sides).flatMap(([side, d]) => {
    const thickness = Number.parseFloat(style.getPropertyValue(`border-${side}-width`));
    if (!(thickness > 0)) return [];
    const stroke = paint("stroke", style.getPropertyValue(`border-${side}-color`));
    const dashes = style.getPropertyValue(`border-${side}-style`) === "dashed" && {
      "stroke-dasharray": "4 3",
    };
    return [{ d, line: { ...stroke, ...dashes, "stroke-width": thickness, fill: "none" } }];
  });
  if (borders.length === 4 && new Set(borders.map(({ line }) => JSON.stringify(line))).size === 1)
    return [...shapes, create("rect", { x, y, width, height, rx, ...borders[0].line })];
  return [...shapes, ...borders.map(({ d, line }) => create("path", { d, ...line }))];
}

function traceSvg(element: SVGSVGElement, tracer: Tracer): Element[] {
  const [copy] = freeze(element, tracer);
  const { x, y, width, height } = tracer.measure(element.getBoundingClientRect());
  for (const [name, value] of Object.entries({ x, y, width, height, overflow: "visible" }))
    copy.setAttribute(name, String(value));
  if (!element.closest(".katex")) return [copy];
  // KaTeX draws a root sign far too long, and lets the parent crop it.
  const crop = tracer.measure((element.parentElement as Element).getBoundingClientRect());
  const viewBox = `${crop.x} ${crop.y} ${crop.width} ${crop.height}`;
  return [create("svg", { x: crop.x, y: crop.y, width: crop.width, height: crop.height, viewBox }, copy)];
}

/** The shapes of an element and all inside it. */
function trace(element: Element, tracer: Tracer): Element[] {
  const style = getComputedStyle(element);
  if (isHidden(element, style) || style.opacity === "0") return [];
  if (element instanceof SVGSVGElement) return traceSvg(element, tracer);
  const box = tracer.measure(element.getBoundingClientRect());
  if (element instanceof HTMLCanvasElement) {
    const { x, y, width, height } = box;
    return [create("image", { x, y, width, height, "xlink:href": element.toDataURL() })];
  }
  const closed = element instanceof HTMLDetailsElement && !element.open;
  const inside = [...(closed ? [] : element.childNodes)].flatMap((child) => {
    if (child instanceof Text) return traceText(child, style, tracer);
    return child instanceof Element ? trace(child, tracer) : [];
  });
  const shapes = [...traceBox(box, style), ...inside];
  return style.opacity === "1" ? shapes : [create("g", { opacity: style.opacity }, ...shapes)];
}

/** The credits, laid out by the browser in a box that is then taken away. */
function traceCredits(beside: HTMLElement, credits: string[], scale: number, lettering: Lettering): Traced {
  const box = Object.assign(document.createElement("div"), {
    className: "small",
    textContent: credits.join(" · "),
  });
  box.style.cssText = `position: absolute; width: ${beside.clientWidth}px; font-size: ${CREDIT_SIZE}px; overflow-wrap: anywhere`;
  beside.before(box);
  try {
    return tracePanel(box, scale, lettering);
  } finally {
    box.remove();
  }
}

type Traced = { shapes: Element[]; width: number; height: number };

function tracePanel(panel: HTMLElement, scale: number, lettering: Lettering): Traced {
  // A table that scrolls sideways is drawn whole, from its start.
  const scrollers = [...panel.querySelectorAll(".scroller")];
  for (const scroller of scrollers) scroller.scrollLeft = 0;
  const origin = panel.getBoundingClientRect();
  const round = (length: number): number => Math.round((100 * length) / scale) / 100;
  const measure = ({ x, y, width, height }: DOMRect): DOMRect =>
    new DOMRect(round(x - origin.x), round(y - origin.y), round(width), round(height));
  return {
    shapes: trace(panel, { lettering, measure }),
    width: Math.max(panel.clientWidth, ...scrollers.map(({ scrollWidth }) => scrollWidth)),
    height: panel.offsetHeight,
  };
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

/** The panels one below another, as they are shown, and then the credits. */
export async function snapshot(panels: HTMLElement[], about: About, format: "svg" | "png"): Promise<Blob> {
  const [first] = panels;
  for (const animation of panels.flatMap((panel) => panel.getAnimations({ subtree: true })))
    if (animation instanceof CSSTransition) animation.finish();
  await document.fonts.ready;
  const lettering = new Lettering();
  const scale = first.getBoundingClientRect().width / Number.parseFloat(getComputedStyle(first).width);
  const parts = [
    ...panels.map((panel) => tracePanel(panel, scale, lettering)),
    traceCredits(first, about.credits, scale, lettering),
  ];
  const width = 2 * MARGIN + Math.max(...parts.map((part) => part.width));
  let top = MARGIN;
  const groups = parts.map(({ shapes, height }, i) => {
    const group = create("g", { transform: `translate(${MARGIN} ${top})` }, ...shapes);
    top += height + (i < panels.length - 1 ? PANEL_GAP : MARGIN * 0.75);
    return group;
  });
  const height = top;
  const paper = getComputedStyle(first.closest(".frame") as Element).backgroundColor;
  const picture = create(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    create("title", {}, about.title),
    create("desc", {}, [...about.credits, about.description].join(". ")),
    await lettering.finish(),
    create("rect", { width, height, ...paint("fill", paper) }),
    ...groups,
  );
  picture.setAttributeNS("http://www.w3.org/2000/xmlns/", "xmlns:xlink", "http://www.w3.org/1999/xlink");
  const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  return format === "svg" ? file : rasterise(file, width, height);
}
