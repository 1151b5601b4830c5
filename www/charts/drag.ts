// Marks that can be dragged, by pointer or by keyboard.
import { type SVGTemplateResult, svg } from "lit";
import type { Tone } from "./text.ts";

/** Where a pointer event is, in the coordinates of its listener's parent. */
export function pointerPosition(event: PointerEvent): DOMPoint {
  const parent = (event.currentTarget as Element).parentNode as SVGGraphicsElement;
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(parent.getScreenCTM()?.inverse());
}

export type Handle = {
  x: number;
  y: number;
  tone: Tone;
  /** What it is, and where it stands, for a screen reader. `value` lies between 0 and 1. */
  label: string;
  value: number;
  valueText: string;
  /** Called with the pointer's position, in the same coordinates as `x` and `y`. */
  onDrag(x: number, y: number): void;
  /** Called for an arrow key, with 1, or 5 with Shift. Right and up are positive. */
  onKey(right: number, up: number): void;
};

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** A mark to drag. Its <svg> needs role="group", since an image can hold no control. */
export function handle(spec: Handle): SVGTemplateResult {
  const { x, y } = spec;
  const grab = (event: PointerEvent): void =>
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
  const move = (event: PointerEvent): void => {
    if (!(event.currentTarget as Element).hasPointerCapture(event.pointerId)) return;
    const position = pointerPosition(event);
    spec.onDrag(position.x, position.y);
  };
  const press = (event: KeyboardEvent): void => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [right, up] = ARROWS[event.key].map((step) => (event.shiftKey ? 5 * step : step));
    spec.onKey(right, up);
  };
  // Browsers ignore touch-action inside an SVG, so the page's scrolling is refused here.
  const holdStill = { handleEvent: (event: Event) => event.preventDefault(), passive: false };
  return svg`<g class="handle ${spec.tone}" transform="translate(${x},${y})" tabindex="0" role="slider"
      aria-label=${spec.label} aria-valuemin="0" aria-valuemax="1" aria-valuenow=${spec.value} aria-valuetext=${spec.valueText}
      @pointerdown=${grab} @pointermove=${move} @keydown=${press} @touchstart=${holdStill}>
    <circle class="reach" r="20" /><circle class="knob" r="7" />
  </g>`;
}
