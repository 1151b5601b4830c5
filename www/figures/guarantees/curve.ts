// The bound against the abstraction, with the bounds on histories at its left edge.
import { html, nothing, svg } from "lit";
import type { Guarantee, GuaranteesAt, Quantity } from "#wasm";
import {
  type Axis,
  formatNumber,
  formatQuantity,
  makeAxis,
  spread,
  svgText,
  toNumber,
} from "../../charts/index.ts";
import { bottomAxis, gridLines, type KeyEntry, key, through } from "../theory-parts.ts";

const LEFT = 44;
const RADII = [0.0001, 0.001, 0.01, 0.1, 1];
/** A bound on histories that is more than this many times above the curve is drawn as an arrow, so that the curve stays legible. */
const TALLEST = 30;

type Norm = { name: string; bound: (each: Guarantee) => Quantity | null | undefined };

const PRINTED: Norm = { name: "L∞", bound: (each) => each.bound };
const L2: Norm = { name: "L₂", bound: (each) => each.l2Bound };

/** The last norm is the one that the verdict compares. Any other is drawn dashed and hollow. */
const isSecondary = (norm: Norm, norms: Norm[]): boolean => norm !== norms.at(-1);

type HistoryMark = { text: string; at: number; labelAt: number; hollow: boolean; beyond: boolean };

function historyMarks(histories: Guarantee, norms: Norm[], y: Axis): HistoryMark[] {
  const [bottom, top] = y.range;
  const wanted = norms.map(({ bound }) => y.clamped(bound(histories)) + 19);
  const labels = spread(wanted, 36, top + 19, bottom - 4);
  return norms.map((norm, i) => {
    const value = norm.bound(histories);
    // Two arrows at the top are set one under the other.
    const beyond = y(value) < top;
    const text = `${norms.length > 1 ? `${norm.name}: ` : ""}${formatQuantity(value, 2)}`;
    return {
      text,
      at: beyond ? labels[i] - 19 : y(value),
      labelAt: labels[i],
      hollow: isSecondary(norm, norms),
      beyond,
    };
  });
}

const onHistories = (marks: HistoryMark[], centre: number): unknown =>
  marks.map(
    ({ text, at, labelAt, hollow, beyond }) => svg`<g class="history" text-anchor="middle">
      <path stroke="currentColor" stroke-width="2" fill="currentColor" fill-opacity=${hollow ? 0.15 : 1}
        d=${beyond ? `M${centre},${at + 6}v-13m-5,5l5,-5m0,0l5,5` : `M${centre - 5},${at}a5,5 0 1 0 10,0a5,5 0 1 0 -10,0`} />
      <text class="label halo" x=${centre} y=${labelAt}>${svgText(text)}</text></g>`,
  );

