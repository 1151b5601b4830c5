// A Parquet file as columns for logFromColumns. Each value is given as a CSV of the same table would spell it, so that both
// make the same log. The decoder is loaded only when a file needs it.
import type { DataType } from "@uwdata/flechette";
import type { FileMetaData, SchemaTree } from "hyparquet";
import { type Convert, converterOf, PARSERS } from "./parquet-values.js";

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

/** A column's values. `categorical` says that they are categories, even if they are numbers. */
export type ParquetColumn = ArrayLike<unknown> & { categorical?: boolean };

const isNumber = (value: unknown) =>
  typeof value === "number" || (typeof value === "bigint" && Number.isSafeInteger(Number(value)));

/** Joins a column's row groups. Numbers go into a typed array, which the core copies at once; a long id stays a BigInt. */
function joined(groups: ArrayLike<unknown>[], rows: number, convert: Convert): ArrayLike<unknown> {
  const column = new Array<unknown>(rows);
  let row = 0;
  for (const group of groups) {
    for (let index = 0; index < group.length; index++) column[row++] = convert(group[index]);
  }
  if (row !== rows) throw new Error(`a column has ${row} values for ${rows} rows`);
  return column.every(isNumber) ? new Float64Array(column.map(Number)) : column;
}

const leavesOf = (node: SchemaTree): SchemaTree[] =>
  node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];

/** The converter of a field of any depth. A missing list or struct is an empty one, which fills no column. */
function nested(node: SchemaTree, ofLeaf: (leaf: SchemaTree) => Convert): Convert {
  const { element, children } = node;
  const [first] = children;
  const each = (convert: Convert) => (value: unknown) =>
    Array.isArray(value) ? value.map(convert) : convert(value);
  if (!first) {
    const convert = ofLeaf(node);
    return each((value) => (value == null ? Number.NaN : convert(value)));
  }
  if (element.converted_type === "LIST") {
    const item = nested(first.children.length === 1 ? first.children[0] : first, ofLeaf);
    return (value) => Array.from((value ?? []) as unknown[], item);
  }
  const ofValue = element.converted_type === "MAP" && nested(first.children.at(-1) as SchemaTree, ofLeaf);
  const fields = new Map(ofValue ? [] : children.map((child) => [child.element.name, nested(child, ofLeaf)]));
  const converted = ([key, inner]: [string, unknown]) => [key, (ofValue || fields.get(key))?.(inner)];
  return each((value) => Object.fromEntries(Object.entries(value ?? {}).map(converted)));
}

const noteOf = (metadata: FileMetaData, key: string) =>
  metadata.key_value_metadata?.find((note) => note.key === key)?.value;

/** The Arrow type of each leaf, if the writer noted them. Only they tell a duration or a category from a number. */
async function arrowTypes(
  metadata: FileMetaData,
): Promise<{ ticksInASecond?: number; isCategorical: boolean }[]> {
  const note = noteOf(metadata, "ARROW:schema");
  if (!note) return [];
  const { tableFromIPC, Type } = await import("@uwdata/flechette");
  const leaves = (type: DataType): DataType[] =>
    "children" in type ? type.children.flatMap((child) => leaves(child.type)) : [type];
  const { fields } = tableFromIPC(Uint8Array.from(atob(note), (letter) => letter.charCodeAt(0))).schema;
  return fields
    .flatMap(({ type }) => leaves(type))
    .map((type) => ({
      ticksInASecond: type.typeId === Type.Duration ? 1000 ** type.unit : undefined,
      isCategorical: type.typeId === Type.Dictionary,
    }));
}

/** pandas stores an index that only counts as its ends. */
function countedIndexes(metadata: FileMetaData, all: number, rows: number): [string, Float64Array][] {
  type Range = { name?: string; start: number; stop: number; step: number };
  const indexes: Range[] = JSON.parse(noteOf(metadata, "pandas") ?? "{}").index_columns ?? [];
  return indexes
    .filter(({ name, start, stop, step }) => name != null && Math.ceil((stop - start) / step) === all)
    .map(({ name, start, step }) => [
      String(name),
      Float64Array.from({ length: rows }, (_, row) => start + row * step),
    ]);
}

/** Columns are read by name, so a name gains a null character each time that it recurs. logFromColumns takes those off. */
function tellApart(fields: SchemaTree[], metadata: FileMetaData): void {
  const names = new Set<string>();
  for (const { element } of fields) {
    while (names.has(element.name)) element.name += "\0";
    names.add(element.name);
  }
  const ofLeaf = fields.flatMap((field) => leavesOf(field).map(() => field.element.name));
  for (const { columns } of metadata.row_groups)
    for (const [leaf, { meta_data }] of columns.entries())
      meta_data?.path_in_schema.splice(0, 1, ofLeaf[leaf]);
}

