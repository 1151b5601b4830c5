// A Parquet file as columns for logFromColumns. Each value is given as a CSV of the same table would spell it, so that both
// make the same log. The decoder is loaded only when a file needs it.
import type { ParquetParsers, SchemaElement } from "hyparquet";

/** Checked before anything is decoded, since a small file can hold a huge table. */
const LIMITS = { rows: 20_000_000, "values in a Parquet file": 200_000_000 };
/** What pandas calls an index that has no name. */
const UNNAMED_INDEX = /^__index_level_\d+__$/;

const failure = (code: string, message: string, cause?: unknown) =>
  Object.assign(new Error(message, { cause }), { code });

function check(what: keyof typeof LIMITS, count: number): void {
  if (count > LIMITS[what])
    throw failure(
      "limit",
      `This needs at least ${count} ${what}, and the limit is ${LIMITS[what]}. Use fewer.`,
    );
}

/** Whether a file begins as Parquet does. Its first four bytes are enough. */
export const isParquet = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, 4)) === "PAR1";

/** An instant in UTC. A Date would keep only its milliseconds, and so lose the order of close events. */
function instant(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const clock = new Date(1000 * Number((ticks - fraction) / perSecond)).toISOString().slice(0, -5);
  return `${clock}${`.${String(fraction).padStart(digits, "0")}`.replace(/\.?0*$/, "")}Z`;
}

/** Midnight is a date alone, since data frames hold dates as timestamps. */
const timestamp = (ticks: bigint, digits: number) => instant(ticks, digits).replace("T00:00:00Z", "");

const utf8 = new TextDecoder();

/** Bytes that are not text, such as a hashed id, are spelled in hexadecimal so that they stay distinct. */
function label(bytes: Uint8Array): string {
  const text = utf8.decode(bytes);
  return text.includes("\ufffd")
    ? Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")
    : text;
}

const PARSERS: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (ticks) => timestamp(ticks, 3),
  timestampFromMicroseconds: (ticks) => timestamp(ticks, 6),
  timestampFromNanoseconds: (ticks) => timestamp(ticks, 9),
  dateFromDays: (days) => timestamp(86_400n * BigInt(days), 0),
};

/** A half goes to the even neighbour, as it does when NumPy or Arrow prints a number. */
const rounded = (number: number) =>
  Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);

/** The shortest decimal that rounds to a single. Widened, 0.7 would be 0.69999999, and would fail "at least 0.7". */
function shortest(single: number): number {
  if (single === 0 || !Number.isFinite(single)) return single;
  const exponent = Math.floor(Math.log10(Math.abs(single)));
  for (let places = 5 - exponent; places < 9 - exponent; places++) {
    const scale = 10 ** Math.abs(places);
    const decimal = places < 0 ? rounded(single / scale) * scale : rounded(single * scale) / scale;
    if (Math.fround(decimal) === single) return decimal;
  }
  return single;
}

const isNumber = (value: unknown) =>
  typeof value === "number" || (typeof value === "bigint" && Number.isSafeInteger(Number(value)));

/** How to give the values that hyparquet leaves in their stored form. */
function converter({ type, logical_type }: SchemaElement): (value: unknown) => unknown {
  if (type === "FLOAT") return (value) => shortest(value as number);
  if (logical_type?.type === "TIME") {
    const digits = { MILLIS: 3, MICROS: 6, NANOS: 9 }[logical_type.unit];
    return (value) => instant(BigInt(value as number), digits).slice(11, -1);
  }
  return (value) => (value instanceof Uint8Array ? label(value) : value);
}

/** Joins a column's row groups. Numbers go into a typed array, which the core copies at once; a long id stays a BigInt. */
function joined(groups: ArrayLike<unknown>[], rows: number, element: SchemaElement): ArrayLike<unknown> {
  const [convert, column] = [converter(element), new Array<unknown>(rows)];
  let row = 0;
  for (const group of groups) {
    for (let index = 0; index < group.length; index++)
      column[row++] = group[index] == null ? Number.NaN : convert(group[index]);
  }
  if (row !== rows) throw new Error(`a column has ${row} values for ${rows} rows`);
  return column.every(isNumber) ? new Float64Array(column.map(Number)) : column;
}

/**
 * Reads a Parquet file into columns for `logFromColumns`.
 * @param source The file's content.
 * @param progress Is called with the fraction of the columns that have been read.
 */
export async function readParquet(
  source: Uint8Array | ArrayBuffer,
  progress?: (fraction: number) => void,
): Promise<Record<string, ArrayLike<unknown>>> {
  if (!(source instanceof ArrayBuffer || ArrayBuffer.isView(source)))
    throw failure("invalidRequest", "The source is not bytes. Give the file's content as a Uint8Array.");
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!isParquet(bytes)) throw failure("syntax", "This is not a Parquet file. For CSV or JSON, use readLog.");
  const [{ parquetScan, parquetSchema }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const unreadable = (error: Error): never => {
    const remedy = "It may be damaged or cut short. Save it again, as Parquet or CSV.";
    throw failure("syntax", `This Parquet file could not be read (${error.message}). ${remedy}`, error);
  };
  const file = {
    byteLength: bytes.length,
    slice: (start: number, end?: number) => new Uint8Array(bytes.subarray(start, end)).buffer,
  };
  const options = { file, compressors, parsers: PARSERS, utf8: false };
  const { metadata } = await parquetScan(options).catch(unreadable);
  const fields = parquetSchema(metadata).children.filter(({ element }) => !UNNAMED_INDEX.test(element.name));
  const rows = Number(metadata.num_rows);
  check("rows", rows);
  check("values in a Parquet file", rows * fields.length);

  async function column(element: SchemaElement): Promise<ArrayLike<unknown>> {
    const { name } = element;
    // A scan keeps what it has read, so each column has its own.
    const scan = await parquetScan({ ...options, metadata, columns: [name] });
    const groups = [];
    for (const range of scan.ranges) groups.push(await scan.readColumn({ column: name, ...range }));
    return joined(groups, rows, element);
  }
  const columns: [string, ArrayLike<unknown>][] = [];
  for (const { element } of fields) {
    columns.push([element.name, await column(element).catch(unreadable)]);
    progress?.(columns.length / fields.length);
  }
  return Object.fromEntries(columns);
}
