// <belief-cover figure="table-1" horizon="200">: loads one figure when it is needed, and keeps it in step with the page.
import { html, LitElement, nothing, type TemplateResult, unsafeCSS } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { AnyValues } from "../controls/settings.ts";
import { compiledCore, coreFor } from "../engine/compile.ts";
import { registerFonts } from "../styles/fonts.ts";
import shadowStyles from "../styles/shadow.css?inline";
import { hasKeptSettings, linkedElement, OPEN_EVENT, scrollToAndHold } from "./address.ts";
import { isForeign, SOURCE_ATTRIBUTES, scaleOf } from "./attributes.ts";
import { offersModel } from "./controls.ts";
import { cannotCompute, fallback, loadFailure } from "./fallback.ts";
import { Layout } from "./layout.ts";
import { writeFragment } from "./link.ts";
import { DownloadError, loadFigure } from "./load.ts";
import { Session } from "./session.ts";
import type { Supplied } from "./sources.ts";

/** A figure loads when it comes this near to the screen. */
const NEAR = "700px";

const sharedStyles = unsafeCSS(shadowStyles);

// These methods are named by symbols, since frameworks set a property in place of an attribute of the same name.
export const lend = Symbol("lend");
export const restore = Symbol("restore");
export const follow = Symbol("follow");
export const enter = Symbol("enter");
export const load = Symbol("load");

export class BeliefCover extends LitElement {
  static override styles = sharedStyles;

  #session?: Session;
  #layout?: Layout;
  /** Why there is no figure at all. */
  #failure?: unknown;
  #loading?: Promise<void>;
  #lent?: Supplied;
  /** Settings to take when the figure loads. Reset still returns to the opening ones. */
  #restored?: AnyValues;
  /** A link to read when the figure loads. */
  #link?: string;
  #height = 0;
  #dropping = false;
  #listening?: AbortController;

