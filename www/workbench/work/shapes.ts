// Tests of a value's shape, for a piece of work that comes from a file.

export type Shape = (value: unknown) => boolean;

export const text: Shape = (value) => typeof value === "string";
export const number: Shape = Number.isFinite;
export const flag: Shape = (value) => typeof value === "boolean";
export const blob: Shape = (value) => value instanceof Blob;

export const optional =
  (shape: Shape): Shape =>
  (value) =>
    value === undefined || shape(value);

export const oneOf =
  (...choices: unknown[]): Shape =>
  (value) =>
    choices.includes(value);

export const listOf =
  (item: Shape): Shape =>
  (value) =>
    Array.isArray(value) && value.every(item);

export const mapOf =
  (item: Shape): Shape =>
  (value) =>
    value instanceof Map && [...value].every(([key, entry]) => text(key) && item(entry));

/** An object with at least these fields. */
export const object =
  (fields: Record<string, Shape> = {}): Shape =>
  (value) =>
    typeof value === "object" &&
    value !== null &&
    Object.entries(fields).every(([name, shape]) => shape((value as Record<string, unknown>)[name]));
