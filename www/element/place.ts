// Where the reader is in the article, kept as a block of it. A distance from the top would be wrong once a fold has closed.
import { scrollToAndHold } from "./address.ts";

/** The index of the first block on the screen, and how far below the screen's top it begins. */
export type Place = { block: number; top: number };

const blocks = (): Element[] => [
  ...document.querySelectorAll(
    "article > :not(section, footer, nav), article > :is(section, footer) > :not(aside)",
  ),
];

export function currentPlace(): Place | undefined {
  const all = blocks();
  // A block whose last lines are all that shows is not what is being read.
  const block = all.findIndex((each) => each.getBoundingClientRect().bottom > innerHeight / 3);
  return scrollY > 0 && block >= 0 ? { block, top: all[block].getBoundingClientRect().top } : undefined;
}

export function returnTo(place: Place | undefined): void {
  const block = place && blocks()[place.block];
  if (block) scrollToAndHold(block, place.top);
  else scrollTo(0, 0);
}
