// Fetches a figure's code when it is first needed.
import { figures } from "../figures/index.ts";
import type { Figure } from "./figure.ts";

/** A failure that a better connection would mend. */
export class DownloadError extends Error {}

export async function loadFigure(name: string): Promise<Figure> {
  const load = figures.get(name);
  if (!load) throw new Error(`There is no figure “${name}”. Choose from: ${[...figures.keys()].join(", ")}.`);
  try {
    return await load();
  } catch (cause) {
    throw new DownloadError(
      "This figure could not be downloaded. Check your connection, and try again or reload the page.",
      { cause },
    );
  }
}
