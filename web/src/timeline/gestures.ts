export interface Gestures {
  /** By a factor on the window's length, around a pixel. */
  zoom(factor: number, x: number): void;
  pan(across: number, down: number): void;
  click(x: number, y: number): void;
  /** A stretch between two pixels. */
  select(from: number, to: number): void;
}

// A press that moves less is a click.
const shortestDrag = 4;

interface Drag {
  /** Where the press was, within the canvas. */
  from: number;
  hasShift: boolean;
  /** Since the last move. */
  across: number;
  down: number;
}

function onDrag(
  canvas: HTMLElement,
  move: (drag: Drag, event: PointerEvent) => void,
  click?: (event: PointerEvent) => void,
): void {
  let press: { first: PointerEvent; from: number; last?: PointerEvent } | undefined;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 0) {
      press = { first: event, from: event.offsetX };
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!press) {
      return;
    }
    const { clientX, clientY } = press.last ?? press.first;
    const [across, down] = [event.clientX - clientX, event.clientY - clientY];
    if (press.last || Math.hypot(across, down) >= shortestDrag) {
      press.last = event;
      move({ from: press.from, hasShift: press.first.shiftKey, across, down }, event);
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press && !press.last) {
      click?.(event);
    }
  });
  canvas.addEventListener("lostpointercapture", () => (press = undefined));
}

export function addGestures(canvas: HTMLElement, gestures: Gestures): void {
  canvas.addEventListener("wheel", (event) => onWheel(event, gestures), { passive: false });
  onDrag(
    canvas,
    ({ from, hasShift, across, down }, { offsetX }) =>
      hasShift ? gestures.select(from, offsetX) : gestures.pan(-across, -down),
    ({ offsetX, offsetY }) => gestures.click(offsetX, offsetY),
  );
}

export function addAxisGestures(axis: HTMLElement, select: Gestures["select"]): void {
  onDrag(axis, ({ from }, { offsetX }) => select(from, offsetX));
}

function onWheel(event: WheelEvent, gestures: Gestures): void {
  event.preventDefault();
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [across, down] = [event.deltaX * pixels, event.deltaY * pixels];
  if (event.shiftKey) {
    gestures.pan(0, across + down);
  } else if (Math.abs(across) > Math.abs(down)) {
    gestures.pan(across, 0);
  } else {
    // A pinch comes as small turns of the wheel, with the control key.
    gestures.zoom(2 ** (down / (event.ctrlKey ? 80 : 240)), event.offsetX);
  }
}