export function curve(at: GuaranteesAt, trivial: Quantity, windows: boolean, width: number): unknown {
  const { abstractions, histories, contest } = at;
  const norms = [PRINTED, L2].filter(({ bound }) => abstractions.some(bound));
  const historyNorms = [PRINTED, L2].filter(({ bound }) => bound(histories));
  const entries = norms.toReversed().map(
    (norm): KeyEntry => ({
      label: windows
        ? "the bound; dots meet its conditions"
        : norm === L2
          ? "by the mean squared weight (L₂), fair to histories"
          : "by the largest weight (L∞), as in the paper",
      tone: "abstract",
      mark: isSecondary(norm, norms) ? "dashed" : undefined,
    }),
  );
  const legend = key(entries, 0, width, 33);
  const [top, gutter] = [52 + legend.height, width < 480 ? 104 : 128];
  const bottom = top + (width < 480 ? 270 : 330);
  const [start, right] = [LEFT + gutter + 16, width - 14];

  const heights = norms.flatMap(({ bound }) => abstractions.map((each) => toNumber(bound(each))));
  const highest = Math.max(toNumber(trivial), ...heights.filter(Number.isFinite));
  const reachable = historyNorms
    .map(({ bound }) => toNumber(bound(histories)))
    .filter((size) => size < TALLEST * highest);
  const y = makeAxis(
    { scale: "log" },
    [...heights, ...reachable, trivial, 2.5 * Math.max(highest, ...reachable)],
    [bottom, top],
    44,
    0.14,
  );
  // Longer windows lie to the left, nearer to whole histories.
  const position = ({ epsilon, size }: Guarantee): number => (windows ? -(size ?? 0) : epsilon);
  const radii = abstractions.length > 4 ? RADII : abstractions.map(position);
  const x = makeAxis(
    windows
      ? { whole: true, format: (length) => String(-length) }
      : { scale: "log", ticks: radii, format: (radius) => formatNumber(radius, 2) },
    abstractions.map(position),
    [start, right],
    windows ? 30 : 70,
  );
  const marks = historyMarks(histories, historyNorms, y);
  const pixel = (each: Guarantee, { bound }: Norm): [number, number] => [x(position(each)), y(bound(each))];
  const least = (index: number | null | undefined, norm: Norm): unknown => {
    if (index == null) return nothing;
    const [across, up] = pixel(abstractions[index], norm);
    return svg`<circle class=${isSecondary(norm, norms) ? "hollow" : "dot"} cx=${across} cy=${up} r="5.5" />
      <text class="label halo" x=${Math.min(right - 34, Math.max(start + 22, across))} y=${up + (isSecondary(norm, norms) ? -12 : 20)}
        text-anchor="middle">${svgText(`best ${formatQuantity(norm.bound(abstractions[index]), 2)}`)}</text>`;
  };
  // Radii between 0 and the finest are not computed, so a faint line only joins the two ends.
  const towardsHistories = (norm: Norm): string =>
    windows
      ? ""
      : through([pixel(abstractions[0], norm), [LEFT + gutter - 4, marks[historyNorms.indexOf(norm)]?.at]]);
  const nothingToDraw =
    abstractions.length === 0 ? "No cover gives a bound" : at.least == null ? "The bound is infinite" : "";

  return html`<div class="chart"><svg width=${width} height=${bottom + 42} viewBox="0 0 ${width} ${bottom + 42}" role="img"
      aria-label="The bound on the error against the size of the abstraction, with the bounds on histories at the left">
    <text class="axis-name" x="0" y="13">The most that the error can be${marks.some(({ beyond }) => beyond) ? " (↑ is off the chart)" : ""}</text>
    ${legend.marks}
    <rect class="history" fill="currentColor" fill-opacity="0.07" x=${LEFT} y=${top - 10} width=${gutter} height=${bottom - top + 10} />
    ${gridLines(y, LEFT, right)}
    <g class="history" text-anchor="middle"><text class="label" x=${LEFT + gutter / 2} y=${bottom + 18}>Histories</text>
      <text class="note" x=${LEFT + gutter / 2} y=${bottom + 36}>(no pooling)</text></g>
    ${abstractions.length > 0 ? bottomAxis(x, bottom, windows ? "Pooled: window T" : "Pooled: radius ε of the balls") : nothing}
    <g class="muted"><path class="rule" d="M${LEFT},${y(trivial)}H${right}" />
      <text class="note halo" x=${right} y=${y(trivial) + 14} text-anchor="end">${width < 480 ? "trivial bound" : "trivial bound: any possible value is this close"}</text></g>
    <path class="rule muted" opacity="0.6" d=${norms.map(towardsHistories).join("")} />
    <g class="abstract">
      ${norms.map((norm) => svg`<path class="line ${isSecondary(norm, norms) ? "dashed" : ""}" d=${through(abstractions.map((each) => pixel(each, norm)))} />`)}
      ${(windows ? abstractions : []).map((each, index) => {
        const [across, up] = pixel(each, PRINTED);
        if (!Number.isFinite(up))
          return svg`<text class="label" x=${across} y=${top + 6} text-anchor="middle">∞</text>`;
        return at.allowed.includes(index) ? svg`<circle class="dot" cx=${across} cy=${up} r="4" />` : nothing;
      })}
      ${least(at.best, PRINTED)} ${contest?.bothL2 ? least(contest.index, L2) : nothing}
    </g>
    ${onHistories(marks, LEFT + gutter / 2)}
    ${
      windows || width < 820 || nothingToDraw
        ? nothing
        : svg`<text class="axis-name" x=${start} y=${bottom + 36}>← small balls: little data in each</text>
          <text class="axis-name" x=${right} y=${bottom + 36} text-anchor="end">large balls: too blurred →</text>`
    }
    <text class="note muted halo" x=${(start + right) / 2} y=${top + 34} text-anchor="middle">${nothingToDraw}</text>
  </svg></div>`;
}
