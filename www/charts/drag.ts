// Marks that can be dragged or pressed: by mouse, by keyboard, and by a finger that isn't scrolling the page.
import { nothing, type SVGTemplateResult, svg } from "lit";
import type { Tone } from "./text.ts";

/** A finger has moved, and not just wobbled, once it is this many pixels from where it landed. */
const SLOP = 6;
/** A finger that rests this long on a mark has picked it up. */
const REST_MS = 250;

function outermost(element: SVGElement): SVGSVGElement {
  return element.ownerSVGElement ? outermost(element.ownerSVGElement) : (element as SVGSVGElement);
}

/** Where a pointer event is, in the coordinates of its listener's parent. */
export function pointerPosition(event: MouseEvent): DOMPoint {
  const parent = (event.currentTarget as Element).parentNode as SVGGraphicsElement;
  const root = outermost(parent);
  // Browsers disagree on whether the screen matrix includes a slide's CSS transform. The bounding box does.
  const { left, top, width } = root.getBoundingClientRect();
  const box = root.viewBox.baseVal;
  const scale = (box?.width || root.width.baseVal.value) / width;
  const inRoot = new DOMPoint(
    (box?.x ?? 0) + (event.clientX - left) * scale,
    (box?.y ?? 0) + (event.clientY - top) * scale,
  );
  return inRoot.matrixTransform(
    parent
      .getScreenCTM()
      ?.inverse()
      .multiply(root.getScreenCTM() as DOMMatrix),
  );
}

/** The directions in which a mark moves. */
export type Along = "x" | "y" | "both";

type Gesture = { pointer: number; x: number; y: number; since: number; dragging: boolean };

const gestures = new WeakMap<EventTarget, Gesture>();

/**
 * Takes every pointer event of a mark, and tells whether this one moves it. A mouse drags at once. A finger drags
 * only if it starts sideways, or rests first on a mark that moves up and down; otherwise the page scrolls.
 * With `jumps`, a click or a tap counts as a move too.
 */
export function isMove(event: PointerEvent, along: Along, jumps: boolean): boolean {
  const mark = event.currentTarget as Element;
  if (event.type === "pointerdown") {
    if (event.button !== 0 || !event.isPrimary) return false;
    const { pointerId: pointer, clientX: x, clientY: y, timeStamp: since } = event;
    const dragging = event.pointerType === "mouse";
    gestures.set(mark, { pointer, x, y, since, dragging });
    if (event.isTrusted) mark.setPointerCapture(pointer);
    return dragging && jumps;
  }
  const gesture = gestures.get(mark);
  if (gesture?.pointer !== event.pointerId) return false;
  if (event.type !== "pointermove") {
    gestures.delete(mark);
    return event.type === "pointerup" && !gesture.dragging && jumps;
  }
  if (!gesture.dragging) {
    const [across, down] = [Math.abs(event.clientX - gesture.x), Math.abs(event.clientY - gesture.y)];
    if (Math.max(across, down) < SLOP) return false;
    gesture.dragging = across > down || (along !== "x" && event.timeStamp - gesture.since > REST_MS);
    if (!gesture.dragging) gestures.delete(mark);
  }
  return gesture.dragging;
}

/** Where a pointer event moves its mark to, if it does. */
export const dragged = (event: PointerEvent, along: Along, jumps: boolean): DOMPoint | undefined =>
  isMove(event, along, jumps) ? pointerPosition(event) : undefined;

/** Styles let a vertical swipe scroll the page. This refuses that once a finger has picked a mark up. */
const holdPageStill = {
  handleEvent(event: Event): void {
    if (event.cancelable && gestures.get(event.currentTarget as Element)?.dragging) event.preventDefault();
  },
  passive: false,
};

