// A first drawing runs code that isn't yet compiled, and lays out new text, which together would block the page.
// So it is added a piece at a time, each in a task of its own.
import { nothing } from "lit";

/** How many more pieces the drawing in progress may hold. */
let allowed = Infinity;

/** A part of a drawing, such as a chart, that may be left for a later task. */
export const piece = (draw: () => unknown): unknown => (allowed-- > 0 ? draw() : nothing);

/** Draws with only the first `count` pieces, and tells whether those were all. */
export function withPieces(count: number, draw: () => unknown): { drawing: unknown; whole: boolean } {
  allowed = count;
  try {
    return { drawing: draw(), whole: allowed >= 0 };
  } finally {
    allowed = Infinity;
  }
}

/** Unlike a timer, a message is not slowed by nesting or in a hidden tab. */
const nextTask = (): Promise<unknown> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });

/** Lays the page out in a task of its own, and resumes in another. Otherwise the next frame would lay out every piece at once. */
export async function afterLayout(): Promise<void> {
  await nextTask();
  document.documentElement.getBoundingClientRect();
  await nextTask();
}
