export interface Gestures {
  /** By a factor on the window's length, around a pixel. */
  zoom(factor: number, x: number): void;
  pan(across: number, down: number): void;
  click(x: number, y: number): void;
}

// A press that moves less is a click.
const shortestDrag = 4;

export function addGestures(canvas: HTMLElement, gestures: Gestures): void {
  canvas.addEventListener("wheel", (event) => onWheel(event, gestures), { passive: false });
  let press: { x: number; y: number; isDrag: boolean } | undefined;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 0) {
      press = { x: event.clientX, y: event.clientY, isDrag: false };
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (press && (press.isDrag || Math.hypot(x - press.x, y - press.y) >= shortestDrag)) {
      gestures.pan(press.x - x, press.y - y);
      press = { x, y, isDrag: true };
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (press?.isDrag === false) {
      gestures.click(event.offsetX, event.offsetY);
    }
  });
  canvas.addEventListener("lostpointercapture", () => (press = undefined));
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
