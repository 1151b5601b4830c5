// On a page of many figures, keeps every figure's settings through links, Back, Forward and a reload.
import { type AnyValues, defaults, parseAll, printAll } from "../controls/settings.ts";
import { linkedElement, OPEN_EVENT, scrollToAndHold } from "./address.ts";
import { BeliefCover, enter, follow, load, restore } from "./belief-cover.ts";
import { fragmentFields } from "./link.ts";
import { loadFigure } from "./load.ts";
import { currentPlace, type Place, returnTo } from "./place.ts";

/** Browsers limit how often a page may rewrite its address. */
const WRITE_INTERVAL_MS = 350;

/** What an entry of the browser's history holds. */
type Entry = {
  /** The settings of each figure that has been changed, by its key. */
  settings: Record<string, AnyValues | undefined>;
  /** For each link followed to reach this entry, the key of the figure that it set, or "" if it set none. */
  links: string[];
  place?: Place;
};

const elements = (): BeliefCover[] => [...document.querySelectorAll("belief-cover")];
const keyOf = (element: Element): string => `${element.getAttribute("figure")}#${element.id}`;
const linked = (fragment: string) => linkedElement(document, fragment) as BeliefCover | undefined;
const storedEntry = (): Entry | undefined => history.state?.beliefCover;

let entry: Entry = storedEntry() ?? { settings: {}, links: [] };
/** The figure that changed after the address was last written. */
let unwritten: BeliefCover | undefined;
/** The address as it was last written. */
let address = location.href;
let pause: ReturnType<typeof setTimeout> | undefined;

function note(element: BeliefCover): void {
  entry.settings[keyOf(element)] = element.settings;
}

function write(): void {
  entry.place = currentPlace();
  history.replaceState({ beliefCover: entry }, "", unwritten?.link);
  unwritten = undefined;
  address = location.href;
}

/** Writes at once, and then no more often than browsers allow. */
function writeSoon(): void {
  if (pause !== undefined || !unwritten) return;
  write();
  pause = setTimeout(() => {
    pause = undefined;
    writeSoon();
  }, WRITE_INTERVAL_MS);
}

/** Stores an entry that the browser made, once the figure that its address names has read it. */
async function adopt(): Promise<void> {
  const [adopted, element] = [entry, linked(location.hash)];
  await element?.[load]();
  if (entry !== adopted || (element && !element.settings)) return;
  if (element) note(element);
  write();
}

/** Follows a link that sets a figure, as a new entry, so that Back undoes it. */
async function openLink(element: BeliefCover, fragment: string): Promise<void> {
  await element[load]();
  write();
  await element[follow](fragment);
  entry = { settings: { ...entry.settings }, links: [...entry.links, keyOf(element)] };
  note(element);
  history.pushState({ beliefCover: entry }, "", element.settings ? element.link : fragment);
  address = location.href;
  // A figure drops its complaint about an earlier link on this event, which pushState doesn't send.
  dispatchEvent(new HashChangeEvent("hashchange"));
  element[enter]();
  scrollToAndHold(element);
  write();
}

/** Back and Forward undo and redo the links between two entries. What the reader changed in other figures stays. */
function travel(): void {
  const to = storedEntry();
  unwritten = undefined;
  const element = linked(location.hash);
  if (location.href === address && (to ?? entry).links.length === entry.links.length) {
    // The page's own address was entered again. No hashchange follows.
    write();
    if (element) scrollToAndHold(element);
    return;
  }
  if (!to) {
    entry = { settings: { ...entry.settings }, links: [...entry.links, element ? keyOf(element) : ""] };
    // The figure reads the address on hashchange, which comes next.
    addEventListener("hashchange", adopt, { once: true });
    return;
  }
  const [shorter, longer] = [entry.links, to.links].sort((a, b) => a.length - b.length);
  const crossed = longer.slice(shorter.length);
  entry = { settings: { ...entry.settings }, links: to.links };
  for (const figure of elements().filter((each) => crossed.includes(keyOf(each)))) {
    entry.settings[keyOf(figure)] = to.settings[keyOf(figure)];
    figure[restore](to.settings[keyOf(figure)]);
  }
  returnTo(to.place);
  write();
}

/**
 * A click leaves alone the settings that a link omits, but a new tab would give them their opening values.
 * So before the link can be copied or opened there, this adds to its address those that differ.
 */
async function spellOut(link: HTMLAnchorElement, fragment: string): Promise<void> {
  const element = linked(fragment);
  const fields = fragmentFields(fragment);
  const { settings } = await loadFigure(fields.get("figure") ?? "");
  if (!element) return;
  const opening = {
    ...defaults(settings),
    ...parseAll(settings, (name) => element.getAttribute(name)).values,
  };
  const usual = new Map(printAll(settings, opening));
  const added = printAll(settings, { ...opening, ...entry.settings[keyOf(element)] })
    .filter(([name, text]) => !fields.has(name) && text !== usual.get(name))
    .map(([name, text]) => `&${name}=${text}`);
  link.setAttribute("href", fragment.replace(/(?=&v=)/, added.join("")));
}

function handleLink(link: HTMLAnchorElement): void {
  const fragment = link.hash;
  for (const type of ["pointerenter", "focus"])
    link.addEventListener(type, () => spellOut(link, fragment).catch(() => {}));
  link.addEventListener("click", (event) => {
    const element = linked(fragment);
    if (!element || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    void openLink(element, fragment);
  });
}

export function keepSettingsInHistory(): void {
  if (storedEntry()) {
    for (const element of elements()) element[restore](entry.settings[keyOf(element)]);
    returnTo(entry.place);
  } else void adopt();
  history.scrollRestoration = "manual";
  let resting: ReturnType<typeof setTimeout> | undefined;
  const notePlace = (): unknown => storedEntry() && write();
  addEventListener("scroll", () => {
    clearTimeout(resting);
    resting = setTimeout(notePlace, WRITE_INTERVAL_MS);
  });
  // A link to a section or to a figure's number may be followed before scrolling has rested.
  addEventListener("click", ({ target }) => (target as Element).closest("a") && notePlace(), {
    capture: true,
  });
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[href^="#figure="]')) handleLink(link);
  addEventListener("popstate", travel);
  addEventListener("pagehide", notePlace);
  document.addEventListener(OPEN_EVENT, (event) => {
    event.preventDefault();
    void openLink(event.target as BeliefCover, (event as CustomEvent<string>).detail);
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof BeliefCover)) return;
    note(target);
    unwritten = target;
    writeSoon();
  });
}
