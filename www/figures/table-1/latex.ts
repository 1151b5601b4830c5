// Table 1 as a LaTeX tabular, with the paper's rows in the paper's order.
import type { Table1Row } from "#wasm";
import type { LatexCell, LatexTable } from "../../charts/index.ts";
import { type Table1View, trendInWords } from "./rows.ts";

const math = (source: string): LatexCell => ({ tex: `$${source}$` });

export function latexTable({ data, settings }: Table1View): LatexTable {
  const both = ({ history, binned }: Table1Row): LatexCell[] => [history.last, binned.last];
  const trends = ({ history, binned }: Table1Row): LatexCell[] => [
    ["As ", math("H"), " grows, it"],
    trendInWords(history),
    trendInWords(binned),
  ];
  const dagger = math("^\\dagger");
  return {
    align: "lp{0.3\\linewidth}p{0.3\\linewidth}",
    columns: [math(`H = ${settings.horizon}`), "On histories", "On a cover or windows"],
    rows: [
      [["Bellman error minimisation, on a cover of radius ", math(`\\varepsilon = ${settings.epsilon}`)]],
      ["Coverage", ...both(data.bellman)],
      [
        "Worst-case scale",
        data.worstCase[0],
        [data.balls.packing, "; a greedy cover has ", data.balls.greedy],
      ],
      trends(data.bellman),
      [["Future-dependent value functions, on windows of ", math(`T = ${settings.windowLength}`)]],
      ["Coverage", ...data.fdvf.map(({ ratio, step }) => [ratio, ` at step ${step}`])],
      [[math("L_2"), " coverage", dagger], ...both(data.l2)],
      [[math("L_\\infty"), " coverage", dagger], ...both(data.linf)],
      [[math("L_\\infty"), " worst case", dagger], ...data.worstCase],
      trends(data.linf),
      [[dagger, `Stated for one-hot beliefs; this model’s ${data.oneHot ? "are" : "are not"}.`]],
      ...(data.baseline
        ? [
            [
              [
                "The earlier analysis needs only ",
                math(`T = ${data.baseline.window}`),
                " here, where ",
                math("L_\\infty"),
                " is ",
                data.baseline.linf,
                ".",
              ],
            ],
          ]
        : []),
    ],
  };
}
