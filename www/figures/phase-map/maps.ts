// The two maps: where Theorem 7 beats the bound on histories, and where a cover beats the baselines' measured errors.
import { nothing, svg } from "lit";
import type { BoundsMap, ErrorsMap, Quantity } from "#wasm";
import { formatNumber, formatQuantity } from "../../charts/index.ts";
import { METHODS } from "../estimators/methods.ts";
import { through } from "../theory-parts.ts";
import { type GridCell, grid } from "./grid.ts";

type Open = (figure: string, settings: object) => void;

/** `index` is the rival's position in the core's lists. */
export const RIVALS = {
  best: { index: 2, option: "Better one", name: "the better of two baselines" },
  wpdis: { index: 0, option: "IS", name: "importance sampling" },
  window: { index: 1, option: "Window", name: "a window of 2" },
} as const;
export type Rival = keyof typeof RIVALS;

/** The powers of ten by which one side must win for the deepest colour. */
const [BOUND_DECADES, ERROR_DECADES] = [4, 1.2];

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
    title: "In theory: whose bound is lower?",
    subtitle: "Theorem 7, against L₂ coverage on histories",
    columns: { label: "Discount γ: the future counts more →", values: discounts },
    rows: { label: "Sharpness β: a bolder target →", values: betas },
    cells,
    key: [
      { label: "cover wins", tone: "abstract", mark: "block", opacity: 0.6 },
      { label: "histories win", tone: "history", mark: "block", opacity: 0.35 },
      { label: "weights outgrow the discount", tone: "ink", mark: "dashed" },
    ],
    footnote: "Dashed: γλ = 1.  • Below the trivial bound.",
    overlay(x, y) {
      const inside = (column: number): number => Math.max(-0.5, Math.min(discounts.length - 0.5, column));
      const points = map.boundary.flatMap((discount, row): [number, number][] =>
        discount == null ? [] : [[x(inside(columnOf(discount))), y(row)]],
      );
      return points.length > 1 ? svg`<path class="line dashed ink" d=${through(points)} />` : nothing;
    },
  });
}

export function errorsMap(map: ErrorsMap, rival: Rival, width: number, open: Open): unknown {
  const { index, name } = RIVALS[rival];
  const cells = map.cells.map(({ column, row, errors, advantages, close }): GridCell => {
    const [mixing, accuracy, advantage] = [map.mixings[column], map.accuracies[row], advantages[index]];
    const each = map.case.methods.map(
      (method, i) => `${formatQuantity(errors[i], 2)} for ${METHODS[method].label}`,
    );
    return {
      column,
      row,
      tone: (advantage.log10 ?? 0) > 0 ? "abstract" : "muted",
      strength: decades(advantage) / ERROR_DECADES,
      text: close[index] ? `(${formatNumber(advantage, 2)})` : `${formatNumber(advantage, 2)}×`,
      description: `Mixing ${mixing}, accuracy ${accuracy}: the error is ${each.join("; ")}`,
      onPress: () => open("estimators", { ...map.case, mixing, accuracy }),
    };
  });
  return grid({
    width,
    name: "errors",
    title: "In practice: whose error is lower?",
    subtitle: `Ten balls, against ${name}`,
    columns: { label: "Mixing ρ: the past fades faster →", values: map.mixings },
    rows: { label: "Accuracy: a better sensor →", values: map.accuracies },
    cells,
    key: [
      { label: "cover lower", tone: "abstract", mark: "block", opacity: 0.6 },
      { label: "baseline lower", tone: "muted", mark: "block", opacity: 0.35 },
    ],
    footnote: "Baseline’s error ÷ cover’s; (within noise).",
  });
}
