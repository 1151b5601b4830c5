// Numbers as text, with their basis.
import { html, nothing, type TemplateResult } from "lit";
import type { Quantity } from "#wasm";

/** Anything that can be printed or plotted: a number, one given by its logarithm, a Quantity, or nothing. */
export type Datum = number | { log10: number | null } | Quantity | null | undefined;

export const isQuantity = (datum: unknown): datum is Quantity =>
  typeof datum === "object" && datum !== null && "basis" in datum;

/** A datum as a double: infinite if too large for one, NaN if missing. */
export function toNumber(datum: Datum): number {
  if (typeof datum === "number") return datum;
  if (!datum) return Number.NaN;
  if (!isQuantity(datum)) return 10 ** (datum.log10 ?? Number.NaN);
  return datum.value ?? (datum.sign < 0 ? -1 : 1) * 10 ** toLog10Magnitude(datum);
}

function toLog10Magnitude(datum: Datum): number {
  if (typeof datum === "number") return Math.log10(Math.abs(datum));
  if (isQuantity(datum)) return datum.basis === "infinite" ? Infinity : (datum.log10 ?? -Infinity);
  return datum?.log10 ?? Number.NaN;
}

/** A datum's logarithm, which stays finite where the double would not. NaN if missing or negative. */
export const toLog10 = (datum: Datum): number => (toNumber(datum) < 0 ? Number.NaN : toLog10Magnitude(datum));

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** Ten to a whole power, in plain text. */
export const powerOfTen = (power: number): string =>
  `10${String(power)
    .replace("-", "⁻")
    .replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)])}`;

/** Splits text at its superscripts and subscripts, which come back in ordinary digits, since few fonts have them all. */
export const splitScripts = (text: string): { text: string; script?: "super" | "sub" }[] =>
  text
    .split(/([⁻⁰¹²³⁴-⁹]+|[₀-₉]+)/)
    .map((part, i) =>
      i % 2 ? { text: part.normalize("NFKC"), script: /[₀-₉]/.test(part) ? "sub" : "super" } : { text: part },
    );

/** Intl.NumberFormat would do, but its first use blocks the page for tens of milliseconds. */
function decimal(value: number, digits: number): string {
  const [whole, fraction] = String(Number(value.toPrecision(digits))).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

/** A number in plain text, to `digits` significant digits, though digits before the point are all kept: 7,556; 3.2 × 10⁴⁰⁰. */
export function formatNumber(datum: Datum, digits = 3): string {
  const value = toNumber(datum);
  const log10 = toLog10Magnitude(datum);
  if (Number.isNaN(log10)) return "–";
  if (log10 === -Infinity) return "0";
  const sign = value < 0 ? "−" : "";
  if (log10 === Infinity) return `${sign}∞`;
  if (log10 >= -4 && log10 < 6)
    return sign + decimal(Math.abs(value), Math.max(digits, Math.floor(log10) + 1));
  let power = Math.floor(log10);
  let mantissa = Number((10 ** (log10 - power)).toPrecision(Math.min(digits, 3)));
  if (mantissa >= 10) [mantissa, power] = [1, power + 1];
  return `${sign}${mantissa === 1 ? "" : `${mantissa}\u202f×\u202f`}${powerOfTen(power)}`;
}

export const formatPercent = (fraction: number, digits = 2): string =>
  `${formatNumber(100 * fraction, digits)}%`;

const BASES: Record<Quantity["basis"], { mark: string; word: string }> = {
  exact: { mark: "", word: "exact" },
  estimate: { mark: "≈\u202f", word: "estimate" },
  atLeast: { mark: "≥\u202f", word: "lower bound" },
  atMost: { mark: "≤\u202f", word: "upper bound" },
  infinite: { mark: "", word: "infinite" },
};

export const basisWord = (basis: Quantity["basis"]): string => BASES[basis].word;

/** The ≈, ≥ or ≤ that goes before a datum, or nothing if it is exact. A plain number has the basis `otherwise`. */
export const basisSign = (datum: Datum, otherwise: Quantity["basis"] = "exact"): string =>
  BASES[isQuantity(datum) ? datum.basis : otherwise].mark;

/** A datum in plain text, marked ≈, ≥ or ≤ unless it is exact. */
export const formatQuantity = (datum: Datum, digits = 3): string =>
  basisSign(datum) + formatNumber(datum, digits);

/** The form of a word that goes with a number, as that is printed: "ball" after 1, and "balls" after any other. */
export const plural = (datum: Datum, one: string, many = `${one}s`): string =>
  formatNumber(datum) === "1" ? one : many;

/** A number with its noun, in plain text: "1 ball", "≥ 12 balls". */
export const count = (datum: Datum, one: string, many?: string): string =>
  `${formatQuantity(datum)} ${plural(datum, one, many)}`;

/** Text for HTML, with its superscripts and subscripts as markup. */
export const htmlText = (source: string): unknown[] =>
  splitScripts(source).map(({ text, script }) => {
    if (script === "super") return html`<sup><span class="unseen">^</span>${text}</sup>`;
    return script === "sub" ? html`<sub>${text}</sub>` : text;
  });

/** A datum for a sentence or a cell. With `basis`, a small word follows: exact, estimate, lower bound… */
export function quantity(datum: Datum, { digits = 3, basis = false } = {}): TemplateResult {
  const word = isQuantity(datum) ? BASES[datum.basis].word : undefined;
  const error = isQuantity(datum) && datum.standardError ? ` ± ${formatNumber(datum.standardError, 2)}` : "";
  return html`<span class="number" title=${word ? word + (error && `, standard error${error}`) : nothing}>${htmlText(
    formatQuantity(datum, digits),
  )}</span>${basis && word ? html` <span class="basis">${word}${htmlText(error)}</span>` : nothing}`;
}
