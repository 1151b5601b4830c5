// A loaded figure on the page: its picture, the player and controls under it, the caption, and "More".
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { explain } from "../engine/protocol.ts";
import { openCase } from "./address.ts";
import { foldedControls, mainControls, offeredSettings, ownFiles, placedControl } from "./controls.ts";
import { Dock } from "./dock.ts";
import { Drawings } from "./drawings.ts";
import { type AnyView, panelsOf } from "./figure.ts";
import { messages, progress } from "./messages.ts";
import { Player, prefersStillness } from "./player.ts";
import { about } from "./provenance.ts";
import type { Session } from "./session.ts";
import { type Host, Toolbar } from "./toolbar.ts";

const NARROWEST = 240;
const STEP_SECONDS = 0.8;
/** An animation starts when this much of its picture, or of the screen, shows the picture. */
const SEEN_SHARE = 0.5;

export class Layout {
  readonly #host: Host;
  readonly #session: Session;
  readonly #drawings = new Drawings();
  readonly #player: Player;
  readonly #dock: Dock;
  readonly #toolbar: Toolbar;
  #width = 0;
  /** The height of the last finished caption, which an unfinished one keeps to. */
  #captionHeight?: string;
  #pointed?: string | number;
  #seen = false;
  readonly #sight = new IntersectionObserver((entries) => this.#look(entries[entries.length - 1]), {
    threshold: [0, 0.1, 0.2, 0.3, 0.4, SEEN_SHARE],
  });

  constructor(host: Host, session: Session) {
    this.#host = host;
    this.#session = session;
    this.#dock = new Dock(host);
    this.#toolbar = new Toolbar(host, session, this);
    this.#player = new Player(
      () => ({
        steps: this.view?.time ?? 0,
        seconds: session.figure.player?.seconds ?? STEP_SECONDS,
        waiting: session.state === "busy" && !this.#isCurrent,
      }),
      this.#redraw,
    );
    const { player } = session.figure;
    const waitsForAnswer = player?.after !== undefined && !session.revealed(player.after);
    if (this.#plays && (waitsForAnswer || (player?.auto !== false && !prefersStillness())))
      this.#player.hold();
  }

  readonly #redraw = (): void => this.#host.requestUpdate();

  get #plays(): boolean {
    const session = this.#session;
    return Boolean(session.figure.player) && session.showsOpeningPicture && session.allows("player");
  }

  /** Whether the data, finished or not, is of the settings as they stand. */
  get #isCurrent(): boolean {
    const { computation, values } = this.#session;
    const { result } = computation;
    return Boolean(result && Object.entries(result.settings).every(([key, value]) => value === values[key]));
  }

  /** The panels that are on view, and have their data. */
  get #drawable(): string[] {
    const { computation, picture, folded, unfolded } = this.#session;
    const { result } = computation;
    if (!result || this.#width === 0) return [];
    return [picture, ...(unfolded ? folded : [])].filter((panel) => !result.omitted.has(panel));
  }

  get hasPicture(): boolean {
    return this.#drawings.isWhole(this.#session.picture);
  }

  /** Whether all that there is data for has been drawn. A figure that isn't displayed has nothing to draw. */
  get isDrawn(): boolean {
    if (this.#width === 0) return !this.#session.computation.result || !this.#host.checkVisibility();
    return this.#drawable.every((panel) => this.#drawings.isWhole(panel));
  }

  get title(): string {
    const { figure, sources, picture, showsOpeningPicture, values } = this.#session;
    const panelTitle = showsOpeningPicture ? undefined : panelsOf(figure)[picture].title;
    return (
      panelTitle ?? (sources.inputs.model && figure.own?.title) ?? figure.heading?.(values) ?? figure.title
    );
  }

  /** The view with the player at its end, which is what all but the picture are drawn from. */
  get view(): AnyView | undefined {
    const session = this.#session;
    const { result } = session.computation;
    if (!result) return undefined;
    const view: AnyView = {
      data: result.data,
      partial: result.partial,
      inputs: result.inputs,
      settings: { ...session.values, ...result.settings },
      live: session.values,
      set: this.set,
      control: (key) => placedControl(session, key, this.#setAndDock),
      width: Math.max(this.#width, NARROWEST),
      pointed: this.#pointed,
      point: (at) => {
        if (at !== this.#pointed) this.#redraw();
        this.#pointed = at;
      },
      time: 0,
      play: (from = 0) => this.#plays && this.#player.animate(from),
      revealed: (question) => session.revealed(question),
      questions: {
        asked: session.asks,
        guesses: session.guesses,
        guess: (...guess) => session.guess(...guess),
      },
      open: (figure, settings) => void openCase(this.#host, figure, settings),
    };
    view.time = session.figure.player?.steps(view) ?? 0;
    return view;
  }

  /** A change by the reader. */
  readonly set = (changes: object): void => {
    this.#session.set(changes);
    this.#announce();
  };

  reset(): void {
    this.#session.reset();
    this.#announce();
  }

  #announce(): void {
    // A reader who moves a control wants to see what it does.
    if (this.#awaitsAnswer) this.#session.guess(this.#session.figure.player?.after ?? "");
    this.#player.finish();
    this.#host.dispatchEvent(new Event("change", { bubbles: true }));
  }

  get #awaitsAnswer(): boolean {
    const after = this.#session.figure.player?.after;
    return after !== undefined && !this.#session.revealed(after);
  }

  /** Shows the result, for a download or for print. A frame at which the reader paused is kept. */
  showResult(): void {
    if (this.#session.guesses.size === 0 || this.#awaitsAnswer) this.#session.asks = false;
    if (this.#player.automatic) this.#player.finish();
    this.#redraw();
  }

  #look({ intersectionRatio, intersectionRect }: IntersectionObserverEntry): void {
    this.#seen = intersectionRatio >= SEEN_SHARE || intersectionRect.height >= SEEN_SHARE * innerHeight;
    if (this.#seen && this.#player.pending) this.#redraw();
  }

  measure(): void {
    const caption = this.#host.renderRoot.querySelector(".caption:not(.unfinished)");
    if (caption && this.hasPicture) this.#captionHeight = getComputedStyle(caption).height;
    // Unlike the bounding box, this is in the figure's own pixels when it is scaled for a slide.
    const stage = this.#host.renderRoot.querySelector(".stage");
    const width = stage ? Math.floor(Number.parseFloat(getComputedStyle(stage).width)) : 0;
    if (!(width > 0) || width === this.#width) return;
    this.#width = width;
    this.#redraw();
  }

  /** Called after each rendering. */
  updated(): void {
    const root = this.#host.renderRoot;
    // Measuring lays the figure out, which gets a task of its own so that neither is long.
    if (this.#width === 0) setTimeout(() => this.measure());
    this.#dock.watch(root.querySelector(".more[open] .settings") ?? undefined);
    void this.#drawings.advance(this.#drawable, this.#redraw);
    const stage = root.querySelector(".stage");
    if (!this.#player.pending || !this.hasPicture || !stage) return;
    this.#sight.observe(stage);
    const wasAnswered = this.#session.guesses.has(this.#session.figure.player?.after ?? "");
    if (!this.#awaitsAnswer && (this.#seen || wasAnswered || prefersStillness())) this.#player.release();
  }

  disconnect(): void {
    this.#dock.watch(undefined);
    this.#sight.disconnect();
    if (this.#player.playing) this.#player.finish();
  }

  /** Draws again only if what drawings depend on has changed. Progress reports and messages leave them alone. */
  #whenChanged(draw: () => unknown, ...others: unknown[]): unknown {
    const { computation, values, guesses, asks, listsControls } = this.#session;
    return guard(
      [computation.result, values, guesses, asks, listsControls, this.#width, this.#pointed, ...others],
      () => {
        try {
          return draw();
        } catch (error) {
          reportError(error);
          queueMicrotask(() =>
            computation.fail(new Error(`The figure could not be drawn (${explain(error)}).`)),
          );
          return nothing;
        }
      },
    );
  }

  #panel(name: string, view: AnyView | undefined): unknown {
    const drawable = view && this.#drawable.includes(name);
    const draw = (): unknown =>
      drawable && this.#drawings.draw(name, () => panelsOf(this.#session.figure)[name].draw(view));
    return this.#whenChanged(
      () => draw() || nothing,
      name,
      drawable,
      this.#drawings.progress(name),
      view?.time,
    );
  }

  #playerButtons(view: AnyView): TemplateResult {
    const session = this.#session;
    const { label, after } = session.figure.player ?? {};
    const step = Math.floor(this.#player.time);
    return this.#player.render(label?.(step, view) ?? `Step ${step} of ${view.time}`, () => {
      if (after !== undefined && !session.revealed(after)) session.guess(after);
    });
  }

  #more(view: AnyView | undefined): unknown {
    const session = this.#session;
    const { figure, folded, unfolded } = session;
    const controls = foldedControls(session, this.#setAndDock);
    if (!controls && folded.length === 0) return nothing;
    const toggle = ({ target }: Event): void => {
      session.unfolded = (target as HTMLDetailsElement).open;
      if (!session.unfolded) for (const name of folded) this.#drawings.forget(name);
      session.refresh();
    };
    const holds = folded.length === 0 ? " settings" : figure.more ? `: ${figure.more}` : "";
    const docked = offeredSettings(session).filter(
      ([key, { control }]) => control !== "more" || key === this.#dock.lastChanged,
    );
    const panel = (name: string): TemplateResult => {
      const { title, caption } = panelsOf(figure)[name];
      return html`<div class="panel" data-panel=${name}>
        ${title ? html`<div class="panel-title">${title}</div>` : nothing}${this.#panel(name, view)}
        ${caption && view && this.#drawable.includes(name) ? html`<p class="small">${caption(view)}</p>` : nothing}
      </div>`;
    };
    return html`<details class="more" @toggle=${toggle}>
      <summary>More${holds}</summary>
      <div class="settings">${controls}</div>
      ${
        unfolded && folded.length > 0
          ? html`<div class="folded-panels" aria-busy=${session.state === "busy"}>
              ${progress(session)}${folded.map(panel)}${this.#dock.render(docked, session.values, this.#width, this.set)}
            </div>`
          : nothing
      }
    </details>`;
  }

  #caption(view: AnyView | undefined): unknown {
    const { figure, sources, state, picture } = this.#session;
    // An author's caption describes the author's model and policies, and no others.
    const own = sources.dropped || sources.failures.length > 0 ? null : this.#host.getAttribute("caption");
    if (own === "") return nothing;
    const unfinished = own === null && state === "busy" && view?.partial;
    const room = unfinished && this.#captionHeight ? `flex: 0 0 ${this.#captionHeight}` : "";
    return html`<p class="caption ${unfinished ? "unfinished" : ""}" .style=${room}>${
      own ??
      this.#whenChanged(() => view && (panelsOf(figure)[picture].caption ?? figure.caption)(view), picture)
    }</p>${own === null ? html`<p class="about">${view && about(this.#session, view)}</p>` : nothing}`;
  }

  readonly #setAndDock = (changes: object): void => {
    [this.#dock.lastChanged] = Object.keys(changes);
    this.set(changes);
  };

  render(): TemplateResult {
    const session = this.#session;
    const { figure, sources, picture, showsOpeningPicture } = session;
    const { view } = this;
    const frame = view && this.#plays ? { ...view, time: this.#player.time } : view;
    const { hint } = showsOpeningPicture
      ? (sources.inputs.model && figure.own) || figure
      : panelsOf(figure)[picture];
    const interactive = hint && (offeredSettings(session).length > 0 || !session.listsControls);
    const number = this.#host.getAttribute("number");
    return html`<div class="title" id="title">${number ? html`<span class="muted">Figure ${number}.</span> ` : nothing}${this.title}</div>
      ${ownFiles(session)}
      ${messages(session)}
      <div class="stage-box">
        <div class="stage" data-panel=${picture} aria-busy=${session.state === "busy"}>${this.#panel(picture, frame)}</div>
        ${session.unfolded && session.folded.length > 0 ? nothing : progress(session)}
      </div>
      <div class="actions">${this.#whenChanged(() => (view && showsOpeningPicture && figure.actions?.(view)) || nothing, picture)}</div>
      <div class="under-picture">
        ${this.#plays && view ? this.#playerButtons(view) : nothing}
        ${mainControls(session, this.#setAndDock)}
      </div>
      ${interactive ? html`<p class="hint">${hint}</p>` : nothing}
      ${this.#caption(view)}
      ${this.#more(view)}
      ${this.#host.hasAttribute("no-toolbar") ? nothing : this.#toolbar.render()}`;
  }
}
