// How estimates and bounds are marked, so that neither is ever taken for an exact value.
import { svg } from "lit";
import type { Quantity } from "#wasm";
import { basisWord, type Datum, isQuantity } from "./format.ts";
import { textWidth } from "./text.ts";

export type Basis = Quantity["basis"];
export type Inexact = Exclude<Basis, "exact" | "infinite">;

const INEXACT: Inexact[] = ["estimate", "atLeast", "atMost"];

/** What a datum is, unless it is exact. A plain number takes the basis that its series was given. */
export function inexactness(datum: Datum, otherwise?: Basis): Inexact | undefined {
  const basis = isQuantity(datum) ? datum.basis : otherwise;
  return INEXACT.find((each) => each === basis);
}

export const isBound = (basis?: Basis): boolean => basis === "atLeast" || basis === "atMost";

/** A hollow ring for an estimate. For a bound, a hollow triangle that points along `axis` to where the truth lies. */
export function basisMark(basis: Inexact, x: number, y: number, axis: "x" | "y", size = 3.4): string {
  const at = `M${x.toFixed(1)},${y.toFixed(1)}`;
  if (basis === "estimate")
    return `${at}m${-size},0a${size},${size} 0 1 0 ${2 * size},0a${size},${size} 0 1 0 ${-2 * size},0Z`;
  const reach = (basis === "atLeast" ? 1 : -1) * Math.round(13 * size) * 0.1;
  const [tip, wide] = [reach.toFixed(1), (2 * reach).toFixed(1)];
  const [back, across] = [(-reach).toFixed(1), (-2 * reach).toFixed(1)];
  return axis === "y"
    ? `${at}m0,${back}l${tip},${wide}h${across}Z`
    : `${at}m${tip},0l${across},${tip}v${across}Z`;
}

export type KeyEntry = { basis: Inexact; axis: "x" | "y" };

const MARK_ROOM = 14;
const KEY_GAP = 12;

/** One entry for each kind of mark among these, in a fixed order. */
export const keyEntries = (marks: (KeyEntry | undefined)[]): KeyEntry[] =>
  INEXACT.flatMap((basis) => marks.find((mark) => mark?.basis === basis) ?? []);

const entryWidth = ({ basis }: KeyEntry): number => MARK_ROOM + textWidth(basisWord(basis)) + KEY_GAP;

export const keyWidth = (entries: KeyEntry[]): number =>
  entries.reduce((sum, entry) => sum + entryWidth(entry), 0);

/** A line that says what the marks mean, ending at `right`. It is inside the chart, whose height it must not change. */
export function basisKey(entries: KeyEntry[], right: number, baseline: number): unknown {
  return entries.map(({ basis, axis }, i) => {
    const left = right + KEY_GAP - keyWidth(entries.slice(i));
    return svg`<g class="basis-key muted"><path class="hollow" d=${basisMark(basis, left + 5, baseline - 4, axis)} />
      <text class="tick" x=${left + MARK_ROOM} y=${baseline}>${basisWord(basis)}</text></g>`;
  });
}

/** The same in words, to follow a chart's description. */
export const describeBases = (entries: KeyEntry[]): string =>
  entries.length > 0
    ? `. Hollow marks are ${entries.map(({ basis }) => `${basisWord(basis)}s`).join(" and ")}`
    : "";
