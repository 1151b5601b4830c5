// Reference lines across a chart, each labelled where no series or other label is in the way.
import { nothing, svg } from "lit";
import type { Datum } from "./format.ts";
import type { Axes, Series } from "./series.ts";
import { type Label, svgText, type Tone, textWidth } from "./text.ts";

/** A reference line at an x or at a y. */
export type Rule = { x?: Datum; y?: Datum; label?: string; tone?: Tone };

type Pixel = [number, number];

const LINE_HEIGHT = 14;
const SAMPLE_PIXELS = 6;

/** Pixels along a line, close enough that no label fits between them. */
function along([x0, y0]: Pixel, [x1, y1]: Pixel): Pixel[] {
  const count = Math.min(100, Math.ceil(Math.hypot(x1 - x0, y1 - y0) / SAMPLE_PIXELS));
  return Array.from({ length: count + 1 }, (_, i) => {
    const share = count && i / count;
    return [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
  });
}

/** The pixels that a series' marks cover. */
function inked({ points, mark }: Series, { x, y }: Axes): Pixel[] {
  const pixels = points
    .map((point): Pixel => [x(point.x), y(point.y)])
    .filter(([across, up]) => Number.isFinite(across + up));
  if (mark === "dots") return pixels;
  return pixels.flatMap((to, i) =>
    along(mark === "columns" ? [to[0], y.range[0]] : (pixels[i - 1] ?? to), to),
  );
}

/** Where a line's label may have its left end and baseline, the most natural first. */
function labelSpots([[x0, y0], [x1]]: Pixel[], wide: number, { x, y }: Axes): Pixel[] {
  const [[left, right], [bottom, top]] = [x.range, y.range];
  const [acrosses, ups] =
    x0 === x1
      ? [
          [x0 + 5, x0 - 5 - wide],
          [top + 10, bottom - 6, (top + bottom) / 2, top + 26, bottom - 22, top + 42],
        ]
      : [
          [left + 6, right - wide, (left + right - wide) / 2],
          [y0 - 5, y0 + LINE_HEIGHT],
        ];
  const all = ups.flatMap((up) => acrosses.map((across): Pixel => [across, up]));
  const inside = all.filter(
    ([across, up]) => across >= left && across + wide <= right && up >= top + 4 && up <= bottom,
  );
  return inside.length > 0 ? inside : ups.map((up) => [Math.max(left, right - wide), up]);
}

/** Pixels that fill a label, each given several times, since covering a label is worse than crossing a line. */
const lettered = ([across, up]: Pixel, wide: number): Pixel[] =>
  [0, 0, 3, 3, 6, 6, 9, 9].flatMap((rise) => along([across, up - rise], [across + wide, up - rise]));

export function drawRules(rules: Rule[], series: Series[], labels: Label[], axes: Axes): unknown {
  const [[left, right], [bottom, top]] = [axes.x.range, axes.y.range];
  const lines = rules.flatMap((rule) => {
    const [across, up] = [axes.x(rule.x), axes.y(rule.y)];
    const ends: Pixel[] =
      rule.x != null
        ? [
            [across, top],
            [across, bottom],
          ]
        : [
            [left, up],
            [right, up],
          ];
    const [[x0, y0]] = ends;
    return x0 >= left - 1 && x0 <= right + 1 && y0 >= top - 1 && y0 <= bottom + 1 ? [{ ...rule, ends }] : [];
  });
  const taken = lines.some(({ label }) => label)
    ? [
        ...series.filter(({ faint }) => !faint).flatMap((one) => inked(one, axes)),
        ...lines.flatMap(({ ends }) => along(ends[0], ends[1])),
        ...labels.flatMap(({ text, x, y }) => lettered([x, y], textWidth(text))),
      ]
    : [];

  const drawLabel = (label: string, ends: Pixel[]): unknown => {
    const wide = textWidth(label);
    const crowding = ([across, up]: Pixel): number =>
      taken.filter(
        ([x, y]) => x > across - 2 && x < across + wide + 2 && y > up - LINE_HEIGHT + 2 && y < up + 3,
      ).length;
    const counted = labelSpots(ends, wide, axes).map((spot) => ({ spot, count: crowding(spot) }));
    const [across, up] = counted.reduce((best, next) => (next.count < best.count ? next : best)).spot;
    taken.push(...lettered([across, up], wide));
    // A label that ends at its line is anchored there, since its width is only a guess.
    const before = across < ends[0][0] || across + wide === right;
    return svg`<text class="note halo" x=${before ? across + wide : across} y=${up} text-anchor=${before ? "end" : "start"}>${svgText(label)}</text>`;
  };
  return lines.map(
    ({ ends, label, tone = "muted" }) =>
      svg`<g class=${tone}><path class="rule" d="M${ends.join("L")}" />${label ? drawLabel(label, ends) : nothing}</g>`,
  );
}
