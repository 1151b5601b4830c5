import { expect, test } from "vitest";
import { floorFor, makeAxis, ticksThatFit } from "../../www/charts/axis.ts";
import { barChart } from "../../www/charts/bar-chart.ts";
import { toCsv } from "../../www/charts/data-table.ts";
import { count, formatPercent, formatQuantity } from "../../www/charts/format.ts";
import { toLatex } from "../../www/charts/latex.ts";
import { lineChart } from "../../www/charts/line-chart.ts";
import { spread, textWidth } from "../../www/charts/text.ts";
import { stopsOf } from "../../www/controls/stops.ts";

const huge = { value: null, sign: 1, log10: 400.5, basis: "atLeast" };
const infinite = { value: null, sign: 1, log10: null, basis: "infinite" };
const zero = { value: 0, sign: 0, log10: null, basis: "exact" };

test.each([
  [7555.8, "7,556"],
  [-0.012345, "−0.0123"],
  [9.9996e8, "10⁹"],
  [2e-7, "2×10⁻⁷"],
  [huge, "≥3.16×10⁴⁰⁰"],
  [{ value: null, sign: -1, log10: 400, basis: "exact" }, "−10⁴⁰⁰"],
  [{ value: null, sign: 1, log10: -400, basis: "estimate" }, "≈10⁻⁴⁰⁰"],
  [infinite, "∞"],
  [zero, "0"],
  [null, "–"],
])("%j is printed as %s", (datum, text) => {
  expect(formatQuantity(datum).replaceAll("\u202f", "")).toBe(text);
});

test("a log axis places values that no double holds", () => {
  const axis = makeAxis({ scale: "log" }, [1, { log10: 400 }, infinite, zero, null], [0, 400], 100);
  expect([axis(1), axis({ log10: 100 }), axis(infinite)]).toEqual([0, 100, Infinity]);
  expect(axis.ticks.map(({ text }) => text)).toEqual(["1", "10¹⁰⁰", "10²⁰⁰", "10³⁰⁰", "10⁴⁰⁰"]);
});

test.each([
  ["linear", [3, 3]],
  ["linear", [0]],
  ["linear", []],
  ["log", [1, 1]],
  ["log", [1.1, 1.3]],
  ["log", [6, 40]],
])("a %s axis of %j has at least two ticks, all on it", (scale, data) => {
  const { ticks } = makeAxis({ scale }, data, [0, 300], 60);
  expect(ticks.length).toBeGreaterThan(1);
  expect(ticks.filter(({ at }) => !(at > -1e-6 && at < 300.001))).toEqual([]);
});

test("labels are moved apart, in order, and inside their bounds", () => {
  expect(spread([99, 10, 100], 15, 0, 100)).toEqual([85, 10, 100]);
});

test("CSV keeps formulas as text, numbers as numbers, and each quantity's basis", () => {
  const rows = [
    ["=1+1", huge],
    [' @x,"y"', -2],
    ["-", infinite],
  ];
  expect(toCsv({ columns: ["+name", "value"], rows }).split("\r\n")).toEqual([
    "'+name,value,value (basis)",
    "'=1+1,3.162277660e400,atLeast",
    `"' @x,""y""",-2,`,
    "'-,inf,infinite",
    "",
  ]);
});

test("a slider stops at round numbers, at both ends and at its opening value", () => {
  const log = stopsOf({ min: 1, max: 35, value: 13, whole: true, scale: "log" });
  expect(log).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 15, 20, 25, 30, 35]);
  expect(stopsOf({ min: 0.1, max: 0.4, value: 0.1, step: 0.1 })).toEqual([0.1, 0.2, 0.3, 0.4]);
});

const bound = (value, basis) => ({ value, sign: Math.sign(value), log10: Math.log10(value), basis });

/** A template's markup, without a browser. Directives and listeners are left out. */
function markup(part) {
  if (Array.isArray(part)) return part.map(markup).join("");
  if (part?.strings) return part.strings.reduce((text, next, i) => text + markup(part.values[i - 1]) + next);
  return ["string", "number"].includes(typeof part) ? String(part) : "";
}

const chartOf = (ys, y = { scale: "log" }, more = {}) =>
  markup(
    lineChart({
      width: 600,
      description: "A test",
      x: {},
      y,
      series: [{ label: "curve", tone: "ink", points: ys.map((value, x) => ({ x, y: value })) }],
      ...more,
    }),
  );

