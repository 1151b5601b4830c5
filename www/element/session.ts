// The state of one live figure: its settings, the user's model, and what to tell the reader.
import { type AnyValues, clamp, defaults, parseAll } from "../controls/settings.ts";
import { copyOf } from "../engine/blobs.ts";
import { type ModelFile, modelFile } from "../engine/model-file.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import { pool } from "../engine/pool.ts";
import { explain } from "../engine/protocol.ts";
import { Computation } from "./computation.ts";
import type { Figure } from "./figure.ts";
import { readFragment } from "./link.ts";

const SHOWN_WARNINGS = 3;

async function fetchModel(url: string): Promise<Blob> {
  const response = await fetch(url).catch(() => {
    throw new Error(
      "It could not be fetched. Check its address, and that its server allows this page to read it.",
    );
  });
  if (!response.ok) throw new Error(`Its server answered ${response.status}. Check its address.`);
  return response.blob();
}

export class Session {
  readonly name: string;
  readonly figure: Figure;
  readonly computation: Computation;
  values: AnyValues;
  /** The settings that the page's author chose, to which Reset returns. */
  opening: AnyValues;
  /** A model that the reader dropped. It takes the place of the author's. */
  dropped?: ModelFile;
  /** Something that the reader should know, though the figure works. */
  notice = "";
  /** Why the last model could not be used. */
  refusal = "";
  /** The name of the model that is being read. */
  reading = "";
  #given: FigureInputs = {};
  #named?: ModelFile;
  #readings = new AbortController();
  #requested = "";
  #requestedInputs: FigureInputs = {};
  readonly #onChange: () => void;

  constructor(name: string, figure: Figure, onChange: () => void) {
    this.name = name;
    this.figure = figure;
    this.values = this.opening = defaults(figure.settings);
    this.computation = new Computation(name, figure, onChange);
    this.#onChange = onChange;
  }

  get state(): "busy" | "ready" | "error" {
    if (this.reading || this.computation.status === "busy") return "busy";
    return this.refusal || this.computation.status === "failed" ? "error" : "ready";
  }

  get inputs(): FigureInputs {
    // Policies that were given for another model would not fit a dropped one.
    return this.dropped
      ? { model: this.dropped }
      : { ...this.#given, model: this.#given.model ?? this.#named };
  }

  /** Whether the model or a policy is on this computer alone, so that no link can carry it. */
  get isPrivate(): boolean {
    return Boolean(this.dropped) || Object.values(this.#given).some(Boolean);
  }

  /** Takes the opening settings from an element. Those that changed replace the reader's. */
  readAttributes(lookUp: (name: string) => string | null): void {
    const { values, problems } = parseAll(this.figure.settings, lookUp);
    const opening = { ...defaults(this.figure.settings), ...values };
    const changed = Object.entries(opening).filter(
      ([key, value]) => String(value) !== String(this.opening[key]),
    );
    this.opening = opening;
    this.values = { ...this.values, ...Object.fromEntries(changed) };
    this.notice = problems.map((problem) => `The attribute ${problem}, so its default is used.`).join(" ");
  }

  /** Takes those of some saved settings that are still valid. */
  restore(saved: AnyValues): void {
    const valid = Object.entries(this.figure.settings).map(([key, setting]) => [
      key,
      (key in saved ? clamp(setting, saved[key]) : undefined) ?? this.values[key],
    ]);
    this.values = Object.fromEntries(valid);
  }

  readLink(fragment: string): void {
    const link = readFragment(fragment, this.figure.settings);
    this.values = { ...this.opening, ...("values" in link ? link.values : {}) };
    if ("damage" in link)
      this.notice = `This link is damaged: ${link.damage}. The figure shows its default settings.`;
  }

  give(inputs: FigureInputs): void {
    if (inputs.model !== this.#given.model) this.dropped = undefined;
    this.#given = inputs;
  }

  set(changes: AnyValues): void {
    const allowed = Object.entries(changes).map(([key, value]) => [
      key,
      clamp(this.figure.settings[key], value) ?? this.values[key],
    ]);
    this.values = { ...this.values, ...Object.fromEntries(allowed) };
    this.notice = this.refusal = "";
    this.refresh();
  }

  /** Forgets the dropped model, and any that is being read. */
  removeModel(): void {
    if (this.dropped || this.#named) this.#readings.abort();
    this.dropped = undefined;
    this.set({});
  }

  stop(): void {
    this.#readings.abort();
    this.computation.stop();
  }

  /** Uses a reader's file, or the model at the author's address. If it can't be read, nothing else changes. */
  async useModel(source: File | string | null): Promise<void> {
    this.#readings.abort();
    this.#readings = new AbortController();
    const { signal } = this.#readings;
    if (!source) {
      this.#named = undefined;
      this.reading = "";
      return this.refresh();
    }
    const name =
      typeof source === "string" ? source.replace(/[?#].*/, "").replace(/.*\//, "") || source : source.name;
    this.reading = name;
    this.#onChange();
    try {
      if (!this.figure.takesModel) throw new Error("This figure has a fixed model.");
      const blob = typeof source === "string" ? await fetchModel(source) : await copyOf(source);
      const file = modelFile(blob, name);
      const { warnings } = await pool.run("checkModel", file, { signal });
      if (typeof source === "string") this.#named = file;
      else this.dropped = file;
      this.refusal = "";
      const more = warnings.length > SHOWN_WARNINGS ? ` (and ${warnings.length - SHOWN_WARNINGS} more)` : "";
      if (warnings.length > 0) this.notice = `${name}: ${warnings.slice(0, SHOWN_WARNINGS).join(" ")}${more}`;
    } catch (error) {
      if (!signal.aborted) this.refusal = `${name} was not used. ${explain(error)}`;
    }
    if (signal !== this.#readings.signal) return;
    this.reading = "";
    this.refresh();
  }

  /** Recomputes if anything that the core sees has changed, or if asked to `again`. */
  refresh(again = false): void {
    this.#onChange();
    if (this.reading) return;
    const { inputs } = this;
    const computed = Object.entries(this.values).filter(([key]) => !this.figure.settings[key].drawOnly);
    const sameInputs = (["model", "target", "behavior"] as const).every(
      (key) => inputs[key] === this.#requestedInputs[key],
    );
    if (!again && sameInputs && JSON.stringify(computed) === this.#requested) return;
    this.#requested = JSON.stringify(computed);
    this.#requestedInputs = inputs;
    this.computation.start({ settings: Object.fromEntries(computed), inputs });
  }
}