export type Handle = {
  x: number;
  y: number;
  tone: Tone;
  /** What it is, and where it stands, for a screen reader. `value` lies between 0 and 1. */
  label: string;
  value: number;
  valueText: string;
  /** "x" unless given. */
  along?: Along;
  /** What to draw in place of the round knob, about the point 0,0. */
  shape?: unknown;
  /** Called with the pointer's position, in the same coordinates as `x` and `y`. */
  onDrag(x: number, y: number): void;
  /** Called for an arrow key, with 1, or 5 with Shift. Right and up are positive. */
  onKey(right: number, up: number): void;
};

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** A mark to drag. Its <svg> needs role="group", since an image can hold no control. */
export function handle(spec: Handle): SVGTemplateResult {
  const { x, y, along = "x", shape = svg`<circle class="knob" r="7" />` } = spec;
  const drag = (event: PointerEvent): void => {
    const to = dragged(event, along, false);
    if (to) spec.onDrag(to.x, to.y);
  };
  const press = (event: KeyboardEvent): void => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const [right, up] = arrow.map((step) => (event.shiftKey ? 5 * step : step));
    spec.onKey(right, up);
  };
  return svg`<g class="handle ${spec.tone}" data-along=${along} transform="translate(${x},${y})" tabindex="0" role="slider"
      aria-label=${spec.label} aria-valuemin="0" aria-valuemax="1" aria-valuenow=${spec.value} aria-valuetext=${spec.valueText}
      @pointerdown=${drag} @pointermove=${drag} @pointerup=${drag} @pointercancel=${drag} @touchmove=${holdPageStill} @keydown=${press}>
    <circle class="reach" r="20" />${shape}
  </g>`;
}

export type DragArea = {
  x: number;
  y: number;
  width: number;
  height: number;
  onDrag(x: number, y: number): void;
};

/** A region to click, tap or drag in. The keyboard needs a slider or a handle that does the same. */
export function dragArea({ x, y, width, height, onDrag }: DragArea): SVGTemplateResult {
  const drag = (event: PointerEvent): void => {
    const to = dragged(event, "x", true);
    if (to) onDrag(to.x, to.y);
  };
  return svg`<rect class="sensor pickable" x=${x} y=${y} width=${width} height=${height}
    @pointerdown=${drag} @pointermove=${drag} @pointerup=${drag} @pointercancel=${drag} />`;
}

export type Pressable = {
  label: string;
  pressed?: boolean;
  /** The marks of a group share one turn of the Tab key, and arrow keys move between them. */
  group?: string;
  onPress(): void;
};

const groupOf = (mark: SVGElement): SVGElement[] => [
  ...outermost(mark).querySelectorAll<SVGElement>(`[data-group="${CSS.escape(mark.dataset.group ?? "")}"]`),
];

/** The nearest mark of the same group in a direction, preferring those in line with it. */
function neighbour(mark: SVGElement, [right, up]: [number, number]): SVGElement | undefined {
  const centre = (element: Element): number[] => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(mark);
  const ahead = groupOf(mark).flatMap((other) => {
    const [otherX, otherY] = centre(other);
    const forward = (otherX - x) * right + (y - otherY) * up;
    const aside = Math.abs(right ? otherY - y : otherX - x);
    return forward > 2 ? [{ other, distance: forward + 20 * aside }] : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.other;
}

/** A mark to click or tap, or to press with Enter or Space. Its <svg> needs role="group". */
export function pressable(
  { label, pressed, group, onPress }: Pressable,
  content: unknown,
): SVGTemplateResult {
  const press = (event: KeyboardEvent): void => {
    const mark = event.currentTarget as SVGElement;
    const arrow = group && ARROWS[event.key];
    if (group && event.key === "Tab") {
      // The others step out of the way for this press alone, so that every mark stays reachable after a redrawing.
      const others = groupOf(mark).filter((other) => other !== mark);
      for (const other of others) other.tabIndex = -1;
      setTimeout(() => {
        for (const other of others) other.tabIndex = 0;
      });
    } else if (arrow || event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      if (arrow) neighbour(mark, arrow)?.focus();
      else onPress();
    }
  };
  return svg`<g class="pressable" role="button" tabindex="0" aria-label=${label} aria-pressed=${pressed ?? nothing}
    data-group=${group ?? nothing} @click=${onPress} @keydown=${press}>${content}</g>`;
}
