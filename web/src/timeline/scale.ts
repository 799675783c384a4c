import { lengthOf, type Interval } from "../data/piece";

/** Between times and pixels. */
export class Scale {
  /** Nanoseconds. */
  readonly perPixel: number;

  constructor(
    readonly window: Interval,
    readonly width: number,
  ) {
    this.perPixel = lengthOf(window) / width;
  }

  x(time: number): number {
    return (time - this.window.start) / this.perPixel;
  }

  time(x: number): number {
    return this.window.start + x * this.perPixel;
  }

  /** Cut off just outside the canvas, since a browser draws badly far from it. */
  sides({ start, end }: Interval): [left: number, right: number] {
    return [Math.max(this.x(start), -4), Math.min(this.x(end), this.width + 4)];
  }
}

const shortestWindow = 20;

/** The nearest window that lies inside the whole. */
export function confined(window: Interval, whole: Interval): Interval {
  const length = Math.min(Math.max(Math.round(lengthOf(window)), shortestWindow), lengthOf(whole));
  const start = Math.min(Math.max(Math.round(window.start), whole.start), whole.end - length);
  return { start, end: start + length };
}
