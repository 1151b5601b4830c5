// Numbers as people type them.

/** Reads 0.25, 0,25, 25% and 1/4. NaN for anything else. */
export function parseNumber(text: string): number {
  const [, number, percent, divisor = "1"] =
    text
      .replace(",", ".")
      .replace("−", "-")
      .match(/^\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*(?:(%)|\/\s*(\d+))?\s*$/i) ?? [];
  return Number(number) / Number(divisor) / (percent ? 100 : 1);
}

/** A number of any size. Throws a clause for the user, also for 1,250, which is read two ways. */
export function parseMeasurement(text: string): number {
  const number = parseNumber(text);
  if (!Number.isFinite(number)) throw new Error(`“${text}” is not a number.`);
  if (/^\s*[-−+]?[1-9]\d{0,2},\d{3}\s*$/.test(text))
    throw new Error(
      `“${text}” could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Type one of those.`,
    );
  return number;
}

/** The edges of bins, such as "18.5, 25, 30" or "18,5; 25". Throws a sentence for the user. */
export function parseEdges(text: string): number[] {
  const hasSemicolons = text.includes(";");
  if (!hasSemicolons && text.split(/\s+/).some((word) => /^[^,]*\d,\d+,?$/.test(word) && !word.includes(".")))
    throw new Error("A comma between digits could be a decimal mark. Put semicolons between the edges.");
  const words = text.split(hasSemicolons ? ";" : /[\s,]/).filter((word) => word.trim());
  const edges = words.map(parseMeasurement);
  if (edges.some((edge, i) => edge <= edges[i - 1]))
    throw new Error("Each edge must be above the one before.");
  return edges;
}

/** A whole number, or nothing for a blank field. `what` is like "The horizon". */
export function parseCount(text: string, what: string): number | undefined {
  if (!text.trim()) return undefined;
  if (!/^\s*0*[1-9]\d{0,8}\s*$/.test(text))
    throw new Error(`${what} is “${text}”. Type a whole number from 1, or leave it blank.`);
  return Number(text);
}

/** A known split, as it is typed: "control: 0.9; test: 0.1". */
export const splitText = (split: Record<string, number>): string =>
  Object.entries(split)
    .map(([action, share]) => `${action}: ${share}`)
    .join("; ");

/** Nothing unless every part is an action with a share, and the shares sum to 1. Commas may part them too. */
export function parseSplit(text: string): Record<string, number> | undefined {
  const parts = text.split(text.includes(";") ? ";" : /,(?=[^,]*[:=])/).filter((part) => part.trim());
  const shares = parts.map((part): [string, number] => {
    const [, action = "", share = ""] = part.match(/^(.+)[:=](.+)$/s) ?? [];
    return [action.trim(), parseNumber(share)];
  });
  const sum = shares.reduce((total, [, share]) => total + share, 0);
  return shares.every(([, share]) => share > 0) && Math.abs(sum - 1) < 0.02
    ? Object.fromEntries(shares)
    : undefined;
}
