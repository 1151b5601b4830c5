// Linear and logarithmic axes. A log axis works on exponents throughout, so 10^400 has a place on it.
import { ticks as roundTicks } from "d3-array";
import { type Datum, formatNumber, powerOfTen, toLog10, toNumber } from "./format.ts";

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
};

export type Axis = {
  /** The pixel of a datum: NaN if it is missing, and infinite if the datum is, or is 0 on a log axis. */
  (datum: Datum): number;
  /** The pixel of a datum, kept between the axis's ends. */
  clamped(datum: Datum): number;
  invert(pixel: number): number;
  range: [number, number];
  ticks: { at: number; text: string }[];
};

type Tick = { position: number; text: string };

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
  const positions = [...data, ...(spec.include ?? [])].map(position).filter(Number.isFinite);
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

  const scale = (at: number): number => range[0] + ((at - low) / (high - low)) * (range[1] - range[0]);
  const unscale = (pixel: number): number =>
    low + ((pixel - range[0]) / (range[1] - range[0])) * (high - low);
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

  const place = (datum: Datum): number => scale(position(datum));
  return Object.assign(place, {
    clamped: (datum: Datum) => Math.min(Math.max(place(datum), Math.min(...range)), Math.max(...range)),
    invert: (pixel: number) => (log ? 10 ** unscale(pixel) : unscale(pixel)),
    range,
    ticks,
  });
}
