// What a figure is. docs/figures.md shows how to write one.
import type { CSSResult } from "lit";
import type { DataTable } from "../charts/data-table.ts";
import type { Table, Values } from "../controls/settings.ts";
import type { FigureInputs } from "../engine/operations/figure.ts";

export { builtIn, choice, choices, integer, numbers, real, seed, toggle } from "../controls/settings.ts";

/** One computation of a figure's data. It is cancelled when the reader moves on. */
export type Job<V> = {
  /** The settings, without those that are `drawOnly`. */
  settings: V;
  inputs: FigureInputs;
  signal: AbortSignal;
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
  /** The width to draw in, in pixels. */
  width: number;
  /** Whether `data` came from `job.show`. */
  partial: boolean;
  /** What the reader is pointing at, as last given to `point`. It is in no link, and recomputes nothing. */
  pointed: string | number | undefined;
  point(at: string | number | undefined): void;
};

export type Figure<S extends Table = Table, Data = unknown> = {
  title: string;
  /** One sentence that says what to look at. */
  hint: unknown;
  /** What to say instead of a user's own model, of which the usual claims may be untrue. */
  own?: { title: string; hint: unknown };
  settings: S;
  /** Buttons that each set the opening settings, with these changes. */
  presets?: { label: string; settings: Partial<Values<NoInfer<S>>> }[];
  /** Whether the reader may drop a model on it. */
  takesModel?: boolean;
  styles?: CSSResult;
  compute(job: Job<Values<S>>): Promise<Data>;
  draw(view: View<Values<S>, Data>): unknown;
  /** A sentence or two about the current numbers. */
  caption(view: View<Values<S>, Data>): unknown;
  /** The numbers, for the CSV file and for those who can't see the drawing. */
  table(view: View<Values<S>, Data>): DataTable;
};

/** Infers a figure's types. Write `compute` before the functions that take a view. */
export const defineFigure = <S extends Table, Data>(figure: Figure<S, Data>): Figure<S, Data> => figure;
