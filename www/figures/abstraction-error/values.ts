// Two states: the policy's curve, and under it the true, lifted and binned values of every belief.
import { html, nothing, svg } from "lit";
import type { Quantity, SharpnessHandle, ValueCurves } from "#wasm";
import { type Axis, formatQuantity, handle, makeAxis, svgText } from "../../charts/index.ts";
import { bottomAxis, gridLines, type KeyEntry, key, shortName, through } from "../theory-parts.ts";
import { GAPS, type Theorem, VALUES, type Value } from "./gaps.ts";

type Drawing = {
  curves: ValueCurves;
  width: number;
  shown: Value[];
  /** The gap to mark, if any. */
  gap?: { theorem: Theorem; size: Quantity };
  sharpness: number;
  onSharpness(factor: number): void;
};

const [LEFT, RIGHT] = [40, 10];
const POLICY = { top: 24, bottom: 108 };
/** The lifted value often lies on the true one, so it is drawn last, as beads. */
const LAYERS: Value[] = ["binned", "true", "lifted"];
/** With more bins than this, their stripes would only grey the plot. */
const MOST_STRIPES = 60;

const nearest = (values: number[], distance: (value: number) => number): number =>
  values.reduce((best, value, i) => (distance(value) < distance(values[best]) ? i : best), 0);

function sharpnessHandle(
  { belief, factors, probabilities }: SharpnessHandle,
  x: Axis,
  y: Axis,
  drawing: Drawing,
): unknown {
  const stop = nearest(factors, (factor) => Math.abs(Math.log(factor / drawing.sharpness)));
  const choose = (index: number): void =>
    drawing.onSharpness(Number(factors[Math.max(0, Math.min(factors.length - 1, index))].toPrecision(3)));
  return handle({
    x: x(belief),
    y: y(probabilities[stop]),
    tone: "target",
    along: "y",
    label: "The steepness of the policy",
    value: stop / (factors.length - 1),
    valueText: `${drawing.sharpness} times the usual`,
    onDrag: (_, up) => choose(nearest(probabilities, (probability) => Math.abs(y(probability) - up))),
    onKey: (right, up) => choose(stop + right + up),
  });
}

/** One level stroke for each bin. */
const steps = (heights: number[], x: Axis, y: Axis): string =>
  heights
    .map((height, bin) => `M${x(bin / heights.length)},${y(height)}H${x((bin + 1) / heights.length)}`)
    .join("");

function gapMark({ curves, gap }: Drawing, x: Axis, y: Axis): unknown {
  if (!gap || gap.size.sign === 0) return nothing;
  const { between, index } = GAPS[gap.theorem];
  const widest = curves.widest[index];
  const at = x(curves.beliefs[widest]);
  const [top, bottom] = between.map((name) => y(curves[VALUES[name].key][widest])).sort((a, b) => a - b);
  // The label goes towards the middle of the plot, on the side of the curve that is empty there.
  const toLeft = curves.beliefs[widest] < 0.5;
  const inward = curves.trueValues[widest + (toLeft ? 1 : -1) * Math.floor(curves.beliefs.length / 5)];
  const above = inward < curves.trueValues[widest];
  return svg`<g class="gap"><path class="line" d="M${at},${top}V${bottom}m-5,0h10M${at - 5},${top}h10" />
    <text class="label halo" x=${at + (toLeft ? -9 : 9)} y=${above ? top - 6 : bottom + 15}
      text-anchor=${toLeft ? "end" : "start"}>${svgText(`largest gap ${formatQuantity(gap.size)}`)}</text></g>`;
}

export function values(drawing: Drawing): unknown {
  const { curves, width, shown } = drawing;
  const [right, bins, binned] = [width - RIGHT, curves.liftedPolicy.length, shown.length > 1];
  const legend = key(
    shown.map((name): KeyEntry => VALUES[name]),
    0,
    width,
    POLICY.bottom + 28,
  );
  const top = POLICY.bottom + 20 + legend.height;
  const bottom = top + (width < 480 ? 170 : 220);
  // As in every figure, the first state is on the left. So the axis shows the second's probability, and `x` takes the first's.
  const second = makeAxis({ min: 0, max: 1, ticks: [0, 0.25, 0.5, 0.75, 1] }, [], [LEFT, right], 80);
  const x = makeAxis({ min: 0, max: 1 }, [], [right, LEFT], 80);
  const probability = makeAxis({ min: 0, max: 1, ticks: [0, 1] }, [], [POLICY.bottom, POLICY.top], 40);
  // The axis holds all three values, so that it stays still as they appear.
  const y = makeAxis(
    {},
    Object.values(VALUES).flatMap(({ key }) => curves[key]),
    [bottom, top],
    44,
    0.12,
  );
  const line = (heights: number[], axis: Axis): string =>
    through(heights.map((height, i) => [x(curves.beliefs[i]), axis(height)]));
  const stripes = Array.from({ length: binned && bins <= MOST_STRIPES ? Math.ceil(bins / 2) : 0 }, (_, i) => {
    const [from, to] = [x((2 * i) / bins), x((2 * i + 1) / bins)];
    return `M${from},${POLICY.top}H${to}V${POLICY.bottom}H${from}ZM${from},${top}H${to}V${bottom}H${from}Z`;
  });
  const [state, action] = [shortName(curves.states[1]), shortName(curves.action)];

  return html`<div class="chart"><svg width=${width} height=${bottom + 42} viewBox="0 0 ${width} ${bottom + 42}" role="group"
      aria-label="The policy, and its true, lifted and binned values, against the belief">
    <path class="abstract" fill="currentColor" fill-opacity="0.07" d=${stripes.join("")} />
    <text class="label target" x="0" y="13">The target policy: its probability of “${action}”${binned && width >= 480 ? svg`<tspan class="abstract" fill="currentColor">, and the same in bins</tspan>` : nothing}</text>
    ${gridLines(probability, LEFT, right)} ${gridLines(y, LEFT, right)}
    <path class="line target" d=${line(curves.policy, probability)} />
    ${binned ? svg`<path class="whisker abstract" d=${steps(curves.liftedPolicy, x, probability)} />` : nothing}
    ${legend.marks}
    ${LAYERS.filter((name) => shown.includes(name)).map((name) => {
      const { key, tone, mark } = VALUES[name];
      return svg`<path class="line ${tone} ${mark ?? ""}" d=${line(curves[key], y)} />`;
    })}
    ${gapMark(drawing, x, y)}
    ${bottomAxis(second, bottom, `Belief: the probability of “${state}”`)}
    ${curves.handle ? sharpnessHandle(curves.handle, x, probability, drawing) : nothing}
  </svg></div>`;
}
