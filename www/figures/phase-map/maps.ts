// The two maps: where Theorem 7 beats the bound on histories, and where a cover beats the baselines' measured errors.
import { nothing, svg } from "lit";
import type { BeliefSource, BoundsMap, ErrorsMap, Quantity } from "#wasm";
import { powerOfTen } from "../../charts/format.ts";
import { formatNumber, formatQuantity } from "../../charts/index.ts";
import { METHODS } from "../estimators/methods.ts";
import { through } from "../theory-parts.ts";
import { type GridCell, grid } from "./grid.ts";

type Open = (figure: string, settings: object) => void;

/** `index` is the rival's position in the core's lists. */
export const RIVALS = {
  best: { index: 2, option: "Best of both", name: "the better baseline" },
  wpdis: { index: 0, option: "IS", name: "importance sampling" },
  window: { index: 1, option: "Window", name: "a window of 2" },
} as const;
export type Rival = keyof typeof RIVALS;

/** The powers of ten by which one side must win for the deepest colour. */
const [BOUND_DECADES, ERROR_DECADES] = [10, 1.4];
/** The least depth of colour for a win, which sets it apart from a tie. */
const WINNING_STRENGTH = 0.25;

const decades = ({ log10 }: Quantity): number => Math.abs(log10 ?? 0);

export function boundsMap(map: BoundsMap, width: number, open: Open): unknown {
  const { discounts, betas } = map;
  const cells = map.cells.map(({ column, row, cover, histories, advantage, gains }): GridCell => {
    const [discount, beta] = [discounts[column], betas[row]];
    return {
      column,
      row,
      tone: gains ? "abstract" : "muted",
      strength: gains ? WINNING_STRENGTH + decades(advantage) / BOUND_DECADES : 0,
      text: decades(advantage) < 2 ? formatNumber(advantage, 2) : powerOfTen(Math.round(decades(advantage))),
      description: `Discount ${discount}, sharpness ${beta}: the bound is ${formatQuantity(cover)} on a cover, and ${formatQuantity(histories)} on histories`,
      onPress: () => open("guarantees", { ...map.case, theorem: "7", discount, beta }),
    };
  });
  const columnOf = (discount: number): number => (discount - discounts[0]) / (discounts[1] - discounts[0]);
  return grid({
    width,
    name: "bounds",
    title: "In theory: how many times lower is the bound?",
    subtitle: "Theorem 7 on the best cover, against histories",
    columns: { label: "Discount γ: the future counts more →", values: discounts },
    rows: { label: "Sharpness β: a bolder target →", values: betas },
    cells,
    key: [
      { label: "a cover lowers it", tone: "abstract", mark: "block", opacity: 0.6 },
      { label: "no gain", tone: "muted", mark: "block", opacity: 0.14 },
      { label: "past this, weights outgrow the discount", tone: "ink", mark: "dashed" },
    ],
    footnote: "10³: the bound on histories is 1,000 times the cover’s.",
    overlay(x, y) {
      const inside = (column: number): number => Math.max(-0.5, Math.min(discounts.length - 0.5, column));
      const points = map.boundary.flatMap((discount, row): [number, number][] =>
        discount == null ? [] : [[x(inside(columnOf(discount))), y(row)]],
      );
      return points.length > 1
        ? svg`<path class="line dashed ink" opacity="0.6" d=${through(points)} />`
        : nothing;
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
      tone: close[index] ? "muted" : (advantage.log10 ?? 0) > 0 ? "abstract" : "gap",
      strength: close[index] ? 0 : WINNING_STRENGTH + decades(advantage) / ERROR_DECADES,
      text: close[index] ? "tie" : `${formatNumber(advantage, 2)}×`,
      description: `Mixing ${mixing}, accuracy ${accuracy}: the error is ${each.join("; ")}`,
      onPress: () => open("estimators", { ...map.case, mixing, accuracy }),
    };
  });
  return grid({
    width,
    name: "errors",
    title: "Estimated: how many times lower is the error?",
    subtitle: `A cover ${beliefs === "true" ? "given the true model" : "fitted to the log"}, against ${name}`,
    columns: { label: "Mixing ρ: the state changes faster →", values: map.mixings },
    rows: { label: "Accuracy: a better sensor →", values: map.accuracies },
    cells,
    key: [
      { label: "cover wins", tone: "abstract", mark: "block", opacity: 0.6 },
      { label: "tie: too close to call", tone: "muted", mark: "block", opacity: 0.14 },
      { label: "baseline wins", tone: "gap", mark: "block", opacity: 0.45 },
    ],
    footnote: "3×: the baseline’s error is 3 times the cover’s.",
  });
}
