// Plays, pauses and steps a figure's picture.
import { html, svg, type TemplateResult } from "lit";

const ICONS = {
  play: "M4,2.5l9,5.5l-9,5.5Z",
  pause: "M3.5,3h3v10h-3ZM9.5,3h3v10h-3Z",
  back: "M3,3h2v10h-2ZM13,3v10l-7.5,-5Z",
  forward: "M11,3h2v10h-2ZM3,3v10l7.5,-5Z",
};

/** A frame that comes later than this, as in a hidden tab, counts as no longer, so that nothing is skipped. */
const LONGEST_FRAME_MS = 100;

export const prefersStillness = (): boolean => matchMedia("(prefers-reduced-motion: reduce)").matches;

export type Timeline = {
  steps: number;
  seconds: number;
  /** The data is being computed, so the number of steps may yet change. */
  waiting: boolean;
};

export class Player {
  /** True from the start of an animation that the reader didn't ask for by pressing Play, until it ends. */
  automatic = false;
  /** Infinite when at rest, so that the picture stays whole if the number of steps grows. */
  #time = Infinity;
  #frame?: number;
  #pending = false;
  readonly #timeline: () => Timeline;
  readonly #onChange: () => void;

  constructor(timeline: () => Timeline, onChange: () => void) {
    this.#timeline = timeline;
    this.#onChange = onChange;
  }

  get time(): number {
    return Math.min(this.#time, this.#timeline().steps);
  }

  get playing(): boolean {
    return this.#frame !== undefined;
  }

  /** Whether it stands at the start, until `release`. */
  get pending(): boolean {
    return this.#pending;
  }

  /** Goes to the start, and stays there until `release`. */
  hold(): void {
    this.seek(0);
    this.#pending = this.automatic = true;
  }

  release(): void {
    if (this.#pending) this.animate(0);
  }

  /** Plays of the figure's own accord, or under reduced motion goes straight to the end. */
  animate(from: number): void {
    if (prefersStillness()) this.finish();
    else this.#play(from);
    this.automatic = this.playing;
  }

  finish(): void {
    this.seek(Infinity);
  }

  /** Stops at this time. */
  seek(time: number): void {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.#pending = this.automatic = false;
    this.#time = time;
    this.#onChange();
  }

  #play(from: number): void {
    this.seek(from);
    let [last, position] = [Number.NaN, from];
    const advance = (now: number): void => {
      const { steps, seconds, waiting } = this.#timeline();
      if (!waiting) position += Math.min(now - last || 0, LONGEST_FRAME_MS) / (1000 * seconds);
      last = now;
      if (!waiting && position >= steps) {
        this.finish();
        return;
      }
      this.#frame = requestAnimationFrame(advance);
      // Under reduced motion, Play shows each step in turn, with no movement between them.
      const time = prefersStillness() ? Math.floor(position) : position;
      if (time === this.#time) return;
      this.#time = time;
      this.#onChange();
    };
    this.#frame = requestAnimationFrame(advance);
  }

  /** The buttons. `onUse` is called before any of them acts. */
  render(label: string, onUse: () => void): TemplateResult {
    const { time, playing } = this;
    const { steps } = this.#timeline();
    const stepTo = (step: number): void => this.seek(step >= steps ? Infinity : Math.max(0, step));
    const button = (name: string, icon: string, act: () => void, idle = false): TemplateResult => {
      const press = (): void => {
        if (idle) return;
        onUse();
        act();
      };
      // A button that is really disabled would drop the keyboard's focus at either end.
      return html`<button type="button" aria-label=${name} title=${name} aria-disabled=${idle} @click=${press}>
        <svg width="16" height="16" aria-hidden="true">${svg`<path d=${icon} />`}</svg></button>`;
    };
    return html`<div class="player" role="group" aria-label="Animation">
      ${button(
        playing ? "Pause" : "Play",
        playing ? ICONS.pause : ICONS.play,
        () => (playing ? this.seek(this.time) : this.#play(time < steps ? time : 0)),
        steps === 0,
      )}
      ${button("Step back", ICONS.back, () => stepTo(Math.ceil(time) - 1), time <= 0)}
      ${button("Step forward", ICONS.forward, () => stepTo(Math.floor(time) + 1), time >= steps)}
      <span class="player-label" aria-live=${playing ? "off" : "polite"}>${label}</span>
    </div>`;
  }
}
