// What a figure is. docs/figures.md shows how to write one.
import type { CSSResult } from "lit";
import type { DataTable } from "../charts/data-table.ts";
import type { LatexTable } from "../charts/latex.ts";
import type { AnyValues, Table, Values } from "../controls/settings.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";
import type { Questions } from "./ask.ts";

export { builtIn, choice, choices, integer, numbers, real, seed, toggle } from "../controls/settings.ts";
export { ask } from "./ask.ts";

export type PolicyRole = "target" | "behavior";

/** What a result is about, in words: a file's name, or a built-in model's or policy's. */
export type Names = Partial<Record<"model" | PolicyRole, string>>;

/** One computation of a figure's data. It is cancelled when a setting changes. */
export type Job<V> = {
  /** The settings, without those that are `drawOnly`. */
  settings: V;
  inputs: FigureInputs;
  signal: AbortSignal;
  /** Whether a panel is on view. If it isn't, its data may be left out: the job runs again when it opens. */
  shows(panel: string): boolean;
  /** Calls the core's function of this name (the figure's own by default), with the user's model and policies. */
  call<Data>(settings?: object, name?: string): Promise<Data>;
  /** Makes many calls across the workers, moving the progress bar. `onResult` sees the results so far, with gaps. */
  stream<Part>(
    requests: object[],
    onResult?: (parts: (Part | undefined)[]) => unknown,
    name?: string,
  ): Promise<Part[]>;
  /** Draws unfinished data, of the type that `compute` returns. It stays if the reader presses Stop. */
  show(data: unknown): void;
};

/** What a drawing is made from. */
export type View<V, Data> = {
  data: Data;
  /** The settings and inputs from which `data` was computed. */
  settings: V;
  inputs: FigureInputs;
  /** The controls as they stand now, which may be ahead of `data`. Place dragged marks by these. */
  live: V;
  /** Changes settings, clamping sliders to their ranges. */
  set(changes: Partial<V>): void;
  /** The control of a setting that is "placed". It is empty if the author listed the controls to show. */
  control(key: keyof V & string): unknown;
  /** The width to draw in, in pixels. */
  width: number;
  /** Whether `data` came from `job.show`. */
  partial: boolean;
  /** What the reader is pointing at, as last given to `point`. It is in no link, and recomputes nothing. */
  pointed: string | number | undefined;
  point(at: string | number | undefined): void;
  /** The player's position, from 0 to its `steps`, with a fraction between steps. Outside the picture it is `steps`. */
  time: number;
  /** Plays from this time, once the data of the current settings has come. */
  play(from?: number): void;
  /** Whether the answer to the question with this id may be shown. */
  revealed(question: string): boolean;
  questions: Questions;
  /** Shows a case in another figure: its opening settings, with these changes. */
  open(figure: string, settings: AnyValues): void;
};

export type Panel<V, Data> = {
  /** Its heading under "More", and the figure's title when it is shown alone. */
  title?: string;
  /** In place of the figure's own, when it is shown alone. Under "More", its caption follows it. */
  hint?: unknown;
  caption?(view: View<V, Data>): unknown;
  draw(view: View<V, Data>): unknown;
};

/** An animation of the picture. */
export type Playback<V, Data> = {
  steps(view: View<V, Data>): number;
  /** How long a step takes: 0.8 seconds unless given. */
  seconds?: number;
  /** Where the player stands, in words: "Step 3 of 6" unless given. */
  label?(step: number, view: View<V, Data>): string;
  /** Whether it plays once when the picture is first seen, which it does unless this is false. */
  auto?: boolean;
  /** The id of a question. The picture stays at its start until that is answered, and then plays. */
  after?: string;
};

export type Preset<V> = {
  label: string;
  settings: Partial<V>;
  /** Hides it while the user's model is in use. One that sets a `when: builtIn` setting is hidden anyway. */
  builtIn?: boolean;
};

export type Figure<S extends Table = Table, Data = unknown> = {
  title: string;
  /** Another title, for settings of which the usual one would be untrue. */
  heading?(settings: Values<NoInfer<S>>): string | undefined;
  /** One sentence that says what to try. */
  hint: unknown;
  /** What to say instead with a user's own model, of which the usual claims may be untrue. */
  own?: { title: string; hint: unknown };
  settings: S;
  /** Buttons that each set the opening settings, with these changes. */
  presets?: Preset<Values<NoInfer<S>>>[];
  /** Whether it can show the user's own model. */
  takesModel?: boolean;
  /** Which of the user's policies it uses: both, unless given, if it takes a model. */
  takesPolicies?: PolicyRole[];
  styles?: CSSResult;
  compute(job: Job<Values<S>>): Promise<Data>;
  /** When a setting changes, `compute` is first run with the setting `rough`, which cuts the core's budgets. */
  roughFirst?: boolean;
  /** The first is the picture that the figure opens on. The rest are folded under "More". Their names are public. */
  panels?: Record<string, Panel<Values<S>, Data>>;
  /** Short for a single panel, named "chart". */
  draw?(view: View<Values<S>, Data>): unknown;
  /** What "More" holds, in a few words. */
  more?: string;
  /** Buttons or a question, just under the picture. Downloads leave them out. */
  actions?(view: View<Values<S>, Data>): unknown;
  player?: Playback<Values<S>, Data>;
  /** A sentence or two about the current numbers. */
  caption(view: View<Values<S>, Data>): unknown;
  /** The numbers, for the CSV file and for those who can't see the drawing. Its data was computed for every panel. */
  table(view: View<Values<S>, Data>): DataTable;
  /** A table to download as LaTeX. Its data was computed for every panel. */
  latex?(view: View<Values<S>, Data>): LatexTable;
  /** The discount behind its numbers, if they depend on one. */
  discount?(view: View<Values<S>, Data>): number | undefined;
  /** Names the built-in model and policies in downloads, where the settings `model` and `target` don't. */
  names?(view: View<Values<S>, Data>): Names;
};

export type AnyView = View<AnyValues, unknown>;

/** Infers a figure's types. Write `compute` before the functions that take a view. */
export const defineFigure = <S extends Table, Data>(figure: Figure<S, Data>): Figure<S, Data> => figure;

export const panelsOf = (figure: Figure): Record<string, Panel<AnyValues, unknown>> =>
  figure.panels ?? { chart: { draw: (view) => figure.draw?.(view) } };

export const policiesOf = (figure: Figure): PolicyRole[] =>
  figure.takesPolicies ?? (figure.takesModel ? ["target", "behavior"] : []);
