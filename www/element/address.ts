// Which figure the page's address names, and how the reader is brought to it.
import { type AnyValues, defaults, printAll } from "../controls/settings.ts";
import { fragmentFields, writeFragment } from "./link.ts";
import { loadFigure } from "./load.ts";
import { VERSION } from "./migrations.ts";
import { siteUrl } from "./site.ts";

/** Fired at a figure's element, with a fragment, to show a case in it. A page that handles the link itself cancels it. */
export const OPEN_EVENT = "belief-cover-open";

/** The element that a link names: by its id, or as the first that shows its figure. */
export function linkedElement(root: ParentNode, fragment: string): Element | undefined {
  const fields = fragmentFields(fragment);
  const name = fields.get("figure");
  if (name === null) return undefined;
  const copies = [...root.querySelectorAll(`belief-cover[figure="${CSS.escape(name)}"]`)];
  return copies.find(({ id }) => id === fields.get("element")) ?? copies[0];
}

/** Whether the article has kept every figure's settings for this entry of the browser's history. */
export const hasKeptSettings = (): boolean => Boolean(history.state?.beliefCover);

let holding: AbortController | undefined;

/**
 * Scrolls to an element, and keeps it there while what is above it loads, until the reader takes over. It begins `top`
 * pixels down the screen, unless it has become too short to be seen so.
 */
export function scrollToAndHold(element: Element, top?: number): void {
  holding?.abort();
  const controller = new AbortController();
  holding = controller;
  const { signal } = controller;
  const layout = (): number[] => [
    element.getBoundingClientRect().top + scrollY,
    document.documentElement.scrollHeight,
  ];
  let [settled, restingAt] = [layout(), scrollY];
  const align = (): void => {
    const box = element.getBoundingClientRect();
    if (top === undefined || top + box.height < innerHeight / 3)
      element.scrollIntoView({ behavior: "instant" });
    else scrollBy({ top: box.top - top, behavior: "instant" });
    [settled, restingAt] = [layout(), scrollY];
  };
  const sizes = new ResizeObserver(align);
  for (const box of [document.body, ...document.querySelectorAll("belief-cover")]) sizes.observe(box);
  signal.addEventListener("abort", () => sizes.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown", "focusin", "popstate"])
    addEventListener(type, () => controller.abort(), { signal, capture: true, passive: true });
  // A scroll bar or a script sends none of those events. Its scrolling is told from the browser's own adjustments
  // by the layout having stayed as it was.
  const scrolled = (): void => {
    const stayed = layout().every((size, i) => Math.abs(size - settled[i]) < 1);
    const far = Math.abs(scrollY - restingAt - (layout()[0] - settled[0])) > innerHeight;
    if (Math.abs(scrollY - restingAt) > 1 && (stayed || far)) controller.abort();
  };
  addEventListener("scroll", scrolled, { signal });
  align();
}

/** Shows a case in the figure of this name: on this page if it is there, and otherwise in a new tab. */
export async function openCase(from: Element, name: string, changes: AnyValues): Promise<void> {
  const { settings } = await loadFigure(name);
  const values = { ...defaults(settings), ...changes };
  const fragment = writeFragment(name, settings, values);
  const element = linkedElement(from.getRootNode() as ParentNode, fragment);
  if (element) {
    element.dispatchEvent(new CustomEvent(OPEN_EVENT, { detail: fragment, bubbles: true, cancelable: true }));
    return;
  }
  const query = new URLSearchParams([
    ["figure", name],
    ...printAll(settings, values),
    ["v", String(VERSION)],
  ]);
  open(siteUrl(`embed.html?${query}`), "_blank", "noopener");
}