  readonly #nearness = new IntersectionObserver(
    (entries) => entries.some(({ isIntersecting }) => isIntersecting) && this[load](),
    { rootMargin: NEAR },
  );
  readonly #size = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      this.#height = this.#frame?.offsetHeight ?? 0;
      this.#frame?.style.setProperty("--frame-height", `${this.#height}px`);
      this.#layout?.measure();
    }),
  );
  // Each figure has attributes of its own, so they can't be listed in advance.
  readonly #attributes = new MutationObserver((records) =>
    this.#attributesChanged(records.map(({ attributeName }) => attributeName ?? "")),
  );

  constructor() {
    super();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      this.addEventListener(type, (event) => this.#dragFile(event));
  }

  /** The current settings, once the figure has loaded. */
  get settings(): AnyValues | undefined {
    return this.#session && structuredClone(this.#session.values);
  }

  /** A link to this page, with this figure as it stands. */
  get link(): string {
    const session = this.#session;
    const fragment = session
      ? writeFragment(session.name, session.figure.settings, session.values, this.id)
      : "";
    return location.href.replace(/#.*/, "") + fragment;
  }

  /** Gives the figure the workbench's model and policies, and settings to take when it loads. */
  [lend]({ settings, ...supplied }: Supplied & { settings?: AnyValues }): void {
    [this.#lent, this.#restored] = [supplied, settings];
    this.#session?.sources.lend(supplied);
    this.#session?.refresh();
  }

  /** Returns to settings that were kept, or without any to the opening ones. */
  [restore](settings?: AnyValues): void {
    [this.#restored, this.#link] = [settings, undefined];
    this.#session?.restore(settings ?? this.#session.opening);
    this.#session?.refresh();
  }

  /** Changes the settings that a link names, and no others. */
  async [follow](fragment: string): Promise<void> {
    await this[load]();
    this.#session?.readLink(fragment, this.#session.values);
    this.#session?.refresh();
  }

  /** Takes the keyboard's focus, so that the next Tab goes to the first control. */
  [enter](): void {
    this.#frame?.setAttribute("tabindex", "-1");
    this.#frame?.focus({ preventScroll: true });
  }

  /** Loads the figure, unless that has been done. It never rejects. */
  [load](): Promise<void> {
    this.#loading ??= this.#load();
    return this.#loading;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.dataset.state ??= "busy";
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    addEventListener("hashchange", () => this.#addressChanged(), { signal });
    addEventListener(OPEN_EVENT, (event) => this.#open(event as CustomEvent<string>), { signal });
    addEventListener("online", () => this.#retry(), { signal });
    addEventListener("beforeprint", () => this.#prepareToPrint(), { signal });
    this.#nearness.observe(this);
    void this.updateComplete.then(() => this.#frame && this.#size.observe(this.#frame));
    this.#attributes.observe(this, { attributes: true });
    if (this.#session) this.#session.retry();
    else if (!this.#loading) this.#addressChanged();
    if (this.getAttribute("loading") === "eager") queueMicrotask(() => this[load]());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
    this.#nearness.disconnect();
    this.#size.disconnect();
    this.#layout?.disconnect();
    this.#session?.computation.stop();
  }

  get #hasOwnFiles(): boolean {
    return Boolean(this.#lent?.inputs.model) || SOURCE_ATTRIBUTES.some((name) => this.getAttribute(name));
  }

  async #load(): Promise<void> {
    const name = this.getAttribute("figure") ?? "";
    registerFonts();
    // The core's download starts beside the figure's own; any failure is reported by the first job.
    compiledCore(coreFor(this.#hasOwnFiles ? "whole" : "figures")).catch(() => {});
    this.#session?.stop();
    this.#layout?.disconnect();
    this.#session = this.#layout = this.#failure = undefined;
    this.#changed();
    try {
      const figure = await loadFigure(name);
      if (name !== (this.getAttribute("figure") ?? "") || this.#session) return;
      (this.renderRoot as ShadowRoot).adoptedStyleSheets = [sharedStyles, figure.styles].flatMap(
        (styles) => styles?.styleSheet ?? [],
      );
      const session = new Session(name, figure, this, () => this.#changed());
      if (this.#lent || this.#restored) session.asks = false;
      session.restore(this.#restored ?? {});
      if (this.#link) session.readLink(this.#link);
      if (this.#lent) session.sources.lend(this.#lent);
      [this.#session, this.#layout, this.#link] = [session, new Layout(this, session), undefined];
      session.readSources();
    } catch (error) {
      if (name === (this.getAttribute("figure") ?? "")) this.#failure = error;
    }
    this.#changed();
  }

  readonly #retry = (): void => {
    registerFonts();
    if (this.#failure instanceof DownloadError) this.#loading = this.#load();
    else if (this.#session?.state === "error") this.#session.retry();
  };

  #prepareToPrint(): void {
    void this[load]();
    this.#layout?.showResult();
    this.performUpdate();
  }

  #addressChanged(): void {
    if (this.#session) this.#session.linkProblem = "";
    this.requestUpdate();
    if (!hasKeptSettings() && linkedElement(this.getRootNode() as ParentNode, location.hash) === this)
      this.#show(location.hash);
  }

  #open(event: CustomEvent<string>): void {
    if (event.target === this && !event.defaultPrevented) this.#show(event.detail);
  }

  #show(fragment: string): void {
    // In a frame, scrolling would move the page around it too.
    if (window === parent) scrollToAndHold(this);
    this.#link = this.#session ? undefined : fragment;
    this.#session?.readLink(fragment);
    this.#session?.refresh();
    void this[load]();
  }

  #attributesChanged(names: string[]): void {
    const session = this.#session;
    if (this.#loading && names.includes("figure")) {
      this.#restored = undefined;
      this.#loading = this.#load();
    } else if (session && !names.every(isForeign)) {
      session.readAttributes();
      if (names.some((name) => SOURCE_ATTRIBUTES.includes(name))) session.readSources();
      session.refresh();
    }
  }

  #changed(): void {
    // "busy" is shown at once, and "ready" only when the drawing is there.
    if (this.#state === "busy") this.dataset.state = "busy";
    this.requestUpdate();
  }

  get #state(): string {
    if (this.#failure) return "error";
    const state = this.#session?.state ?? "busy";
    return state === "ready" && !this.#layout?.isDrawn ? "busy" : state;
  }

  get #frame(): HTMLElement | null {
    return this.renderRoot.querySelector(".frame");
  }

  #dragFile(event: DragEvent): void {
    const session = this.#session;
    if (!session || !offersModel(session) || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.#dropping = event.type === "dragover";
    const [file] = event.dataTransfer.files;
    if (event.type === "drop" && file) void session.sources.drop(file);
    this.requestUpdate();
  }

  protected override updated(): void {
    this.#layout?.updated();
    if (!this.isUpdatePending || this.#state === "busy") this.dataset.state = this.#state;
    const frame = this.#frame;
    if (!frame) return;
    const scale = scaleOf(this);
    if (scale) frame.style.setProperty("--belief-cover-scale", String(scale));
    else frame.style.removeProperty("--belief-cover-scale");
    frame.toggleAttribute("data-drawn", Boolean(this.#layout?.hasPicture));
    if (this.dataset.state !== "busy") frame.toggleAttribute("data-finished", true);
    // An unfinished drawing is often shorter, and must not pull up the page below it.
    frame.style.minHeight = this.dataset.state === "busy" && this.#height > 0 ? `${this.#height}px` : "";
  }

  #content(): unknown {
    const [session, layout] = [this.#session, this.#layout];
    if (!session || !layout) return this.#failure ? loadFailure(this.#failure, this.#retry) : nothing;
    if (cannotCompute(session)) return fallback(session, this, this.#hasOwnFiles, this.#retry);
    return keyed(session, layout.render());
  }

  protected override render(): TemplateResult {
    const loaded = Boolean(this.#session);
    // Until it has controls, the figure itself takes a turn of the Tab key, and loads when it gets the focus.
    const focused = this.#frame?.matches(":focus");
    return html`<div class="room"><figure class="frame ${this.#dropping ? "dropping" : ""}" tabindex=${loaded ? (focused ? -1 : nothing) : 0}
      aria-labelledby=${loaded ? "title" : nothing} aria-label=${loaded ? nothing : `Figure: ${this.getAttribute("figure")}`}
      @focus=${() => this[load]()}>${this.#content()}</figure></div>`;
  }
}

// A page may load embed.js twice, from two addresses.
if (!customElements.get("belief-cover")) customElements.define("belief-cover", BeliefCover);

declare global {
  interface HTMLElementTagNameMap {
    "belief-cover": BeliefCover;
  }
}
