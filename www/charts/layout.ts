// Charts side by side, their legends, and a chart that follows the width of its box.
import { html, nothing, svg, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { ref } from "lit/directives/ref.js";
import { basisMark } from "./basis.ts";
import { htmlText } from "./format.ts";
import { piece } from "./pieces.ts";
import { markOf, type Series, strokeOf } from "./series.ts";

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

type LegendEntry = Omit<Series, "points"> & Partial<Pick<Series, "points">>;

/** A sample of a series' marks, drawn as an estimate or a bound if its last point is one. */
function swatch({ points = [], ...style }: LegendEntry): unknown {
  const { mark = "line", dash = "", shade = "" } = style;
  const last = points.findLast(({ y }) => y != null) ?? { x: 0, y: 0 };
  const inexact = markOf(last, { ...style, points });
  const hollow = inexact && svg`<path class="hollow" d=${basisMark(inexact.basis, 13, 6, inexact.axis)} />`;
  if (mark === "dots") return hollow ?? svg`<path class="line swatch" d="M13,6h0" />`;
  if (mark === "columns") return svg`<path class="bar ${inexact ? "inexact" : ""}" d="M6,2h14v8h-14Z" />`;
  return svg`<path class="line ${strokeOf([inexact?.basis])} ${dash} ${shade}" d="M1,6H25" />${hollow}`;
}

/** A key to marks that can't be labelled where they stand. */
export const legend = (entries: LegendEntry[]): TemplateResult =>
  html`<div class="legend">${entries.map(
    (entry) =>
      html`<span class=${entry.tone}><svg width="26" height="12" aria-hidden="true">${swatch(entry)}</svg>${htmlText(entry.label ?? "")}</span>`,
  )}</div>`;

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
