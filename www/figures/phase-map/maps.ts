// The two maps: where Theorem 7 beats the bound on histories, and where a cover beats the baselines' measured errors.
import { nothing, svg } from "lit";
import type { BeliefSource, BoundsMap, ErrorsMap, Quantity } from "#wasm";
import { formatNumber, formatQuantity } from "../../charts/index.ts";
import { METHODS } from "../estimators/methods.ts";
import { through } from "../theory-parts.ts";
import { type GridCell, grid } from "./grid.ts";

type Open = (figure: string, settings: object) => void;

/** `index` is the rival's position in the core's lists. */
export const RIVALS = {
  best: { index: 2, option: "Better one", name: "the better baseline" },
  wpdis: { index: 0, option: "IS", name: "importance sampling" },
  window: { index: 1, option: "Window", name: "a window of 2" },
} as const;
export type Rival = keyof typeof RIVALS;

/** The powers of ten by which one side must win for the deepest colour. */
const [BOUND_DECADES, ERROR_DECADES] = [4, 1.4];
/** The least depth of colour for a win, which sets it apart from a tie. */
const WINNING_STRENGTH = 0.25;

const decades = ({ log10 }: Quantity): number => Math.abs(log10 ?? 0);

export function boundsMap(map: BoundsMap, width: number, open: Open): unknown {
  const { discounts, betas } = map;
  const cells = map.cells.map(
    ({ column, row, cover, histories, advantage, coverWins, beatsTrivial }): GridCell => {
      const [discount, beta] = [discounts[column], betas[row]];
      return {
        column,
        row,
        tone: coverWins ? "abstract" : "history",
        strength: decades(advantage) / BOUND_DECADES,
        text: beatsTrivial ? "•" : undefined,
        description: `Discount ${discount}, sharpness ${beta}: the bound is ${formatQuantity(cover)} on a cover, and ${formatQuantity(histories)} on histories`,
        onPress: () => open("guarantees", { ...map.case, theorem: "7", discount, beta }),
      };
    },
  );
  const columnOf = (discount: number): number => (discount - discounts[0]) / (discounts[1] - discounts[0]);
  return grid({
    width,
    name: "bounds",
    title: "In theory: whose error bound is lower?",
    subtitle: "A cover’s (Theorem 7), or that on whole histories",
    columns: { label: "Discount γ: the future counts more →", values: discounts },
    rows: { label: "Sharpness β: a bolder target →", values: betas },
    cells,
    key: [{ label: "past this, weights outgrow the discount (γλ > 1)", tone: "ink", mark: "dashed" }],
    footnote: "Only at a • does the cover’s bound beat the trivial one.",
    overlay(x, y) {
      const inside = (column: number): number => Math.max(-0.5, Math.min(discounts.length - 0.5, column));
      const points = map.boundary.flatMap((discount, row): [number, number][] =>
        discount == null ? [] : [[x(inside(columnOf(discount))), y(row)]],
      );
      // Each side is named in its own corner, if it has won there.
      const name = (text: string, column: number, row: number, coverWins: boolean): unknown =>
        map.cells.some((cell) => cell.column === column && cell.row === row && cell.coverWins === coverWins)
          ? svg`<text class="label halo ink" font-size="14" x=${x(column + (coverWins ? 0.2 : -0.2))} y=${y(row) + 5}
              text-anchor=${coverWins ? "end" : "start"}>${text}</text>`
          : nothing;
      return svg`${points.length > 1 ? svg`<path class="line dashed ink" d=${through(points)} />` : nothing}
        ${name("cover wins", discounts.length - 1, betas.length - 2, true)}${name("histories win", 0, 1, false)}`;
    },
  });
}

export function errorsMap(
  map: ErrorsMap,
  rival: Rival,
  beliefs: BeliefSource,
  width: number,
  open: Open,
): unknown {
  const { index, name } = RIVALS[rival];
  const cells = map.cells.map(({ column, row, errors, advantages, close }): GridCell => {
    const [mixing, accuracy, advantage] = [map.mixings[column], map.accuracies[row], advantages[index]];
    const each = map.case.methods.map(
      (method, i) => `${formatQuantity(errors[i], 2)} for ${METHODS[method].label}`,
    );
    return {
      column,
      row,
      tone: !close[index] && (advantage.log10 ?? 0) > 0 ? "abstract" : "muted",
      strength: close[index] ? 0 : WINNING_STRENGTH + decades(advantage) / ERROR_DECADES,
      text: close[index] ? `(${formatNumber(advantage, 2)})` : `${formatNumber(advantage, 2)}×`,
      description: `Mixing ${mixing}, accuracy ${accuracy}: the error is ${each.join("; ")}`,
      onPress: () => open("estimators", { ...map.case, mixing, accuracy }),
    };
  });
  return grid({
    width,
    name: "errors",
    title: "In practice: whose measured error is lower?",
    subtitle: `A cover ${beliefs === "true" ? "given the true model" : "fitted to the log"}, or ${name}`,
    columns: { label: "Mixing ρ: the state changes faster →", values: map.mixings },
    rows: { label: "Accuracy: a better sensor →", values: map.accuracies },
    cells,
    key: [
      { label: "cover wins", tone: "abstract", mark: "block", opacity: 0.6 },
      { label: "(within noise)", tone: "muted", mark: "block", opacity: 0.14 },
      { label: "baseline wins", tone: "muted", mark: "block", opacity: 0.45 },
    ],
    footnote: "3×: the baseline’s error is 3 times the cover’s.",
  });
}
