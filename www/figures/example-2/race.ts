// What one more observation in the window gains, against what it costs: bars of ln(1/k) and ln g.
import { html, nothing, svg } from "lit";
import type { Example2Data, Fading, Quantity, Race } from "#wasm";
import { count, formatQuantity, svgText, type Tone, toNumber } from "../../charts/index.ts";

type Lane = {
  name: string;
  tone: Tone;
  speed?: Quantity | null;
  endless: boolean;
  /** Written at the end of the bar's row. */
  result: string;
};

const [TOP, RESULT_WIDTH] = [24, 84];

const WINNERS: Record<Race["outcome"], string> = {
  fading: "gain wins",
  coverage: "cost wins",
  infinite: "cost wins",
  unknown: "not known",
};

/** By the ratio that Theorem 10 uses. */
const VERDICTS: Record<Race["outcome"], [string, string]> = {
  fading: ["Here the gain outruns Theorem 10’s cost,", "so its bound falls as the data grows."],
  coverage: ["Here Theorem 10’s cost outruns the gain,", "so no rate of learning follows from it."],
  infinite: ["Here Theorem 10’s cost is infinite,", "so it promises nothing."],
  unknown: ["Here too little is measured", "to say which wins."],
};

function gainLane(fading: Fading): Lane {
  const lane = { tone: "target", endless: false, result: "" } as const;
  if (fading.kind === "finite")
    return {
      ...lane,
      endless: true,
      name: `Gain: no gap is left after ${count(fading.window, "observation")}`,
    };
  if (fading.kind === "unknown") return { ...lane, name: "Gain: known only by loose bounds" };
  // Shown as a divisor, so that it can be set against the costs' factors.
  const divisor = {
    ...fading.factor,
    value: 1 / toNumber(fading.factor),
    log10: -(fading.factor.log10 ?? 0),
  };
  return {
    ...lane,
    name: `Gain: the policy’s gap gets ${formatQuantity(divisor, 2)}× smaller`,
    speed: fading.speed,
  };
}

const costLane = (measure: string, { growth, speed, outcome }: Race): Lane => ({
  name: `Cost, by ${measure}${growth ? `: ${formatQuantity(growth.factor, 2)}× the data` : outcome === "infinite" ? ": infinite" : ""}`,
  tone: "abstract",
  speed,
  endless: outcome === "infinite",
  result: WINNERS[outcome],
});

/** `progress` runs from 0 to 1 as the bars grow. */
export function race(
  { fading, races, oneHot }: Example2Data,
  width: number,
  laneHeight: number,
  progress: number,
): unknown {
  const simple = costLane("the largest weight", races[0]);
  const lanes: Lane[] = [
    gainLane(fading),
    costLane("Theorem 10’s measure", races[1]),
    // No guarantee rests on the largest weight unless beliefs are one-hot.
    oneHot ? simple : { ...simple, tone: "muted", result: "doesn’t apply" },
  ];
  const speeds = lanes.map(({ speed }) => Math.max(0, toNumber(speed) || 0));
  const [longest, room] = [Math.max(0.1, ...speeds), width - RESULT_WIDTH - 14];
  // An infinite speed ends in a point, well beyond every finite one.
  const finite = lanes.some(({ endless }) => endless) ? room / 2 : room;
  const lengths = lanes.map(({ endless }, i) => progress * (endless ? room : (finite * speeds[i]) / longest));
  const [foot, finished] = [TOP + laneHeight * lanes.length, progress >= 1];
  const verdict = VERDICTS[races[1].outcome];
  const lane = ({ name, tone, speed, endless, result }: Lane, i: number): unknown => {
    const top = TOP + laneHeight * i;
    return svg`<g class=${tone}>
      <text class="label" x="0" y=${top + 13}>${svgText(name)}</text>
      ${i > 0 ? svg`<rect class="target gain" x="0" y=${top + 19} width=${lengths[0]} height="24" />` : nothing}
      <rect class="bar ${speed?.basis === "estimate" ? "inexact" : ""}" x="0" y=${top + 23} width=${lengths[i]} height="16" />
      ${endless ? svg`<path class="bar" d="M${lengths[i]},${top + 19}l14,12l-14,12Z" />` : nothing}
      ${finished ? svg`<text class="label ${result === WINNERS.fading ? "target" : ""}" x=${Math.max(lengths[0], lengths[i]) + (endless || lanes[0].endless ? 20 : 8)} y=${top + 35}>${result}</text>` : nothing}
    </g>`;
  };
  return html`<div class="chart">
    <div class="chart-title">But is a longer window worth its cost?</div>
    <svg width=${width} height=${foot + 42} viewBox="0 0 ${width} ${foot + 42}" role="img"
      aria-label="${lanes.map(({ name, result }) => `${name} ${result}`).join(". ")}. ${verdict.join(" ")}">
      <text class="axis-name" x="0" y="13">For each observation added to it (log scale):</text>
      ${lanes.map(lane)}
      ${finished ? verdict.map((line, i) => svg`<text class="label ink" font-size="14" x="0" y=${foot + 16 + 19 * i}>${line}</text>`) : nothing}
    </svg>
  </div>`;
}
