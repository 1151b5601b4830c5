// Linear and logarithmic axes. A log axis works on exponents throughout, so it can show 10^400.
import { ticks as roundTicks } from "d3-array";
import type { Basis } from "./basis.ts";
import { basisSign, type Datum, formatNumber, powerOfTen, toLog10, toNumber } from "./format.ts";

export type AxisSpec = {
  label?: string;
  scale?: "linear" | "log";
  /** Fixed ends. An end that is left out fits the data. */
  min?: Datum;
  max?: Datum;
  /** Values that the axis must reach, such as 0. */
  include?: Datum[];
  /** Ticks at whole numbers only. */
  whole?: boolean;
  ticks?: number[];
  format?: (value: number) => string;
  /** On a log axis, values whose logarithm is no more than this share a place of their own at its foot. See `floorFor`. */
  floor?: number;
};

export type Axis = {
  /** The pixel of a datum: NaN if it is missing, and infinite if the datum is, or is 0 on a log axis with no floor. */
  (datum: Datum): number;
  /** The pixel of a datum, kept between the axis's ends. */
  clamped(datum: Datum): number;
  invert(pixel: number): number;
  range: [number, number];
  ticks: { at: number; text: string }[];
  /** The pixel between the floor and the rest of a log axis, if it has a floor. */
  gapAt?: number;
};

type Tick = { position: number; text: string };

/** Pixels from an axis's end to its floor, and to where its log scale starts. */
const [FLOOR_AT, SCALE_AT] = [7, 29];
/** Values below 10^NOISE, with WIDE_GAP empty decades above them, are taken for rounding errors. */
const [NOISE, WIDE_GAP] = [-10, 4];

/**
 * The floor that a log axis needs for these data, if any: −∞ for zeros, which would otherwise vanish, or the power of
 * ten just above a few tiny values that would stretch the axis and flatten all the rest.
 */
export function floorFor(spec: AxisSpec, data: Datum[]): number | undefined {
  if (spec.scale !== "log") return undefined;
  const logs = data.map(toLog10);
  const sorted = spec.min == null ? logs.filter(Number.isFinite).sort((a, b) => b - a) : [];
  const first = sorted.find((log, i) => log < NOISE && sorted[i - 1] - log >= WIDE_GAP);
  if (first !== undefined && sorted[0] > NOISE + WIDE_GAP) return Math.ceil(first);
  return logs.includes(-Infinity) ? -Infinity : undefined;
}

/** A datum as its axis writes numbers, marked ≈, ≥ or ≤ unless it is exact. `basis` is that of a plain number. */
export function formatOn({ format }: AxisSpec, datum: Datum, basis?: Basis): string {
  const value = toNumber(datum);
  if (Number.isNaN(value)) return formatNumber(datum);
  return basisSign(datum, basis) + (format && Number.isFinite(value) ? format(value) : formatNumber(datum));
}

/** An axis's ticks, less any whose text would run into the one before. `size` is a text's extent along the axis. */
export function ticksThatFit({ ticks }: Axis, size: (text: string) => number): Axis["ticks"] {
  const kept: Axis["ticks"] = [];
  for (const tick of ticks) {
    const last = kept.at(-1);
    if (!last || Math.abs(tick.at - last.at) >= (size(tick.text) + size(last.text)) / 2 + 8) kept.push(tick);
  }
  return kept;
}

function logTicks(low: number, high: number, count: number): Tick[] {
  const span = high - low;
  if (span < 0.7) {
    const values = roundTicks(10 ** low, 10 ** high, count);
    if (values.length > 0)
      return values.map((value) => ({ position: Math.log10(value), text: formatNumber(value) }));
  }
  const plain = low >= -3.5 && high < 5;
  const powers = roundTicks(Math.floor(low), Math.ceil(high), count).filter(Number.isInteger);
  const mantissas = span * 3 <= count + 2 ? [1, 2, 5] : span * 2 <= count + 1 ? [1, 3] : [1];
  return powers
    .flatMap((power) => mantissas.map((mantissa) => power + Math.log10(mantissa)))
    .filter((position) => position >= low - 1e-9 && position <= high + 1e-9)
    .map((position) => ({
      position,
      text:
        plain || position === 0 || position % 1 ? formatNumber({ log10: position }) : powerOfTen(position),
    }));
}

/** An axis for these data between two pixels, with a tick about every `spacing` pixels. `pad` leaves room at free ends. */
export function makeAxis(
  spec: AxisSpec,
  data: Datum[],
  range: [number, number],
  spacing: number,
  pad = 0,
): Axis {
  const log = spec.scale === "log";
  const position = log ? toLog10 : toNumber;
  const floor = log ? spec.floor : undefined;
  const isOnFloor = (at: number): boolean => floor !== undefined && at <= floor;
  const inward = (pixels: number): number => range[0] + Math.sign(range[1] - range[0]) * pixels;
  const start = floor === undefined ? range[0] : inward(SCALE_AT);
  const positions = [...data, ...(spec.include ?? [])]
    .map(position)
    .filter((at) => Number.isFinite(at) && !isOnFloor(at));
  const [fixedLow, fixedHigh] = [position(spec.min), position(spec.max)];
  let low = Number.isFinite(fixedLow) ? fixedLow : positions.reduce((a, b) => Math.min(a, b), Infinity);
  let high = Number.isFinite(fixedHigh) ? fixedHigh : positions.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!Number.isFinite(low)) low = Number.isFinite(high) ? high - 1 : 0;
  if (!(high - low > 1e-9 * Math.abs(low))) {
    const room = log ? 0.5 : Math.abs(low) / 2 || 1;
    [low, high] = Number.isFinite(fixedLow) || low === 0 ? [low, low + room] : [low - room, low + room];
  }
  const margin = pad * (high - low);
  if (!Number.isFinite(fixedLow) && low !== 0) low -= margin;
  if (!Number.isFinite(fixedHigh)) high += margin;

  const scale = (at: number): number => start + ((at - low) / (high - low)) * (range[1] - start);
  const unscale = (pixel: number): number => low + ((pixel - start) / (range[1] - start)) * (high - low);
  const count = Math.max(2, Math.round(Math.abs(range[1] - range[0]) / spacing));
  const values = spec.ticks ?? (log ? undefined : roundTicks(low, high, count));
  const ticks = (
    values?.map((value) => ({ position: position(value), text: formatNumber(value, 6) })) ??
    logTicks(low, high, count)
  )
    .map((tick) => ({ ...tick, value: log ? Number((10 ** tick.position).toPrecision(12)) : tick.position }))
    .filter((tick) => tick.position >= low - 1e-9 && tick.position <= high + 1e-9)
    .filter(({ value }) => !spec.whole || value > 1e15 || Number.isInteger(value))
    .map((tick) => ({ at: scale(tick.position), text: spec.format?.(tick.value) ?? tick.text }));

  if (floor !== undefined)
    ticks.unshift({ at: inward(FLOOR_AT), text: floor === -Infinity ? "0" : `≤\u202f${powerOfTen(floor)}` });

  const pixel = (datum: Datum): number => {
    const at = position(datum);
    return isOnFloor(at) ? inward(FLOOR_AT) : scale(at);
  };
  return Object.assign(pixel, {
    clamped: (datum: Datum) => Math.min(Math.max(pixel(datum), Math.min(...range)), Math.max(...range)),
    invert: (pixel: number) => (log ? 10 ** unscale(pixel) : unscale(pixel)),
    range,
    ticks,
    gapAt: floor === undefined ? undefined : inward((FLOOR_AT + SCALE_AT) / 2),
  });
}
