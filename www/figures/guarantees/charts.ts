// The folded charts: the bound's two terms, the bound against n, and the bound beside its rivals.
import type { Curve, GuaranteesAt, GuaranteesData } from "#wasm";
import {
  type Bar,
  barChart,
  type Datum,
  formatNumber,
  lineChart,
  type Series,
  toNumber,
} from "../../charts/index.ts";
import { withBand } from "../experiment.ts";

/** With the measured error against n, and why the estimator could not run, if it couldn't. */
export type Data = GuaranteesData & { errors: Curve; unavailable?: string | null };

const boundAt = ({ abstractions }: GuaranteesAt, index: number | null | undefined): Datum =>
  index == null ? null : abstractions[index].bound;

export function terms(data: Data, at: GuaranteesAt, width: number): unknown {
  const least = toNumber(boundAt(at, at.least));
  return lineChart({
    width,
    description: "The coverage term, the abstraction term and their sum, against the radius",
    x: { label: "Radius ε", scale: "log" },
    y: { label: "Bound on the error", scale: "log", min: Math.min(least / 10, toNumber(data.trivial) / 2) },
    series: [
      { label: "scarce data", tone: "behavior", dash: "dashed", points: at.coverageTerm },
      { label: "coarse abstraction", tone: "abstract", dash: "dashed", points: at.abstractionTerm },
      {
        label: "their sum",
        tone: "bound",
        points: at.abstractions.map(({ epsilon, bound }) => ({ x: epsilon, y: bound })),
      },
    ],
    rules: [{ y: data.trivial, label: "trivial" }],
    empty: "No abstraction with ε above 0 gives a finite bound.",
  });
}

export function rivals(data: Data, at: GuaranteesAt, corollary: string, width: number): unknown {
  // The measurement at the largest n that is no more than the bound's own, or else the first.
  const measured = data.errors.findLast(({ x }) => x <= at.samples) ?? data.errors[0];
  const bars: Bar[] = [
    { label: "histories, as printed", tone: "history", value: at.histories.bound },
    { label: "histories, with L₂", tone: "history", value: at.histories.l2Bound },
    { label: corollary, tone: "abstract", value: at.corollary?.bound },
    { label: "best abstraction", tone: "abstract", value: boundAt(at, at.best) },
    {
      label: "the same, with L₂",
      tone: "abstract",
      value: at.contest?.bothL2 ? at.contest.abstraction : null,
    },
    { label: "trivial", tone: "muted", value: data.trivial },
    { label: `ours, measured at n = ${formatNumber(measured?.x)}`, tone: "gap", value: measured?.y },
  ];
  return barChart({
    width,
    description: "The bounds on histories and on an abstraction, the trivial bound and the measured error",
    axis: { label: `Error, at n = ${formatNumber(at.samples)}`, scale: "log" },
    mark: "dots",
    // A dot at the end of the axis would make an infinite bound look close to the others.
    bars: bars
      .filter(({ value }) => value)
      .map((bar) => (toNumber(bar.value) === Infinity ? { ...bar, value: null, text: "∞" } : bar)),
  });
}

export function againstSamples(
  data: Data,
  at: GuaranteesAt,
  windows: boolean,
  width: number,
  onPick: (n: number) => void,
): unknown {
  // From here on a finer cover might do better, so the curve levels off too soon.
  const finest = windows ? undefined : data.bySamples.find(({ best }) => best === 0);
  const curve = (pick: (at: GuaranteesAt) => Datum) =>
    data.bySamples.map((each) => ({ x: each.samples, y: pick(each) }));
  const series: Series[] = [
    {
      label: windows ? "histories" : "histories, L₂",
      tone: "history",
      points: curve(({ histories }) => histories.l2Bound ?? histories.bound),
    },
    { label: "best abstraction", tone: "abstract", points: curve((each) => boundAt(each, each.best)) },
    {
      label: "the same, L₂",
      tone: "abstract",
      dash: "dashed",
      points: curve(({ contest }) => (contest?.bothL2 ? contest.abstraction : null)),
    },
    {
      label: "conditions aside",
      tone: "abstract",
      dash: "dotted",
      points: windows ? curve((each) => boundAt(each, each.least)) : [],
    },
    { label: "ours, measured", tone: "gap", mark: "line-dots", points: withBand(data.errors) },
  ];
  return lineChart({
    width,
    description: "The bounds and the measured error, against the number of samples",
    x: { label: `${windows ? "Episodes" : "Logged steps"} n`, scale: "log" },
    y: { label: "Error", scale: "log" },
    series: series.filter(({ points }) => points.some(({ y }) => Number.isFinite(toNumber(y)))),
    rules: [
      { y: data.trivial, label: "trivial" },
      { x: at.samples },
      { x: finest?.samples, label: "finest ε →" },
    ],
    empty: "No bound is finite, and no error has been measured.",
    onPick,
  });
}
