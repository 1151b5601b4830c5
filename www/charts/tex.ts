// Formulas in templates.
import { noChange } from "lit";
import { Directive, type DirectiveResult, directive } from "lit/directive.js";

class Typeset extends Directive {
  #markup?: string;

  render(markup: string): unknown {
    if (markup === this.#markup) return noChange;
    this.#markup = markup;
    const formula = document.createElement("span");
    formula.innerHTML = markup;
    for (const part of formula.querySelectorAll<HTMLElement>("[data-style]")) {
      part.style.cssText = part.dataset.style ?? "";
    }
    return formula;
  }
}

const typeset = directive(Typeset);

/** A formula for an HTML template, written as a tagged template of LaTeX. The build replaces its text with markup. */
export const tex = ([markup]: TemplateStringsArray): DirectiveResult => typeset(markup);
