// <belief-cover figure="table-1" horizon="200">: one live figure.
import { html, LitElement, nothing, type TemplateResult, unsafeCSS } from "lit";
import { guard } from "lit/directives/guard.js";
import { afterLayout, withPieces } from "../charts/pieces.ts";
import type { AnyValues } from "../controls/settings.ts";
import { compiledCore, coreFor, UNAVAILABLE } from "../engine/compile.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import { EngineError, explain } from "../engine/protocol.ts";
import { figures } from "../figures/index.ts";
import { registerFonts } from "../styles/fonts.ts";
import shadowStyles from "../styles/shadow.css?inline";
import { Dock } from "./dock.ts";
import type { View } from "./figure.ts";
import { fragmentFields, writeFragment } from "./link.ts";
import { messages, progress } from "./messages.ts";
import { offeredSettings, panel } from "./panel.ts";
import { Session } from "./session.ts";
import { siteUrl } from "./site.ts";
import { Toolbar } from "./toolbar.ts";

/** A figure loads when it comes this near to the screen. */
const NEAR = "700px";

const sharedStyles = unsafeCSS(shadowStyles);

/** The workbench's model and policies, and settings to restore when the figure loads. Reset still returns to the opening ones. */
type Loan = { inputs: FigureInputs; settings?: AnyValues };

/** Frameworks set a property in place of an attribute of the same name, such as `model`, so a loan goes by a symbol. */
export const lend = Symbol("lend");

export class BeliefCover extends LitElement {
  static override styles = sharedStyles;

  #session?: Session;
  /** Why there is no figure at all. */
  #failure = "";
  #awake = false;
  #inputs: FigureInputs = {};
  #restored?: AnyValues;
  #width = 0;
  #height = 0;
  /** How many pieces of the first drawing are in. It is infinite once they all are. */
  #pieces = 0;
  #awaitsLayout = false;
  #pointed?: string | number;
  #dropping = false;
  #listening?: AbortController;
  readonly #toolbar = new Toolbar(this);
  readonly #dock = new Dock(this);

