// The state of one live figure: its settings, its data, what is unfolded, and what to tell the reader.
import { type AnyValues, clamp, defaults, parseAll } from "../controls/settings.ts";
import { attributeProblems, choosesCase, words } from "./attributes.ts";
import { Computation, type Request } from "./computation.ts";
import { type Figure, panelsOf } from "./figure.ts";
import { readFragment } from "./link.ts";
import { Sources } from "./sources.ts";

export class Session {
  readonly name: string;
  readonly figure: Figure;
  readonly computation: Computation;
  readonly sources: Sources;
  values: AnyValues;
  /** The settings that the page's author chose, to which Reset returns. */
  opening: AnyValues;
  /** How many times Reset has been pressed. */
  resets = 0;
  /** What is wrong with the element's attributes. */
  attributeProblems: string[] = [];
  /** What is wrong with the link that the page is at. */
  linkProblem = "";
  /** Whether "More" is open. */
  unfolded = false;
  /** Whether the table of numbers is open. */
  showsNumbers = false;
  /** Whether questions are put to the reader before their answers are shown. */
  asks: boolean;
  guesses: ReadonlyMap<string, string | undefined> = new Map();
  readonly #element: Element;
  readonly #onChange: () => void;
  #request?: Request;
  /** Downloads that are waiting for the current result, and whether each needs the data of every panel. */
  #waiting: { resume: () => void; needsAll: boolean }[] = [];

