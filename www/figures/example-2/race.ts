// How fast the past fades, against how fast coverage grows: bars of ln(1/k) and ln g.
import { html, nothing, svg } from "lit";
import type { Example2Data, Fading, Quantity, Race } from "#wasm";
import { count, formatNumber, formatQuantity, svgText, type Tone, toNumber } from "../../charts/index.ts";

type Lane = {
  name: string;
  tone: Tone;
  speed?: Quantity | null;
  symbol: string;
  endless: boolean;
  remark: string;
};

/** The last bar decides, since it is the ratio that Theorem 10 uses. */
const ANSWERS: Record<Race["outcome"], string> = {
  fading: "Here it does.",
  coverage: "Not here.",
  infinite: "Not here.",
  unknown: "That is not measured.",
};

/** `decides` is false for L∞ on a model whose beliefs are not one-hot, where no guarantee rests on it. */
function outcome({ outcome, rate }: Race, fading: Fading, decides: boolean): string {
  if (outcome === "fading") {
    const winner = fading.kind === "finite" ? "a fixed window will do" : "fading wins";
    return `${winner}: ${decides ? "the bound falls as" : "if one-hot,"} about n^−${formatNumber(rate, 2)}`;
  }
  if (outcome === "coverage") return "coverage wins: no rate follows";
  return outcome === "infinite"
    ? "it is infinite: no rate follows"
    : "not enough is measured to call the race";
}

function fadingLane(fading: Fading): Lane {
  const lane = {
    name: "Fading of the policy’s gap",
    tone: "target",
    symbol: "ln(1/k)",
    endless: false,
  } as const;
  if (fading.kind === "geometric")
    return {
      ...lane,
      name: `${lane.name}: × ${formatQuantity(fading.factor, 2)}`,
      speed: fading.speed,
      remark: "",
    };
  if (fading.kind === "finite")
    return { ...lane, endless: true, remark: `is zero, given ${count(fading.window, "observation")}` };
  return { ...lane, remark: "has only bounds, so no speed is given" };
}

const costLane = (name: string, race: Race, fading: Fading, decides: boolean): Lane => ({
  name: race.growth ? `${name}: × ${formatQuantity(race.growth.factor)}` : name,
  tone: "abstract",
  speed: race.speed,
  symbol: "ln g",
  endless: race.outcome === "infinite",
  remark: outcome(race, fading, decides),
});

/** Text in which ^ raises the rest. */
function raised(text: string): unknown {
  const [base, power] = text.split("^");
  return svg`${base}${power ? svg`<tspan class="exponent" dy="-5">${power}</tspan>` : nothing}`;
}

/** `progress` runs from 0 to 1 as the bars grow. */
export function race(
  { fading, races, oneHot }: Example2Data,
  width: number,
  laneHeight: number,
  progress: number,
): unknown {
  const lanes = [
    fadingLane(fading),
    costLane("Cost in L∞ coverage", races[0], fading, oneHot),
    costLane("Cost in the paper’s Theorem 10", races[1], fading, true),
  ];
  const speeds = lanes.map(({ speed }) => Math.max(0, toNumber(speed) || 0));
  const [longest, room] = [Math.max(0.1, ...speeds), width - 104];
  // An infinite speed ends in a point, well beyond every finite one.
  const finite = lanes.some(({ endless }) => endless) ? room / 2 : room;
  const lengths = lanes.map(({ endless }, i) => (endless ? room : (finite * speeds[i]) / longest));
  const height = laneHeight * lanes.length;
  const lane = ({ name, tone, speed, symbol, endless, remark }: Lane, i: number): unknown => {
    const [top, length] = [laneHeight * (i + 1) - 56, progress * lengths[i]];
    const value = endless ? "∞" : speed ? formatQuantity(speed, 2) : "";
    return svg`<g class=${tone}>
      <text class="label" x="0" y=${top + 11}>${svgText(name)}</text>
      <rect class="bar ${speed?.basis === "estimate" ? "inexact" : ""}" x="0" y=${top + 17} width=${length} height="16" />
      ${endless ? svg`<path class="bar" d="M${length},${top + 13}l14,12l-14,12Z" />` : nothing}
      ${i > 0 && fading.kind === "geometric" ? svg`<path class="whisker target" d="M${progress * lengths[0]},${top + 14}v22" />` : nothing}
      ${
        progress < 1
          ? nothing
          : svg`<text class="note" x=${width} y=${top + 30} text-anchor="end">${value && `${symbol} ${value.startsWith("≈") ? "" : "= "}${value}`}</text>
            <text class="note ink" x="0" y=${top + 50}>${raised(remark)}</text>`
      }
    </g>`;
  };
  return html`<div class="chart">
    <div class="chart-title">As the window grows, does fading outrun its cost? <span .style=${progress < 1 ? "visibility: hidden" : ""}>${ANSWERS[races[1].outcome]}</span></div>
    <svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="${lanes.map(({ name, remark }) => `${name} ${remark}`).join(". ")}">${lanes.map(lane)}</svg>
  </div>`;
}
