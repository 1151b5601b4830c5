// Laying out the whole article at once would block the page, so its styles hold back the sections that are out of sight.
import { afterLayout } from "../charts/pieces.ts";

const sections = [...document.querySelectorAll("article > :is(section, footer)")];

const isReturning = Boolean(history.state);

async function release(): Promise<void> {
  for (const section of sections) {
    section.classList.add("laid-out");
    // A place to jump to must be where it will stay.
    if (location.hash || isReturning) continue;
    await afterLayout();
    // A font that arrives has all text laid out again, so each is awaited while there is little.
    await document.fonts.ready;
  }
}

void release();
