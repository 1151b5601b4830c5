// The HTML that shows a figure, as it stands, on another site.
import { printAll } from "../controls/settings.ts";
import { SOURCE_ATTRIBUTES } from "./attributes.ts";
import type { Session } from "./session.ts";
import { pinnedUrl } from "./site.ts";
import { policyAddresses } from "./sources.ts";

/** Line breaks are escaped too, so that the code stays on two lines. */
const escapeMarkup = (text: string): string => text.replace(/[&<>"\n]/g, (c) => `&#${c.charCodeAt(0)};`);

/** Two lines of HTML. Every setting is written, in case a default changes. */
export function embedCode({ name, figure, values, showsOpeningPicture }: Session, element: Element): string {
  const given = (names: string[]): [string, string][] =>
    names.filter((key) => element.hasAttribute(key)).map((key) => [key, element.getAttribute(key) ?? ""]);
  const sources = given(SOURCE_ATTRIBUTES)
    .filter(([, text]) => text)
    .map(([key, text]) => [
      key,
      (key === "src" ? [text] : policyAddresses(text))
        .map((address) =>
          URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : address,
        )
        .join(" "),
    ]);
  const attributes = [
    ["figure", name],
    ...printAll(figure.settings, values),
    ...sources,
    ...given(["panel", "caption"]),
  ]
    .map(([key, text]) => `${key}="${escapeMarkup(text)}"`)
    .join(" ");
  // Our picture is of the built-in model's opening panel, and would misrepresent any other.
  const still =
    sources.length === 0 && showsOpeningPicture
      ? `<img src="${escapeMarkup(pinnedUrl(`pictures/${name}.png`))}" alt="${escapeMarkup(figure.title)}" width="100%">`
      : "This figure needs JavaScript.";
  return `<script type="module" src="${escapeMarkup(pinnedUrl("embed.js"))}"></script>\n<belief-cover ${attributes}><noscript>${still}</noscript></belief-cover>`;
}
