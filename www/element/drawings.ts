// Draws a figure's panels. The first drawing of each goes in a piece at a time, so that the page is never blocked.
import { afterLayout, withPieces } from "../charts/pieces.ts";

export class Drawings {
  /** How many pieces of each panel may be drawn. It is infinite once they all are. */
  readonly #pieces = new Map<string, number>();
  #awaitsLayout = false;

  /** Changes whenever more of a panel may be drawn. It is −1 until the panel's turn comes. */
  progress(panel: string): number {
    return this.#pieces.get(panel) ?? -1;
  }

  isWhole(panel: string): boolean {
    return this.progress(panel) === Infinity;
  }

  draw(panel: string, draw: () => unknown): unknown {
    const count = this.progress(panel);
    if (count < 0) return undefined;
    // A drawing that throws is not tried again.
    this.#pieces.set(panel, Infinity);
    const { drawing, whole } = withPieces(count, draw);
    if (!whole) this.#pieces.set(panel, count);
    return drawing;
  }

  /** Starts a panel over, since it has left the page. */
  forget(panel: string): void {
    this.#pieces.delete(panel);
  }

  /** Allows one more piece of the first unfinished panel, once what is there has been laid out. */
  async advance(panels: string[], onChange: () => void): Promise<void> {
    const next = panels.find((panel) => !this.isWhole(panel));
    if (next === undefined || this.#awaitsLayout) return;
    this.#awaitsLayout = true;
    await afterLayout();
    this.#awaitsLayout = false;
    this.#pieces.set(next, this.progress(next) + 1);
    onChange();
  }
}
