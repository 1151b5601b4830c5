// A copy of a tall figure's sliders, which stays at the top of the screen once its panel has scrolled away.
import { html, nothing, type ReactiveElement } from "lit";
import { slider } from "../controls/control.ts";
import type { AnyValues, Setting } from "../controls/settings.ts";

const SLIDER_WIDTH = 200;
/** All that lies below the screen counts as in view, so that a jump past the panel is noticed too. */
const BELOW = { rootMargin: "0px 0px 100000px" };

export class Dock {
  /** The setting that was last changed in the panel, which always gets a place. */
  favourite?: string;
  #shown = false;
  #panel?: Element;
  readonly #observer: IntersectionObserver;

  constructor(host: ReactiveElement) {
    this.#observer = new IntersectionObserver((entries) => {
      const { isIntersecting, boundingClientRect: panel } = entries[entries.length - 1];
      const stage = host.renderRoot.querySelector(".stage")?.clientHeight ?? 0;
      this.#shown = !isIntersecting && panel.top < 0 && panel.height + stage > innerHeight;
      host.requestUpdate();
    }, BELOW);
  }

  watch(panel: Element | undefined): void {
    if (panel === this.#panel) return;
    this.#observer.disconnect();
    this.#panel = panel;
    if (panel) this.#observer.observe(panel);
  }

  render(
    offered: [string, Setting][],
    values: AnyValues,
    width: number,
    change: (changes: object) => void,
  ): unknown {
    const sliders = offered.flatMap(([key, setting]) =>
      setting.kind === "slider" ? [{ key, setting }] : [],
    );
    if (!this.#shown || sliders.length === 0) return nothing;
    const docked = sliders.slice(0, Math.max(2, Math.floor(width / SLIDER_WIDTH)));
    const favourite = sliders.find(({ key }) => key === this.favourite);
    if (favourite && !docked.includes(favourite)) docked[docked.length - 1] = favourite;
    // The keyboard and screen readers have the panel itself.
    return html`<div class="dock" aria-hidden="true"><div class="controls">${docked.map(
      ({ key, setting }) =>
        html`<div class="control">${slider(undefined, setting, values[key], (value) => change({ [key]: value }))}</div>`,
    )}</div></div>`;
  }
}
