// The bound against ε, against its rivals, and against n.
import { svg } from "lit";
import type { Curve, GuaranteesAt, GuaranteesData } from "#wasm";
import { type Bar, barChart, type Datum, formatNumber, lineChart, toNumber } from "../../charts/index.ts";
import { withBand } from "../experiment.ts";

/** The measured error, against n. */
export type Data = GuaranteesData & { errors: Curve };

export function sweep(data: Data, at: GuaranteesAt, width: number): unknown {
  const [best, conditional] = [at.total[at.best], at.conditions.length > 0];
  return lineChart({
    width,
    title: conditional
      ? "The bound for each radius; dots meet the conditions"
      : "The bound, for each radius of the analysis",
    description: "The coverage term, the abstraction term and their sum, against the radius",
    x: { label: "Radius ε", scale: "log" },
    y: {
      label: "Bound on the error",
      scale: "log",
      min: Math.min(toNumber(best.y) / 10, toNumber(data.trivial) / 2),
    },
    series: [
      { label: "coverage", tone: "teal", dash: "dashed", points: at.coverageTerm },
      { label: "abstraction", tone: "purple", dash: "dashed", points: at.abstractionTerm },
      { label: "their sum", tone: "abstract", points: at.total },
      { tone: "abstract", mark: "dots", points: at.total.filter((_, i) => conditional && at.allowed[i]) },
    ],
    rules: [{ y: data.trivial, label: "trivial" }],
    overlay: ({ x, y }) =>
      Number.isFinite(y(best.y))
        ? svg`<g class="abstract"><circle class="dot" cx=${x(best.x)} cy=${y(best.y)} r="5.5" />
          <text class="label halo" x=${x(best.x) + 2} y=${y(best.y) - 12}>best</text></g>`
        : "",
  });
}

/** The measurement at the largest n that is no more than the bound's own, or else the first. */
const measuredAt = ({ errors }: Data, { samples }: GuaranteesAt): Curve[number] | undefined =>
  errors.findLast(({ x }) => x <= samples) ?? errors[0];

export function rivals(data: Data, at: GuaranteesAt, corollary: string, width: number): unknown {
  const measured = measuredAt(data, at);
  // A dot at the end of the axis would make an infinite bound look close to the others.
  const placed = (value: Datum) => (toNumber(value) === Infinity ? { value: null, text: "∞" } : { value });
  const bars: Bar[] = [
    { label: "on histories", tone: "history", ...placed(at.history) },
    { label: corollary, tone: "abstract", ...placed(at.corollary) },
    { label: "best sum", tone: "abstract", value: at.total[at.best].y },
    { label: "trivial", tone: "muted", value: data.trivial },
    {
      label: measured ? `measured, n = ${formatNumber(measured.x)}` : "measured",
      tone: "ink",
      value: measured?.y,
    },
  ];
  return barChart({
    width,
    title: `Side by side, at n = ${formatNumber(at.samples)}`,
    description:
      "The bound from history coverage, the best bound on an abstraction, the trivial bound and the measured error",
    axis: { label: "Error", scale: "log" },
    mark: "dots",
    bars,
  });
}

export function againstSamples(
  data: Data,
  at: GuaranteesAt,
  unit: string,
  width: number,
  onPick: (n: number) => void,
): unknown {
  // From here on a finer cover might do better, so the curve levels off too soon.
  const finest = at.conditions.length > 0 ? undefined : data.bySamples.find(({ best }) => best === 0);
  const curve = (pick: (at: GuaranteesAt) => Datum) =>
    data.bySamples.map((each) => ({ x: each.samples, y: pick(each) }));
  return lineChart({
    width,
    title: "As the data grows",
    description: "The bounds and the measured error, against the number of samples",
    x: { label: `${unit} n`, scale: "log" },
    y: { label: "Error", scale: "log" },
    series: [
      {
        label: Number.isFinite(toNumber(at.history)) ? "on histories" : undefined,
        tone: "history",
        points: curve((each) => each.history),
      },
      {
        label: "best sum",
        tone: "abstract",
        points: curve((each) => (each.allowed[each.best] ? each.total[each.best].y : null)),
      },
      ...(at.conditions.length > 0
        ? [
            {
              label: "conditions aside",
              tone: "abstract",
              dash: "dotted",
              points: curve((each) => each.least),
            } as const,
          ]
        : []),
      { label: "measured", tone: "ink", mark: "line-dots", points: withBand(data.errors) },
    ],
    rules: [
      { y: data.trivial, label: "trivial" },
      { x: at.samples },
      { x: finest?.samples, label: "finest ε →" },
    ],
    onPick,
  });
}