/** The number of stretches of line of each class. */
const stretches = (chart) =>
  Object.fromEntries(
    [...chart.matchAll(/class="line (\w*) *" d=(\S+)/g)].map(([, kind, path]) => [
      kind || "exact",
      path.split("L").length - 1,
    ]),
  );

test("a stretch of line is drawn as the less certain of its ends, and the key says so", () => {
  const mixed = chartOf([
    1,
    2,
    bound(3, "exact"),
    bound(4, "estimate"),
    bound(5, "atLeast"),
    bound(5, "atLeast"),
  ]);
  expect(stretches(mixed)).toEqual({ exact: 2, estimated: 1, bounded: 2 });
  expect(mixed).toMatch(/>estimate<.*>lower bound</s);
  expect(mixed).not.toContain("upper bound");
  expect(chartOf([1, 2, 3])).not.toMatch(/hollow|basis-key/);
});

test("a bar that is a bound keeps its sign under the axis's own format", () => {
  const bars = [{ label: "gap", tone: "ink", value: bound(0.5, "atMost") }];
  const chart = markup(barChart({ width: 400, description: "", axis: { format: formatPercent }, bars }));
  expect(chart).toMatch(/bar inexact.*≤\u202f50%.*upper bound/s);
});

test("zeros stay on a log axis, on a floor of their own", () => {
  const chart = chartOf([0.1, 0.01, zero, 0]);
  expect(stretches(chart)).toEqual({ exact: 3 });
  expect(chart).toContain('text-anchor="end">0</text>');
});

test.each([
  ["a rounding error", [0.3, 0.02, 3e-14, 1e-16], -13],
  ["a steady decay", [1, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15], undefined],
  ["values that are all tiny", [1e-20, 1e-30], undefined],
  ["a leap between large values", [1, 1e40], undefined],
])("the floor for %s", (_, data, floor) => {
  expect(floorFor({ scale: "log" }, data)).toBe(floor);
  const axis = makeAxis({ scale: "log", floor }, data, [0, 300], 60);
  if (floor) expect(axis(data[0]) - axis(data[1])).toBeGreaterThan(250);
});

test("a chart with nothing to draw says why, and invents no ticks", () => {
  expect(chartOf([null, null], {}, { empty: "No window fits." })).toContain("No window fits.</text>");
  expect(chartOf([], {})).not.toContain('class="tick"');
  expect(chartOf([-1, -2])).toContain("2 negative values can’t be drawn");
  expect(chartOf([infinite, infinite])).toContain("∞</text>");
});

test("ticks that would run together are thinned", () => {
  const ticks = [0, 30, 60, 90].map((at) => ({ at, text: "100,000" }));
  expect(ticksThatFit({ ticks }, textWidth).map(({ at }) => at)).toEqual([0, 60]);
});

test("a noun agrees with its number as that is printed", () => {
  const counts = [0, 1, 1.0001, 1.5, bound(1, "atLeast"), 1200].map((n) =>
    count(n, "ball").replace("\u202f", ""),
  );
  expect(counts).toEqual(["0 balls", "1 ball", "1 ball", "1.5 balls", "≥1 ball", "1,200 balls"]);
});

test("LaTeX keeps a user's text as text, and each number's basis", () => {
  const rows = [
    ["[a_1] & 50% \\input{x} $ε$ ~^#", huge],
    [["a ", { tex: "$H$" }], bound(12345.6, "estimate")],
    ["A heading"],
    [null, infinite],
  ];
  const lines = toLatex({ columns: ["Row", "Value"], rows }, ["Model: a\n\\bad^^M.pomdp"]).split("\n");
  expect(lines[0]).toBe("% Model: a \\bad^ ^M.pomdp");
  expect(lines.slice(2).map((line) => line.trim())).toEqual([
    String.raw`\begin{tabular}{ll}`,
    String.raw`\hline`,
    String.raw`Row & Value \\`,
    String.raw`\hline`,
    String.raw`{[}a\_1{]} \& 50\% \textbackslash{}input\{x\} \$\ensuremath{\varepsilon}\$ \textasciitilde{}\textasciicircum{}\# & $\geq 3.16 \times 10^{400}$ \\`,
    String.raw`a $H$ & $\approx 12{,}346$ \\`,
    String.raw`\multicolumn{2}{l}{A heading} \\`,
    String.raw`-- & $\infty$ \\`,
    String.raw`\hline`,
    String.raw`\end{tabular}`,
    "",
  ]);
});
