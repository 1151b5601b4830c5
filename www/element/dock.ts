// A copy of a figure's sliders, which stays at the top of the screen while the reader scrolls through the panels under "More".
import { html, nothing, type ReactiveElement } from "lit";
import { slider } from "../controls/control.ts";
import type { AnyValues, Setting } from "../controls/settings.ts";

const SLIDER_WIDTH = 200;
/** All that lies below the screen counts as in view, so that a jump past the controls is noticed too. */
const BELOW = { rootMargin: "0px 0px 100000px" };

export class Dock {
  /** The setting that was last changed among the controls. Its slider is always docked. */
  lastChanged?: string;
  #shown = false;
  #controls?: Element;
  readonly #observer: IntersectionObserver;

  constructor(host: ReactiveElement) {
    this.#observer = new IntersectionObserver((entries) => {
      const { isIntersecting, boundingClientRect, target } = entries[entries.length - 1];
      // In a figure that is scaled, a sticky element would scroll at the wrong speed.
      const isScaled = Math.abs(boundingClientRect.width - target.clientWidth) > 2;
      this.#shown = !isIntersecting && boundingClientRect.top < 0 && !isScaled;
      host.requestUpdate();
    }, BELOW);
  }

  /** Shows the dock whenever this element has scrolled off the top of the screen. */
  watch(controls: Element | undefined): void {
    if (controls === this.#controls) return;
    this.#observer.disconnect();
    this.#controls = controls;
    this.#shown = false;
    if (controls) this.#observer.observe(controls);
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
    const last = sliders.find(({ key }) => key === this.lastChanged);
    if (last && !docked.includes(last)) docked[docked.length - 1] = last;
    // The keyboard and screen readers use the controls themselves.
    return html`<div class="dock" aria-hidden="true"><div class="controls">${docked.map(
      ({ key, setting }) =>
        html`<div class="control">${slider(undefined, setting, values[key], (value) => change({ [key]: value }))}</div>`,
    )}</div></div>`;
  }
}
