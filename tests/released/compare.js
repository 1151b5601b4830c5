// The forms in which results of version 0.1.0 are recorded.

/** A result as plain JSON, to ten digits. The wording of warnings is left out, since it may change. */
export const rounded = (result) =>
  JSON.parse(
    JSON.stringify(result, (key, value) => {
      if (key === "warnings") return Array.isArray(value);
      if (ArrayBuffer.isView(value)) return { typed: Array.from(value) };
      return typeof value === "number" ? Number(value.toPrecision(10)) : value;
    }),
  );

/** The path and type of each field that is not null, such as `.estimates[].label: string`. */
export function fields(value, path = "") {
  if (value === null) return [];
  if (typeof value !== "object") return [`${path}: ${typeof value}`];
  // A quantity's own fields are compared elsewhere.
  if ("basis" in value) return [`${path}: quantity`];
  const inner = Object.entries(value).flatMap(([key, item]) =>
    fields(item, Array.isArray(value) ? `${path}[]` : `${path}.${key}`),
  );
  return [...new Set(inner)];
}
