// Numbers as people type them.

/** Reads 0.25, 0,25, 25% and 1/4. NaN for anything else. */
export function parseNumber(text: string): number {
  const [, number, percent, divisor = "1"] =
    text.replace(",", ".").match(/^\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*(?:(%)|\/\s*(\d+))?\s*$/i) ?? [];
  return Number(number) / Number(divisor) / (percent ? 100 : 1);
}

/** A whole number, or nothing for a blank field. `what` is like "The horizon". */
export function parseCount(text: string, what: string): number | undefined {
  if (!text.trim()) return undefined;
  if (!/^\s*0*[1-9]\d{0,8}\s*$/.test(text))
    throw new Error(`${what} is “${text}”. Type a whole number from 1, or leave it blank.`);
  return Number(text);
}
