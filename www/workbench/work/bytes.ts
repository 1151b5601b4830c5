// In a private window, WebKit's database takes bytes but no Blobs. There, a record holds each file as its bytes.

/** A copy of plain data, with each value of one class converted. */
function converted<T>(
  value: unknown,
  type: new (...args: never[]) => T,
  convert: (found: T) => unknown,
): unknown {
  const inner = (part: unknown): unknown => converted(part, type, convert);
  if (value instanceof type) return convert(value);
  if (Array.isArray(value)) return value.map(inner);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

export async function withBytes<T>(records: T): Promise<T> {
  const blobs: Blob[] = [];
  converted(records, Blob, (blob) => blobs.push(blob));
  const buffers = await Promise.all(blobs.map((blob) => blob.arrayBuffer()));
  return converted(records, Blob, () => buffers.shift()) as T;
}

export const withBlobs = <T>(records: T): T =>
  converted(records, ArrayBuffer, (bytes) => new Blob([bytes])) as T;
