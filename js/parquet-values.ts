// Each type of Parquet value, as a CSV of the same table would spell it. python/beliefcover/_tables.py does the same.
import type { ParquetParsers, SchemaElement } from "hyparquet";

export type Convert = (value: unknown) => unknown;

/** The years 1 to 9999. Databases write a time beyond them for "never", which is blank here. */
const SECONDS_OF_THE_CALENDAR = [-62_135_596_800, 253_402_300_800];

/** A whole number over 10 to this power, with no zeros at the end of its fraction. */
function withPoint(whole: bigint, digits: number): string {
  const text = String(whole).padStart(digits + 1, "0");
  const point = text.length - digits;
  return text.slice(0, point) + `.${text.slice(point)}`.replace(/\.?0*$/, "");
}

/** An instant in UTC. A Date would keep only its milliseconds, and so lose the order of close events. */
function instant(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const seconds = Number((ticks - fraction) / perSecond);
  if (seconds < SECONDS_OF_THE_CALENDAR[0] || seconds >= SECONDS_OF_THE_CALENDAR[1]) return "";
  return `${new Date(1000 * seconds).toISOString().slice(0, -5)}${withPoint(fraction, digits).slice(1)}Z`;
}

/** Midnight is a date alone, since data frames hold dates as timestamps. */
const timestamp = (ticks: bigint, digits: number) => instant(ticks, digits).replace("T00:00:00Z", "");

const MOST_REMEMBERED = 10_000;
const utf8 = new TextDecoder();

/** Bytes that are not text, such as a hashed id, are spelled in hexadecimal so that they stay distinct. */
function label(bytes: Uint8Array): string {
  const text = utf8.decode(bytes);
  return text.includes("\ufffd")
    ? Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")
    : text;
}

export const PARSERS: Partial<ParquetParsers> = {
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

/** Every digit, since warehouses write long ids as decimals. A double holds fifteen exactly. */
function decimal(stored: Uint8Array | number | bigint, scale: number): string | number {
  const whole =
    stored instanceof Uint8Array
      ? BigInt.asIntN(
          8 * stored.length,
          stored.reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n),
        )
      : BigInt(stored);
  const text = `${whole < 0n ? "-" : ""}${withPoint(whole < 0n ? -whole : whole, scale)}`;
  return text.length <= 15 ? Number(text) : text;
}

/**
 * How to give one leaf's values. Where hyparquet's own conversion would round or refuse, this takes the leaf's annotation
 * away, so that the values come as they are stored.
 * @param ticksInASecond Is given if the leaf holds durations, which Parquet stores as plain integers.
 */
export function converterOf(element: SchemaElement, ticksInASecond?: number): Convert {
  const { type, converted_type: kind, logical_type: logical, scale = 0 } = element;
  if (["DECIMAL", "JSON", "BSON", "INTERVAL"].includes(kind ?? "") || /^GEO/.test(logical?.type ?? ""))
    Object.assign(element, { converted_type: undefined, logical_type: undefined });
  if (ticksInASecond) return (value) => Number(value) / ticksInASecond;
  if (kind === "DECIMAL") return (value) => decimal(value as bigint, scale);
  if (type === "FLOAT") return (value) => shortest(value as number);
  // Python reads these to the microsecond.
  if (type === "INT96")
    return (value) =>
      String(value)
        .replace(/(\.\d{6})\d+/, "$1")
        .replace(/(?:(\.\d*[1-9])0+|\.0+)Z/, "$1Z");
  const unit = logical?.type === "TIME" ? logical.unit : kind?.match(/^TIME_(.*)/)?.[1];
  const digits = { MILLIS: 3, MICROS: 6, NANOS: 9 }[unit ?? ""];
  if (digits) return (value) => instant(BigInt(value as number), digits).slice(11, -1);
  // The rows that share an entry of a dictionary share its bytes, which are decoded once.
  const known = new Map<Uint8Array, string>();
  return (value) => {
    if (!(value instanceof Uint8Array)) return value;
    const text = known.get(value) ?? label(value);
    if (known.size < MOST_REMEMBERED) known.set(value, text);
    return text;
  };
}
