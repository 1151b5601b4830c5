import { expect, test } from "vitest";
import { makeAxis } from "../../www/charts/axis.ts";
import { toCsv } from "../../www/charts/data-table.ts";
import { formatQuantity } from "../../www/charts/format.ts";
import { spread } from "../../www/charts/text.ts";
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