  constructor(name: string, figure: Figure, element: Element, onChange: () => void) {
    this.name = name;
    this.figure = figure;
    this.#element = element;
    this.#onChange = () => {
      if (this.state !== "busy") for (const { resume } of this.#waiting.splice(0)) resume();
      onChange();
    };
    this.asks = !choosesCase(element, figure) && this.allows("player");
    this.values = this.opening = defaults(figure.settings);
    this.computation = new Computation(name, figure, this.#onChange);
    this.sources = new Sources(figure, () => this.refresh());
    this.readAttributes();
  }

  get state(): "busy" | "ready" | "error" {
    const { sources, computation } = this;
    if (sources.reading || sources.isStale || computation.status === "busy") return "busy";
    return sources.refusal || sources.failures.length > 0 || computation.status === "failed"
      ? "error"
      : "ready";
  }

  /** The panel that the author asked to have alone, if there is one of that name. */
  get solo(): string | undefined {
    const name = this.#element.getAttribute("panel");
    return name !== null && Object.hasOwn(panelsOf(this.figure), name) ? name : undefined;
  }

  /** The panel at the top of the figure. */
  get picture(): string {
    return this.solo ?? Object.keys(panelsOf(this.figure))[0];
  }

  /** Whether that is the figure's first panel, which its hint, its actions and its player are about. */
  get showsOpeningPicture(): boolean {
    return this.picture === Object.keys(panelsOf(this.figure))[0];
  }

  /** The panels under "More". */
  get folded(): string[] {
    return this.solo ? [] : Object.keys(panelsOf(this.figure)).slice(1);
  }

  /** Whether the author listed the controls to show. */
  get listsControls(): boolean {
    return this.#element.hasAttribute("controls");
  }

  /** Whether the `controls` attribute allows a control. */
  allows(name: string): boolean {
    return !this.listsControls || words(this.#element.getAttribute("controls") ?? "").includes(name);
  }

  /** Takes the opening settings from the element. Those that changed replace the reader's. */
  readAttributes(): void {
    const { settings } = this.figure;
    const { values, problems } = parseAll(settings, (name) => this.#element.getAttribute(name));
    const opening = { ...defaults(settings), ...values };
    const changed = Object.entries(opening).filter(
      ([key, value]) => String(value) !== String(this.opening[key]),
    );
    this.opening = opening;
    this.values = { ...this.values, ...Object.fromEntries(changed) };
    this.attributeProblems = [
      ...problems.map((problem) => `The attribute ${problem}, so its default is used.`),
      ...attributeProblems(this.#element, this.figure),
    ];
  }

  /** Reads the files that the element's attributes name. */
  readSources(): void {
    const [model, target, behavior] = ["src", "target-src", "behavior-src"].map((name) =>
      this.#element.getAttribute(name),
    );
    void this.sources.fetch({ model, target, behavior }, this.values.model);
  }

  /** Takes those of some saved settings that are still valid. */
  restore(saved: AnyValues): void {
    const valid = Object.entries(this.figure.settings).map(([key, setting]) => [
      key,
      (key in saved ? clamp(setting, saved[key]) : undefined) ?? this.values[key],
    ]);
    this.values = Object.fromEntries(valid);
  }

  /** Takes a link's settings. Those that it omits are taken from `others`. */
  readLink(fragment: string, others = this.opening): void {
    const link = readFragment(fragment, this.figure.settings, (name) => this.#element.hasAttribute(name));
    if ("damage" in link) {
      this.values = this.opening;
      this.linkProblem = `This link is damaged: ${link.damage}. The figure shows its default settings.`;
      return;
    }
    this.values = { ...others, ...link.values };
    this.linkProblem = "";
    this.asks = false;
  }

  set(changes: AnyValues): void {
    const allowed = Object.entries(changes).map(([key, value]) => [
      key,
      clamp(this.figure.settings[key], value) ?? this.values[key],
    ]);
    this.values = { ...this.values, ...Object.fromEntries(allowed) };
    this.linkProblem = this.sources.refusal = "";
    this.sources.warnings = [];
    this.refresh();
  }

  reset(): void {
    this.resets++;
    this.values = this.opening;
    this.sources.removeDropped();
    this.set({});
  }

  guess(question: string, option?: string): void {
    this.guesses = new Map([...this.guesses, [question, option]]);
    this.#onChange();
  }

  revealed(question: string): boolean {
    return !this.asks || this.guesses.has(question);
  }

  stop(): void {
    this.sources.stop();
    this.computation.stop();
  }

  /** Tries again whatever failed or was stopped. */
  retry(): void {
    if (this.sources.failures.length > 0) this.readSources();
    if (this.computation.status === "failed" || this.computation.status === "stopped") this.refresh(true);
  }

  /** Whether the result answers the settings and the files as they stand. If it was stopped, it may be unfinished. */
  #hasResult(needsAll: boolean): boolean {
    const { result } = this.computation;
    if (this.state === "busy" || !result || result.settings !== this.#request?.settings) return false;
    return !needsAll || result.omitted.size === 0;
  }

  /** Waits for that result, computing it if need be. Gives false if it fails, or is stopped before it has any. */
  async awaitResult({ needsAll }: { needsAll: boolean }): Promise<boolean> {
    if (this.#hasResult(needsAll)) return true;
    await new Promise<void>((resume) => {
      this.#waiting.push({ resume, needsAll });
      this.refresh(this.state !== "busy");
    });
    return this.#hasResult(needsAll);
  }

  #shows(panel: string): boolean {
    if (this.showsNumbers || this.#waiting.some(({ needsAll }) => needsAll)) return true;
    return panel === this.picture || (this.unfolded && this.folded.includes(panel));
  }

  /** Recomputes if anything that the core sees has changed, or if asked to `again`. */
  refresh(again = false): void {
    if (!this.sources.reading) this.#compute(again);
    this.#onChange();
  }

  #compute(again: boolean): void {
    const { inputs, names } = this.sources;
    const computed = Object.entries(this.values).filter(([key]) => !this.figure.settings[key].drawOnly);
    const settings = Object.fromEntries(computed);
    const last = this.#request;
    const unchanged =
      last &&
      (["model", "target", "behavior"] as const).every((key) => inputs[key] === last.inputs[key]) &&
      JSON.stringify(settings) === JSON.stringify(last.settings) &&
      ![...last.omitted].some((panel) => this.#shows(panel));
    if (unchanged && !again) return;
    const omitted = new Set<string>();
    const shows = (panel: string): boolean => {
      if (!this.#shows(panel)) omitted.add(panel);
      return !omitted.has(panel);
    };
    // A rough result is of the picture alone, and follows a change of settings.
    const alone = this.showsOpeningPicture && !this.folded.some((panel) => this.#shows(panel));
    const moved = last && JSON.stringify(settings) !== JSON.stringify(last.settings);
    const rough = Boolean(this.figure.roughFirst && alone && moved);
    this.#request = { settings, inputs, names, shows, omitted, rough };
    this.computation.start(this.#request);
  }
}
