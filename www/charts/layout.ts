// Arranging charts.
import { html, nothing, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { ref } from "lit/directives/ref.js";
import { htmlText } from "./format.ts";
import { piece } from "./pieces.ts";
import type { Series } from "./series.ts";

const GAP = 28;

type Draw = (width: number) => unknown;

/** Panels side by side in the given shares, or fewer to a row when any would be narrower than `minWidth`. */
export function panels(
  width: number,
  draws: Draw[],
  { shares = draws.map(() => 1), minWidth = 290 }: { shares?: number[]; minWidth?: number } = {},
): TemplateResult {
  const total = shares.reduce((a, b) => a + b, 0);
  let widths = shares.map((share) => ((width - GAP * (draws.length - 1)) * share) / total);
  if (Math.min(...widths) < minWidth) {
    const across = draws.length > 3 && width >= 2 * minWidth + GAP ? 2 : 1;
    widths = draws.map(() => (width - GAP * (across - 1)) / across);
  }
  return html`<div class="panels" .style=${`column-gap: ${GAP}px`}>${draws.map((draw, i) => {
    const wide = Math.floor(widths[i]);
    return html`<div .style=${`width: ${wide}px`}>${piece(() => draw(wide))}</div>`;
  })}</div>`;
}

/** A key to marks that can't be labelled where they stand. */
export const legend = (entries: Omit<Series, "points">[]): TemplateResult =>
  html`<div class="legend">${entries.map(({ label, tone, mark = "line", dash = "" }) => {
    const swatch = { dots: "M9,6h0", columns: "M6,6h6" }[mark as string];
    return html`<span class=${tone}><svg width="18" height="12" aria-hidden="true">
      <path class="line ${swatch ? "swatch" : dash}" d=${swatch ?? "M1,6H17"} /></svg>${htmlText(label ?? "")}</span>`;
  })}</div>`;

class Responsive extends AsyncDirective {
  #width = 0;
  #draw: Draw = () => nothing;
  #box?: Element;
  readonly #observer = new ResizeObserver(([{ contentRect }]) => {
    if (Math.floor(contentRect.width) === this.#width) return;
    this.#width = Math.floor(contentRect.width);
    // Drawing changes the observed box's height, which must not happen inside its own observer.
    requestAnimationFrame(() => this.isConnected && this.setValue(this.render(this.#draw)));
  });

  readonly #watch = (box?: Element): void => {
    if (this.#box) this.#observer.unobserve(this.#box);
    this.#box = box;
    if (box) this.#observer.observe(box);
  };

  render(draw: Draw): TemplateResult {
    this.#draw = draw;
    return html`<div class="responsive" ${ref(this.#watch)}>${this.#width > 0 ? draw(this.#width) : nothing}</div>`;
  }
}

/** Draws at the width available, for a chart outside a figure. */
export const responsive = directive(Responsive);