type Size = { name: string; bytes: number; fields: number; values: number };

/** What each field takes in a row and holds in all, by the file's metadata. */
function sizesOf(fields: SchemaTree[], metadata: FileMetaData): Size[] {
  const stored = new Map(fields.map(({ element }) => [element.name, { bytes: 0, values: 0 }]));
  for (const { meta_data: chunk } of metadata.row_groups.flatMap(({ columns }) => columns)) {
    const size = stored.get(chunk?.path_in_schema[0] ?? "");
    if (!chunk || !size) continue;
    size.bytes += Math.max(8 * Number(chunk.num_values), Number(chunk.total_uncompressed_size));
    size.values += Number(chunk.num_values);
  }
  return fields.map((field) => {
    const { bytes = 0, values = 0 } = stored.get(field.element.name) ?? {};
    const name = field.element.name.replaceAll("\0", "");
    return {
      name,
      bytes: bytes / Math.max(1, Number(metadata.num_rows)),
      fields: leavesOf(field).length,
      values,
    };
  });
}

type Reading = {
  progress?: (fraction: number) => void;
  /** Says which columns to decode. */
  choose?: (sizes: Size[], rows: number) => boolean[];
  /** The most rows to decode. */
  head?: number;
};

/** A log from a Parquet file, of which only the columns that may matter are decoded. */
export async function parquetLog<Options, Log>(
  core: {
    columnsWorthReading(table: { rows: number; columns: Size[] }, options?: Options): boolean[];
    logFromColumns(columns: Record<string, ParquetColumn>, options?: Options): Log;
  },
  source: Uint8Array | ArrayBuffer,
  options?: Options,
  progress?: (fraction: number) => void,
): Promise<Log> {
  const choose = (sizes: Size[], rows: number) => core.columnsWorthReading({ rows, columns: sizes }, options);
  const columns = await parquetColumns(source, { progress, choose });
  try {
    return core.logFromColumns(columns, options);
  } catch (error) {
    // Some rows may be copies, and only the other columns can tell.
    if ((error as { code?: string }).code !== "unsupported") throw error;
    return core.logFromColumns(await readParquet(source), options);
  }
}

/**
 * Reads a Parquet file into columns for `logFromColumns`.
 * @param source The file's content.
 * @param progress Is called with the fraction of the columns that have been read.
 */
export function readParquet(
  source: Uint8Array | ArrayBuffer,
  progress?: (fraction: number) => void,
): Promise<Record<string, ParquetColumn>> {
  return parquetColumns(source, { progress });
}

export async function parquetColumns(
  source: Uint8Array | ArrayBuffer,
  { progress, choose, head = Number.POSITIVE_INFINITY }: Reading,
): Promise<Record<string, ParquetColumn>> {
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
  const [schema, all] = [parquetSchema(metadata), Number(metadata.num_rows)];
  const fields = schema.children.filter(({ element }) => !UNNAMED_INDEX.test(element.name));
  check("rows", all);
  tellApart(schema.children, metadata);
  const [sizes, rows] = [sizesOf(fields, metadata), Math.min(all, head)];
  const wanted = choose?.(sizes, all) ?? sizes.map(() => true);
  const values = sizes.reduce((sum, { values }, index) => sum + (wanted[index] ? values : 0), 0);
  check("values in a Parquet file", Math.round((values * rows) / all));
  const [leaves, types] = [leavesOf(schema), await arrowTypes(metadata).catch(unreadable)];
  const typeOf = (leaf: SchemaTree) =>
    types.length === leaves.length ? types[leaves.indexOf(leaf)] : undefined;

  async function column(field: SchemaTree): Promise<ParquetColumn> {
    const { name } = field.element;
    const convert = nested(field, (leaf) => converterOf(leaf.element, typeOf(leaf)?.ticksInASecond));
    // A scan keeps what it has read, so each column has its own.
    const scan = await parquetScan({ ...options, metadata, columns: [name], rowEnd: rows });
    const groups = [];
    for (const range of scan.ranges) groups.push(await scan.readColumn({ column: name, ...range }));
    return Object.assign(
      joined(groups, rows, convert),
      typeOf(field)?.isCategorical && { categorical: true },
    );
  }
  const columns: [string, ParquetColumn][] = countedIndexes(metadata, all, rows);
  for (const [index, field] of fields.entries()) {
    const values = wanted[index]
      ? await column(field).catch(unreadable)
      : Object.assign([], { unread: true });
    columns.push([field.element.name, values]);
    progress?.((index + 1) / fields.length);
  }
  return Object.fromEntries(columns);
}