  readonly #nearness = new IntersectionObserver(
    (entries) => entries.some(({ isIntersecting }) => isIntersecting) && this.#wake(),
    { rootMargin: NEAR },
  );
  readonly #size = new ResizeObserver(([{ contentRect }]) => {
    this.#height = contentRect.height;
    requestAnimationFrame(() => this.#measure());
  });
  // Each figure has attributes of its own, so they can't be listed in advance.
  readonly #attributes = new MutationObserver((records) =>
    this.#attributesChanged(records.map(({ attributeName }) => attributeName ?? "")),
  );

  /** The current settings, once the figure has loaded. */
  get settings(): AnyValues | undefined {
    return this.#session && structuredClone(this.#session.values);
  }

  [lend]({ inputs, settings }: Loan): void {
    [this.#inputs, this.#restored] = [inputs, settings];
    this.#session?.give(inputs);
    this.#session?.refresh();
  }

  /** A link to this page, with this figure as it stands. */
  get link(): string {
    const session = this.#session;
    const fragment = session
      ? writeFragment(session.name, session.figure.settings, session.values, this.id)
      : "";
    return location.href.replace(/#.*/, "") + fragment;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.dataset.state ??= "busy";
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    addEventListener("hashchange", () => this.#followLink(), { signal });
    addEventListener("beforeprint", () => this.#wake(), { signal });
    this.#nearness.observe(this);
    this.#size.observe(this);
    this.#attributes.observe(this, { attributes: true });
    if (this.#session?.computation.status === "stopped") this.#session.refresh(true);
    else if (!this.#awake) this.#followLink();
    if (this.getAttribute("loading") === "eager") queueMicrotask(() => this.#wake());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
    this.#nearness.disconnect();
    this.#size.disconnect();
    this.#dock.watch(undefined);
    this.#session?.computation.stop();
  }

  #wake(): void {
    if (this.#awake) return;
    this.#awake = true;
    registerFonts();
    // The core's download starts beside the figure's own; any failure is reported by the first job.
    compiledCore(coreFor(this.#inputs.model || this.hasAttribute("src") ? "whole" : "figures")).catch(
      () => {},
    );
    void this.#load();
  }

  async #load(): Promise<void> {
    const name = this.getAttribute("figure") ?? "";
    this.#session?.stop();
    this.#session = undefined;
    this.#failure = "";
    this.#pieces = 0;
    this.#changed();
    try {
      const load = figures.get(name);
      if (!load)
        throw new Error(`There is no figure “${name}”. Choose from: ${[...figures.keys()].join(", ")}.`);
      const figure = await load();
      if (name !== this.getAttribute("figure") || this.#session) return;
      (this.renderRoot as ShadowRoot).adoptedStyleSheets = [sharedStyles, figure.styles].flatMap(
        (styles) => styles?.styleSheet ?? [],
      );
      const session = new Session(name, figure, () => this.#changed());
      this.#session = session;
      session.readAttributes((attribute) => this.getAttribute(attribute));
      session.restore(this.#restored ?? {});
      if (this.#isLinked()) session.readLink(location.hash);
      session.give(this.#inputs);
      void session.useModel(this.getAttribute("src"));
    } catch (error) {
      this.#failure = explain(error);
      this.#changed();
    }
  }

  /** Whether the page's address names this element: by its id, or as the first that shows its figure. */
  #isLinked(): boolean {
    const fields = fragmentFields(location.hash);
    const name = fields.get("figure");
    if (name === null || name !== this.getAttribute("figure")) return false;
    const copies = [
      ...(this.getRootNode() as ParentNode).querySelectorAll(`belief-cover[figure="${CSS.escape(name)}"]`),
    ];
    return (copies.find(({ id }) => id === fields.get("element")) ?? copies[0]) === this;
  }

  #followLink(): void {
    if (!this.#isLinked()) return;
    if (window === parent) this.scrollIntoView();
    this.#wake();
    this.#session?.readLink(location.hash);
    this.#session?.refresh();
  }

  #attributesChanged(names: string[]): void {
    const session = this.#session;
    if (this.#awake && names.includes("figure")) return void this.#load();
    if (!session || names.every((name) => /^(data-|aria-|style$|class$)/.test(name))) return;
    session.readAttributes((attribute) => this.getAttribute(attribute));
    if (names.includes("src")) void session.useModel(this.getAttribute("src"));
    else session.refresh();
  }

  #changed(): void {
    // "busy" is shown at once, and "ready" only when the drawing is there.
    if (this.#state === "busy") this.dataset.state = "busy";
    this.requestUpdate();
  }

  get #state(): string {
    return this.#failure ? "error" : (this.#session?.state ?? "busy");
  }

  #measure(): void {
    const width = Math.floor(this.renderRoot.querySelector(".stage")?.getBoundingClientRect().width ?? 0);
    if (width === this.#width || width === 0) return;
    this.#width = width;
    this.requestUpdate();
  }

  readonly #set = (changes: object): void => {
    this.#session?.set(changes);
    this.dispatchEvent(new Event("change", { bubbles: true }));
  };

  #view(session: Session): View<AnyValues, unknown> | undefined {
    const { result } = session.computation;
    if (!result) return undefined;
    return {
      ...result,
      settings: { ...session.values, ...result.settings },
      live: session.values,
      set: this.#set,
      width: Math.max(this.#width, 240),
      pointed: this.#pointed,
      point: (at) => {
        if (at !== this.#pointed) this.requestUpdate();
        this.#pointed = at;
      },
    };
  }

  get #offersModel(): boolean {
    return Boolean(this.#session?.figure.takesModel) && !this.#inputs.model;
  }

  #drag(event: DragEvent): void {
    if (!this.#offersModel || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    this.#dropping = event.type === "dragover";
    const [file] = event.dataTransfer.files;
    if (event.type === "drop" && file) void this.#session?.useModel(file);
    this.requestUpdate();
  }

  constructor() {
    super();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      this.addEventListener(type, (event) => this.#drag(event));
  }

  protected override updated(): void {
    // Measuring lays the panel out, which gets a task of its own so that neither is long.
    if (this.#width === 0 && this.#session) setTimeout(() => this.#measure());
    this.#dock.watch(this.renderRoot.querySelector(".panel") ?? undefined);
    const [drawn, measured] = [this.#pieces === Infinity, this.#width > 0];
    if (!drawn && measured && this.#session?.computation.result) void this.#nextPiece();
    const undrawn =
      this.#state === "ready" &&
      this.#session?.computation.result &&
      (measured ? !drawn : this.checkVisibility());
    if (!this.isUpdatePending && !undrawn) this.dataset.state = this.#state;
    const frame = this.renderRoot.querySelector<HTMLElement>("figure");
    if (!frame) return;
    if (drawn) frame.dataset.drawn = "";
    // An unfinished drawing is often shorter, and must not pull up the page below it.
    frame.style.minHeight = this.dataset.state === "busy" && this.#height > 0 ? `${this.#height}px` : "";
  }

  async #nextPiece(): Promise<void> {
    if (this.#awaitsLayout) return;
    this.#awaitsLayout = true;
    await afterLayout();
    this.#awaitsLayout = false;
    this.#pieces++;
    this.requestUpdate();
  }

  #draw({ figure }: Session, view: View<AnyValues, unknown>): unknown {
    const count = this.#pieces;
    // A drawing that throws is not tried again.
    this.#pieces = Infinity;
    const { drawing, whole } = withPieces(count, () => figure.draw(view));
    if (!whole) this.#pieces = count;
    return drawing;
  }

  protected override render(): TemplateResult {
    const session = this.#session;
    if (!session)
      return html`<div class="frame">${this.#failure ? html`<p class="message error" role="alert">${this.#failure}</p>` : nothing}</div>`;
    const { figure, computation } = session;
    const view = this.#view(session);
    if (!view && computation.error instanceof EngineError && computation.error.code === UNAVAILABLE) {
      return this.#picture(session);
    }
    // Progress reports and messages leave the drawing alone.
    const sources = [computation.result, session.values, this.#width, this.#pointed];
    const whenChanged = (draw: () => unknown, ...others: unknown[]): unknown =>
      guard([...sources, ...others], () => {
        try {
          return draw();
        } catch (error) {
          reportError(error);
          queueMicrotask(() =>
            computation.fail(new Error(`The figure could not be drawn (${explain(error)}).`)),
          );
          return nothing;
        }
      });
    const allowed = this.getAttribute("controls");
    const setInPanel = (changes: object): void => {
      [this.#dock.favourite] = Object.keys(changes);
      this.#set(changes);
    };
    const unfolded = offeredSettings(session, allowed).filter(
      ([key, { control }]) => control !== "more" || key === this.#dock.favourite,
    );
    return html`<figure class="frame ${this.#dropping ? "dropping" : ""}" aria-labelledby="title">
      ${panel(session, allowed, this.#offersModel, setInPanel)}
      ${messages(session)}
      <div class="stage-box">
        <div class="stage" aria-busy=${session.state === "busy"}>${whenChanged(() => (view && this.#width > 0 ? this.#draw(session, view) : nothing), this.#pieces)}</div>
        ${progress(session)}
        ${this.#dock.render(unfolded, session.values, this.#width, this.#set)}
      </div>
      <p class="caption">${whenChanged(() => view && figure.caption(view))}</p>
      ${this.hasAttribute("no-toolbar") ? nothing : this.#toolbar.render(session, view)}
    </figure>`;
  }

  /** The picture that the build made, for a browser that can't compute. */
  #picture({ name, figure, computation }: Session): TemplateResult {
    return html`<figure class="frame" aria-labelledby="title">
      <div class="title" id="title">${figure.title}</div>
      <img class="picture" src=${siteUrl(`pictures/${name}.png`)} alt="A still picture of the figure “${figure.title}”" />
      <p class="message" role="alert">This is a picture of the figure at its default settings. ${explain(computation.error)}</p>
    </figure>`;
  }
}

// A page may load embed.js twice, from two addresses.
if (!customElements.get("belief-cover")) customElements.define("belief-cover", BeliefCover);

declare global {
  interface HTMLElementTagNameMap {
    "belief-cover": BeliefCover;
  }
}
