// For each length of window: how far it is from the policy, how much data it needs, and which of the two moves faster.
import { html, nothing, svg } from "lit";
import type { Curve, Example2Data, Fading, Race } from "#wasm";
import { formatNumber, formatQuantity, svgText, toNumber } from "../../charts/index.ts";

const [TOP, ROW, WINDOWS] = [50, 36, 5];
/** The observations that are drawn before each choice. */
const PAST = 8;
const NUMBER_WIDTH = 62;

type Column = { tone: string; name: string; detail: string; curve: Curve; pace: string };

function mismatchPace(fading: Fading): string {
  if (fading.kind === "finite") return `0 from T = ${fading.window}`;
  if (fading.kind === "unknown") return "pace not known";
  return `÷ ${formatQuantity({ ...fading.factor, value: 1 / toNumber(fading.factor), log10: -(fading.factor.log10 ?? 0) })} each time`;
}

const costPace = ({ growth, outcome }: Race): string =>
  growth
    ? `× ${formatQuantity(growth.factor)} each time`
    : outcome === "infinite"
      ? "infinite"
      : "pace not known";

const VERDICTS: Record<Race["outcome"], [string, string]> = {
  fading: ["The mismatch shrinks faster,", "so the error bound falls as"],
  coverage: ["The data needed grows faster,", "so the theorem gives no rate."],
  infinite: ["No amount of data is enough,", "so the theorem promises nothing."],
  unknown: ["Five windows are too few", "to say which changes faster."],
};

/** The last `window` of some past observations, which is all that the cut policy sees. */
const tape = (window: number, y: number, room: number): unknown =>
  Array.from({ length: PAST }, (_, i) => {
    const [kept, cell] = [i >= PAST - window, room / PAST];
    return svg`<rect class=${kept ? "abstract" : "muted"} x=${46 + cell * i} y=${y + 5} width=${cell - 4} height="20" rx="4"
      fill="currentColor" fill-opacity=${kept ? 0.55 : 0.12} />`;
  });

function column({ tone, name, detail, curve, pace }: Column, left: number, wide: number): unknown {
  const points = curve.filter(({ x }) => x <= WINDOWS);
  const longest = Math.max(1e-9, ...points.map(({ y }) => toNumber(y)).filter(Number.isFinite));
  const bar = ({ x, y }: Curve[number]): unknown => {
    const [top, length] = [
      TOP + ROW * (x - 1),
      Math.max(1.5, (wide - NUMBER_WIDTH) * Math.min(1, toNumber(y) / longest)),
    ];
    return svg`<rect class="bar" x=${left} y=${top + 6} width=${length} height="18" />
      <text class="label" x=${left + length + 6} y=${top + 20}>${svgText(formatQuantity(y, 2))}</text>`;
  };
  return svg`<g class=${tone}><text class="label" font-size="14.5" x=${left} y="15">${name}</text>
    <text class="axis-name" x=${left} y="33">${detail}</text>${points.map(bar)}
    <text class="label" font-size=${wide < 200 ? 14.5 : 19} x=${left} y=${TOP + ROW * WINDOWS + 24}>${svgText(pace)}</text></g>`;
}

export function race({ fading, races: [, own], policy, cost }: Example2Data, width: number): unknown {
  const roomy = width >= 700;
  const first = roomy ? Math.round(0.3 * width) : 44;
  const wide = (width - first) / 2 - 6;
  const columns: Column[] = [
    {
      tone: "target",
      name: roomy ? "Mismatch with the policy" : "Mismatch",
      detail: roomy ? "how far the action probabilities differ, in all" : "in probabilities",
      curve: policy,
      pace: mismatchPace(fading),
    },
    {
      tone: "behavior",
      name: "Data needed",
      detail: roomy ? "how many times as much (the FDVF ratio, squared)" : "times as much",
      curve: cost,
      pace: costPace(own),
    },
  ];
  const [foot, [finding, result]] = [TOP + ROW * WINDOWS + 42, VERDICTS[own.outcome]];
  const height = foot + (roomy ? 40 : 60);
  return html`<div class="chart"><svg width=${width} height=${height} viewBox="0 0 ${width} ${height}" role="img"
      aria-label="For each observation added to the window, the mismatch is ${columns[0].pace} and the data ${columns[1].pace}. ${finding}">
    ${
      roomy
        ? svg`<text class="label abstract" font-size="14.5" x="0" y="15">Window: the last T observations</text>
          <text class="axis-name" x="46" y="33">older</text><text class="axis-name" x=${first - 38} y="33" text-anchor="end">newer</text>`
        : nothing
    }
    ${Array.from(
      { length: WINDOWS },
      (_, i) => svg`<text class="label abstract" x="0" y=${TOP + ROW * i + 20}>T = ${i + 1}</text>
        ${roomy ? tape(i + 1, TOP + ROW * i, first - 80) : nothing}`,
    )}
    ${columns.map((each, i) => column(each, first + (wide + 12) * i, wide))}
    <path class="axis" d="M0,${foot}H${width}" />
    <text class="label ink verdict" font-size="17" x="0" y=${foot + 27}>${finding} <tspan x=${roomy ? nothing : 0} dy=${roomy ? 0 : 22}>${result}${
      own.rate ? svg` n<tspan font-size="12.5" dy="-7">−${formatNumber(own.rate, 2)}</tspan>` : nothing
    }</tspan></text>
  </svg></div>`;
}
