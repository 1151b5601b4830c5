// A table as a LaTeX tabular, which needs no package.
import type { Cell } from "./data-table.ts";
import { basisWord, formatNumber, formatQuantity, isQuantity } from "./format.ts";

/** Text is escaped, a number is set with its ≈, ≥ or ≤, and `tex` is written as it is. A list's parts are joined. */
export type LatexCell = Cell | { tex: string } | LatexCell[];

export type LatexTable = {
  columns: LatexCell[];
  /** A row of one cell is a heading across the table. */
  rows: LatexCell[][];
  /** The tabular's column specification: "l" for each column unless given. */
  align?: string;
};

const TEXT_COMMANDS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // After a row's \\, a bracket or a star would be read as part of that command.
  "[": "{[}",
  "]": "{]}",
  "*": "{*}",
  "’": "'",
  "‘": "`",
  "“": "``",
  "”": "''",
  "–": "--",
  "—": "---",
  "…": "\\ldots{}",
};

/** Characters that pdfLaTeX refuses in text. */
const MATH_COMMANDS: Record<string, string> = {
  ...{ "≈": "\\approx", "≥": "\\geq", "≤": "\\leq", "∞": "\\infty", "×": "\\times", "−": "-", "→": "\\to" },
  ...Object.fromEntries(
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega"
      .split(" ")
      .map((entry) => [entry[0], `\\${entry.slice(1)}`]),
  ),
};

const plainDigits = (scripts: string): string => scripts.normalize("NFKC").replace("−", "-");
const SUPERSCRIPTS = /[⁻⁰¹²³⁴-⁹]+/g;

const escapeLatex = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/./gu, (character) => {
      if ("&%$#_{}".includes(character)) return `\\${character}`;
      const math = MATH_COMMANDS[character];
      return math ? `\\ensuremath{${math}}` : (TEXT_COMMANDS[character] ?? character);
    })
    .replace(SUPERSCRIPTS, (digits) => `\\ensuremath{^{${plainDigits(digits)}}}`)
    .replace(/[₀-₉]+/g, (digits) => `\\ensuremath{_{${plainDigits(digits)}}}`);

const asMath = (number: string): string =>
  number
    .replaceAll(",", "{,}")
    .replaceAll("\u202f", " ")
    .replace(/[≈≥≤∞×−]/g, (sign) => MATH_COMMANDS[sign])
    .replace(SUPERSCRIPTS, (digits) => `^{${plainDigits(digits)}}`);

function cell(content: LatexCell): string {
  if (Array.isArray(content)) return content.map(cell).join("");
  if (typeof content === "string" || typeof content === "boolean") return escapeLatex(String(content));
  if (typeof content === "object" && content !== null && "tex" in content) return content.tex;
  if (formatNumber(content) === formatNumber(null)) return "--";
  const error =
    isQuantity(content) && content.standardError ? ` \\pm ${formatNumber(content.standardError, 2)}` : "";
  return `$${asMath(formatQuantity(content, 4) + error)}$`;
}

/** `notes` go above it, as comments. */
export function toLatex(
  { columns, rows, align = "l".repeat(columns.length) }: LatexTable,
  notes: string[],
): string {
  const line = (cells: LatexCell[]): string =>
    cells.length === 1 && columns.length > 1
      ? `  \\multicolumn{${columns.length}}{l}{${cell(cells[0])}} \\\\`
      : `  ${cells.map(cell).join(" & ")} \\\\`;
  const key = `A plain number is exact. Marks: \\approx ${basisWord("estimate")}, \\geq ${basisWord("atLeast")}, \\leq ${basisWord("atMost")}.`;
  return [
    // A line break in a name would end the comment, and so would TeX's own way to write one, ^^M.
    ...[...notes, key].map((note) => `% ${note.replace(/[\s\p{Cc}]+/gu, " ").replace(/\^(?=\^)/g, "^ ")}`),
    `\\begin{tabular}{${align}}`,
    "  \\hline",
    line(columns),
    "  \\hline",
    ...rows.map(line),
    "  \\hline",
    "\\end{tabular}",
    "",
  ].join("\n");
}

export const latexFile = (table: LatexTable, notes: string[]): Blob =>
  new Blob([toLatex(table, notes)], { type: "application/x-tex" });
