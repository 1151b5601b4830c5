// The bounds against the amount of data, and against the size of the abstraction.
import { nothing, svg } from "lit";
import type { Curve, GuaranteesAt, GuaranteesData } from "#wasm";
import {
  type Axes,
  type Datum,
  formatNumber,
  formatQuantity,
  lineChart,
  type Series,
  svgText,
  toNumber,
} from "../../charts/index.ts";
import { withBand } from "../experiment.ts";

/** With the measured error against n, and why the estimator could not run, if it couldn't. */
export type Data = GuaranteesData & { errors: Curve; unavailable?: string | null };

const boundAt = ({ abstractions }: GuaranteesAt, index: number | null | undefined): Datum =>
  index == null ? null : abstractions[index].bound;

type Chart = {
  data: Data;
  at: GuaranteesAt;
  windows: boolean;
  /** A rough result has only coarse covers, so its curve stops where they run out. */
  rough: boolean;
  errors: Curve;
  width: number;
  onPick(samples: number): void;
};

/** Shades where a bound is useful, and marks where the cover's gets there. */
function informative({ data, windows, rough, width }: Chart, { x, y }: Axes): unknown {
  const [[left, right], [bottom], top] = [x.range, y.range, y(data.trivial)];
  const [from, later] = data.informativeFrom;
  const last = data.bySamples[data.bySamples.length - 1];
  const end = y(last.histories.bound);
  const crosses = !windows && !rough && x(from) >= left && x(from) <= right;
  return svg`<g pointer-events="none">
    <rect class="target" fill="currentColor" fill-opacity="0.09" x=${left} y=${top} width=${right - left} height=${Math.max(0, bottom - top)} />
    <text class="note halo target" x=${left + 6} y=${Math.min(top + 17, bottom - 4)}>${
      width < 620 ? "useful" : `Useful: below ${formatNumber(data.trivial)}, the range of values`
    }</text>
    ${
      crosses
        ? svg`<g class="abstract"><circle class="dot" cx=${x(from)} cy=${top} r="6" />
          <text class="label halo" x=${Math.min(x(from), right - 135)} y=${width < 620 ? Math.min(top + 30, bottom - 3) : top - 13}>${svgText(`useful from n ${formatQuantity(from, 1)}`)}</text></g>`
        : nothing
    }
    ${
      crosses && later && end < top - 60
        ? svg`<text class="label halo history" x=${right} y=${end + 20} text-anchor="end">${svgText(`useful from n ${formatQuantity(later, 1)} →`)}</text>`
        : nothing
    }
    ${
      crosses && last.best === 0 && width >= 620
        ? svg`<text class="note halo abstract" x=${right} y=${Math.min(bottom - 4, y(boundAt(last, 0)) + 19)} text-anchor="end">flat only since we try no finer radius</text>`
        : nothing
    }</g>`;
}

export function againstSamples(chart: Chart): unknown {
  const { data, at, windows, rough, errors, width, onPick } = chart;
  const curve = (pick: (at: GuaranteesAt) => Datum) =>
    data.bySamples.map((each) => ({ x: each.samples, y: pick(each) }));
  const series: Series[] = [
    { label: "on histories", tone: "history", points: curve(({ histories }) => histories.bound) },
    {
      label: windows ? "on a window" : "on a cover",
      tone: "abstract",
      points: curve((each) => (rough && !windows && each.best === 0 ? null : boundAt(each, each.best))),
    },
    {
      label: "conditions aside",
      tone: "muted",
      dash: "dotted",
      points: windows ? curve((each) => boundAt(each, each.least)) : [],
    },
    { label: "measured", tone: "gap", mark: "line-dots", points: withBand(errors) },
  ];
  return lineChart({
    width,
    height: width < 620 ? 300 : 370,
    description:
      "The bound on the error against the number of samples, on histories and on the best abstraction",
    x: {
      label: `${windows ? "Episodes" : "Logged steps"} n`,
      scale: "log",
      include: data.bySamples.map(({ samples }) => samples),
    },
    y: {
      label: "The bound on the error, approximately",
      scale: "log",
      include: [toNumber(data.trivial) / 10],
    },
    series: series
      .filter(({ points }) => points.some(({ y }) => Number.isFinite(toNumber(y))))
      .map((each) => ({ ...each, unmarked: true })),
    rules: [
      { y: data.trivial, tone: "target" },
      { x: at.samples, label: `n = ${formatNumber(at.samples)}` },
    ],
    empty: "No bound is finite.",
    overlay: (axes) => informative(chart, axes),
    onPick,
  });
}

export const againstSize = (data: Data, at: GuaranteesAt, windows: boolean, width: number): unknown =>
  lineChart({
    width,
    description: "The bound on the error against the size of the abstraction",
    x: windows ? { label: "Window T", whole: true } : { label: "Radius ε", scale: "log" },
    y: { label: `The bound, approximately, at n = ${formatNumber(at.samples)}`, scale: "log" },
    series: [
      {
        label: windows ? "conditions aside" : "on a cover",
        tone: "abstract",
        unmarked: true,
        points: at.abstractions.map(({ epsilon, size, bound }) => ({
          x: windows ? size : epsilon,
          y: bound,
        })),
      },
    ],
    rules: [{ y: data.trivial, label: "range of possible values" }],
    empty: "No abstraction gives a finite bound.",
  });
