// The tree of histories, fanning out from the start: one ring for each step.
import { html, svg } from "lit";
import type { HistoriesData } from "#wasm";
import { pointerPosition } from "../../charts/index.ts";
import { batched, dots, nearest, type Place } from "./marks.ts";

/** The fan leaves this much of the circle open at its foot, for the steps' numbers. */
const GAP = 0.05;

export function fan(
  { tree }: HistoriesData,
  size: number,
  bin: number,
  point: (bin: number) => void,
): unknown {
  const last = tree.step[tree.step.length - 1];
  const middle = size / 2;
  // Outer rings hold far more histories, so they get more of the room.
  const radius = (step: number): number => (middle - 6) * (step / last) ** 1.1;
  const polar = (step: number, across: number): Place => {
    const angle = 2 * Math.PI * (GAP / 2 + (1 - GAP) * across);
    return [middle - radius(step) * Math.sin(angle), middle + radius(step) * Math.cos(angle)];
  };
  const places = tree.step.map((step, i) => polar(step, tree.across[i]));
  const text = (place: Place): string => `${place[0].toFixed(1)},${place[1].toFixed(1)}`;
  const branch = (i: number): string => {
    const parent = tree.parent[i];
    if (parent < 0) return `M${middle},${middle}L${text(places[i])}`;
    const bend = (across: number): string => text(polar(tree.step[i] - 0.5, across));
    return `M${text(places[parent])}C${bend(tree.across[parent])} ${bend(tree.across[i])} ${text(places[i])}`;
  };
  const all = [...places.keys()];
  const members = all.filter((i) => tree.bin[i] === bin);
  const lit = new Set<number>();
  for (let i of members) for (; i >= 0 && !lit.has(i); i = tree.parent[i]) lit.add(i);
  const leaves = all.filter((i) => tree.step[i] === last).length;
  const dot = Math.max(1.6, Math.min(7, (2.4 * size) / leaves));
  const every = Math.ceil(last / 6);
  const steps = Array.from({ length: last }, (_, i) => i + 1).filter((step) => (last - step) % every === 0);
  const pick = (event: PointerEvent): void => point(tree.bin[nearest(places, pointerPosition(event))]);

  return html`<svg width=${size} height=${size} viewBox="0 0 ${size} ${size}" role="img"
      aria-label="The tree of histories, with those of the chosen ball marked">
    <g class="history branches" stroke-width=${leaves > 150 ? 0.6 : 1.2}>${batched(all.map(branch))}</g>
    <g class="history points" stroke-width=${dot}>${dots(places)}</g>
    <path class="abstract branches lit" d=${[...lit].map(branch).join("")} />
    <g class="abstract points" stroke-width=${Math.max(5.5, dot + 2)}>${dots(members.map((i) => places[i]))}</g>
    ${steps.map((step) => svg`<text class="tick halo" x=${middle} y=${middle + radius(step) + 4} text-anchor="middle">${step === last ? `step ${step}` : step}</text>`)}
    <rect class="sensor" width=${size} height=${size} @pointermove=${pick} @pointerdown=${pick} />
  </svg>`;
}
