// A figure's settings. Each one is a control, an attribute and a field of a link, all validated alike.

// biome-ignore lint/suspicious/noExplicitAny: a setting's `when` can't refer to the type of the table that holds it
export type AnyValues = Record<string, any>;

type Common<T> = {
  label: string;
  /** The value on opening. */
  value: T;
  /** The paper's letter for it, shown after the label. */
  symbol?: string;
  /** A sentence under the control. */
  help?: string;
  /** "more" folds the control away; "placed" leaves it to the drawing to place, by `view.control`; "none" has no control. */
  control?: "main" | "more" | "placed" | "none";
  /** Shows the control only when this holds. `own` tells whether the user's own model is in use. */
  when?: (values: AnyValues, own: boolean) => boolean;
  /** Changes the drawing alone: it is not sent to the core, and nothing is recomputed. */
  drawOnly?: boolean;
};

export type Range = {
  min: number;
  max: number;
  /** The slider's step, on a linear scale. */
  step?: number;
  scale?: "linear" | "log";
  /** The only values at which the slider stops. */
  stops?: readonly number[];
  format?: (value: number) => string;
};

type Options<K extends string> = {
  options: Record<K, string>;
  /** Shows a menu, even if the options would fit as buttons. */
  menu?: boolean;
};

type Widget =
  | ({ kind: "slider"; whole: boolean } & Range)
  | ({ kind: "choice" | "choices" } & Options<string>)
  | { kind: "toggle" | "seed" | "numbers" };

type Codec<T> = {
  /** What a valid text looks like, to finish "must be …". */
  expected: string;
  /** The value of a text, or undefined if it isn't valid. */
  parse(text: string): T | undefined;
  print(value: T): string;
};

export type Setting<T = unknown> = Common<T> & Codec<T> & Widget;
export type Table = Record<string, Setting>;
export type Values<S extends Table> = { [K in keyof S]: S[K]["value"] };

function parseNumber(text: string, min: number, max: number, whole: boolean): number | undefined {
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : Number.NaN;
  return value >= min && value <= max && (!whole || Number.isInteger(value)) ? value : undefined;
}

const numberCodec = (min: number, max: number, whole: boolean): Codec<number> => ({
  expected: `a ${whole ? "whole " : ""}number from ${min} to ${max}`,
  parse: (text) => parseNumber(text, min, max, whole),
  print: String,
});

function listCodec<T>(
  expected: string,
  parseItem: (text: string) => T | undefined,
  fits: (items: T[]) => boolean,
): Codec<T[]> {
  return {
    expected,
    parse(text) {
      const items = text
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(parseItem);
      return !items.includes(undefined) && fits(items as T[]) ? (items as T[]) : undefined;
    },
    print: (items) => items.join(","),
  };
}

/** A slider for a real number. */
export const real = (spec: Common<number> & Range): Setting<number> => ({
  kind: "slider",
  whole: false,
  ...numberCodec(spec.min, spec.max, false),
  ...spec,
});

/** A slider for a whole number. */
export const integer = (spec: Common<number> & Range): Setting<number> => ({
  kind: "slider",
  whole: true,
  step: 1,
  ...numberCodec(spec.min, spec.max, true),
  ...spec,
});

/** One of a few options, given as { value: label }. */
export const choice = <K extends string>(spec: Common<NoInfer<K>> & Options<K>): Setting<K> => ({
  kind: "choice",
  expected: `one of ${Object.keys(spec.options).join(", ")}`,
  parse: (text) => (Object.hasOwn(spec.options, text) ? (text as K) : undefined),
  print: String,
  ...spec,
});

/** One or more of a few options. */
export const choices = <K extends string>(spec: Common<NoInfer<K>[]> & Options<K>): Setting<K[]> => ({
  kind: "choices",
  ...listCodec(
    `one or more of ${Object.keys(spec.options).join(", ")}`,
    (text) => (Object.hasOwn(spec.options, text) ? (text as K) : undefined),
    (items) => items.length > 0 && new Set(items).size === items.length,
  ),
  ...spec,
});

export const toggle = (spec: Common<boolean>): Setting<boolean> => ({
  kind: "toggle",
  expected: "true or false",
  parse: (text) => (text === "" || text === "true" ? true : text === "false" ? false : undefined),
  print: String,
  ...spec,
});

/** The seed of a figure's random numbers. */
export const seed = (spec: Partial<Common<number>> = {}): Setting<number> => ({
  kind: "seed",
  label: "Seed",
  value: 1,
  control: "more",
  ...numberCodec(0, 2 ** 32 - 1, true),
  ...spec,
});

/** A list of numbers that the drawing sets: as long as `value`, or of any length up to `maxLength`. */
export function numbers(
  spec: Common<number[]> & { min: number; max: number; whole?: boolean; maxLength?: number },
): Setting<number[]> {
  const { min, max, whole = false, maxLength, value } = spec;
  const count = maxLength === undefined ? value.length : `up to ${maxLength}`;
  const codec = listCodec(
    `${count} ${whole ? "whole " : ""}numbers from ${min} to ${max}, with commas between`,
    (text) => parseNumber(text, min, max, whole),
    ({ length }) => (maxLength === undefined ? length === value.length : length <= maxLength),
  );
  return { kind: "numbers", control: "none", ...spec, ...codec };
}

/** A `when` for a setting that only a built-in model has. */
export const builtIn = (_: unknown, own: boolean): boolean => !own;

export const defaults = (table: Table): AnyValues =>
  Object.fromEntries(Object.entries(table).map(([key, { value }]) => [key, value]));

/** The name of a setting as an attribute, and in a link. */
export const attributeName = (key: string): string =>
  key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Every setting as text, by attribute name. */
export const printAll = (table: Table, values: AnyValues): [string, string][] =>
  Object.entries(table).map(([key, setting]) => [attributeName(key), setting.print(values[key])]);

/** The settings that `lookUp` has a text for, and a sentence for each text that is not valid. */
export function parseAll(
  table: Table,
  lookUp: (name: string) => string | null,
): { values: AnyValues; problems: string[] } {
  const values: AnyValues = {};
  const problems: string[] = [];
  for (const [key, setting] of Object.entries(table)) {
    const text = lookUp(attributeName(key));
    if (text === null) continue;
    const value = setting.parse(text);
    if (value !== undefined) values[key] = value;
    else problems.push(`${attributeName(key)} must be ${setting.expected}, not “${text.slice(0, 40)}”`);
  }
  return { values, problems };
}

/** The nearest value that a setting allows, or undefined if there is none. */
export function clamp(setting: Setting, value: unknown): unknown {
  if (setting.kind !== "slider") return setting.parse(setting.print(value));
  const inside = Math.min(setting.max, Math.max(setting.min, Number(value)));
  return setting.parse(String(setting.whole ? Math.round(inside) : Number(inside.toPrecision(6))));
}
