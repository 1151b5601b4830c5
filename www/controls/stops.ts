import type { Range } from "./settings.ts";

const ROUND_MANTISSAS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
const SPARSE_MANTISSAS = [1, 2, 3, 5];

/** The values at which a slider stops, in order. Logarithmic sliders stop at round numbers, so every key press moves. */
export function stopsOf(range: Range & { whole: boolean; value: number }): number[] {
  const { min, max, whole, value } = range;
  if (range.stops) return [...range.stops];
  const stops = [min, max, value];
  if (range.scale === "log") {
    const mantissas = max / min > 1e7 ? SPARSE_MANTISSAS : ROUND_MANTISSAS;
    for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); power++) {
      stops.push(...mantissas.map((mantissa) => Number(`${mantissa}e${power}`)));
    }
  } else {
    const step = range.step ?? 10 ** Math.floor(Math.log10((max - min) / 40));
    for (let i = 1; min + i * step < max; i++) stops.push(Number((min + i * step).toPrecision(12)));
  }
  const allowed = stops.filter((stop) => stop >= min && stop <= max && (!whole || Number.isInteger(stop)));
  return [...new Set(allowed)].sort((a, b) => a - b);
}

/** The index in `stops` of the stop nearest to a value. */
export const nearestStop = (stops: number[], value: number): number =>
  stops.reduce((best, stop, i) => (Math.abs(stop - value) < Math.abs(stops[best] - value) ? i : best), 0);
