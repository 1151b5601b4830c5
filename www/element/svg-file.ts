// Elements and colours in SVG 1.1, which is all that most programs other than browsers read.

export type Attributes = Record<string, string | number>;

/** XML has no way to write most control characters, which a user's names may hold. */
const writable = (text: string): string => text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ");

export function create(tag: string, attributes: Attributes, ...children: (Element | string)[]): Element {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    element.setAttributeNS(
      name.startsWith("xlink:") ? "http://www.w3.org/1999/xlink" : null,
      name,
      writable(String(value)),
    );
  element.append(...children.map((child) => (typeof child === "string" ? writable(child) : child)));
  return element;
}

const colours = new Map<string, { hex: string; alpha: number }>();
let swatch: OffscreenCanvasRenderingContext2D | undefined;

/** Any colour that the browser knows, such as color(srgb …), as plain sRGB: it is painted, and the pixel read back. */
function resolve(colour: string): { hex: string; alpha: number } {
  swatch ??= new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
  return {
    hex: `#${[red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("")}`,
    alpha: alpha / 255,
  };
}

/** The attributes that paint a fill, a stroke or a gradient's stop as a computed style does. */
export function paint(what: "fill" | "stroke" | "stop", computed: string, opacity = "1"): Attributes {
  const name = what === "stop" ? "stop-color" : what;
  const reference = computed.match(/^url\(.*#([^")]+)/)?.[1];
  if (computed === "none" || computed.startsWith("context-")) return { [name]: computed };
  if (reference) return { [name]: `url(#${reference})`, [`${what}-opacity`]: opacity };
  const { hex, alpha } = colours.get(computed) ?? resolve(computed);
  colours.set(computed, { hex, alpha });
  const total = Number((alpha * Number(opacity)).toFixed(3));
  if (total === 0 && what !== "stop") return { [name]: "none" };
  return { [name]: hex, ...(total < 1 && { [`${what}-opacity`]: total }) };
}
