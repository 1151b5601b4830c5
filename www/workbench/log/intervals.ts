// Intervals as text.
import { formatNumber } from "../../charts/index.ts";

export type Interval = number[] | null | undefined;

/** Enough digits to tell the ends apart. */
export function digitsFor(interval: Interval): number {
  if (!interval) return 3;
  const [low, high] = interval;
  const size = Math.max(Math.abs(low), Math.abs(high));
  return Math.min(9, Math.max(3, 2 + Math.floor(Math.log10(size / (high - low))) || 3));
}

export const range = (interval: number[]): string =>
  interval.map((end) => formatNumber(end, digitsFor(interval))).join(" to ");

export const intervalNote = (interval: Interval): string =>
  interval ? `95% interval ${range(interval)}` : "interval withheld";
