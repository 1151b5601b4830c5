// Formulas in templates. Dozens at once would block the page while they are laid out, so they go in by batches.
import { noChange } from "lit";
import { Directive, type DirectiveResult, directive } from "lit/directive.js";

/** The markup that one task takes on. */
const BATCH_LETTERS = 16_000;

const waiting: [HTMLElement, string][] = [];
let spent = 0;
let draining: Promise<void> | undefined;

function fillBatch(): void {
  while (waiting.length > 0 && spent < BATCH_LETTERS) {
    const [[formula, markup]] = waiting.splice(0, 1);
    spent += markup.length;
    formula.innerHTML = markup;
    for (const part of formula.querySelectorAll<HTMLElement>("[data-style]")) {
      part.style.cssText = part.dataset.style ?? "";
    }
  }
}

async function drain(): Promise<void> {
  const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));
  await nextTask();
  while (waiting.length > 0) {
    // Lays out the last batch now, or the next frame would do them all.
    document.documentElement.getBoundingClientRect();
    await nextTask();
    spent = 0;
    fillBatch();
    await nextTask();
  }
  spent = 0;
  draining = undefined;
}

/** While formulas are waiting, a promise that they are in place. */
export const typesetting = (): Promise<void> | undefined => (waiting.length > 0 ? draining : undefined);

class Typeset extends Directive {
  #markup?: string;

  render(markup: string): unknown {
    if (markup === this.#markup) return noChange;
    this.#markup = markup;
    const formula = document.createElement("span");
    waiting.push([formula, markup]);
    fillBatch();
    draining ??= drain();
    return formula;
  }
}

const typeset = directive(Typeset);

/** A formula for an HTML template, written as a tagged template of LaTeX. The build replaces its text with markup. */
export const tex = ([markup]: TemplateStringsArray): DirectiveResult => typeset(markup);
