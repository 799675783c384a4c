import { penFor, roundStep } from "../ui/canvas";
import { instant } from "../ui/format";
import type { Scale } from "./scale";

export function drawAxis(canvas: HTMLCanvasElement, scale: Scale, colour: string): void {
  const height = 22;
  const pen = penFor(canvas, scale.width, height);
  const { start, end } = scale.window;
  const step = roundStep(100 * scale.perPixel);
  pen.fillStyle = colour;
  for (let time = Math.ceil(start / step) * step; time < end; time += step) {
    const x = Math.round(scale.x(time));
    const label = instant(time, step, end);
    pen.fillRect(x, 4, 1, height);
    if (x + 4 + pen.measureText(label).width < scale.width) {
      pen.fillText(label, x + 4, height / 2);
    }
  }
}
