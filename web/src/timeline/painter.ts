import { overlap, within, type Interval, type Piece, type Span } from "../data/piece";
import type { Stretch, Timeline } from "../data/timeline";
import type { Metric } from "../data/types";
import { stripes, writeFitting, type Pen } from "../ui/canvas";
import { amount } from "../ui/format";
import type { Palette } from "../ui/palette";
import { middleOf, type Lane } from "./rows";
import type { Scale } from "./scale";
import { Strip, type Rgb } from "./strip";

export interface Legend {
  palette: Palette;
  timeline: Timeline;
  metrics: Metric[];
  /** The name of the region that is to stand out. */
  marked?: string;
}

interface Look {
  fill: Rgb;
  ink: string;
  label: string;
  isMarked: boolean;
}

interface Layer {
  spans: Span[];
  /** By what a span is. */
  look: (what: number) => Look;
}

function rgbOf(hex: string): Rgb {
  const number = parseInt(
    hex
      .trim()
      .slice(1)
      .replace(/^(.)(.)(.)$/, "$1$1$2$2$3$3"),
    16,
  );
  return [number >> 16, (number >> 8) & 255, number & 255];
}

function remembering(make: (what: number) => Look): (what: number) => Look {
  const looks: (Look | undefined)[] = [];
  return (what) => (looks[what] ??= make(what));
}

const narrowestLabel = 30;

/** The spans of one track, cut to their stretches. */
export function spansOf(stretches: Stretch[], track: (piece: Piece) => Span[] | undefined): Span[] {
  const spans: Span[] = [];
  for (const stretch of stretches) {
    for (const span of within(track(stretch.piece) ?? [], stretch)) {
      const isCut = span.start < stretch.start || span.end > stretch.end;
      spans.push(isCut ? { ...span, ...overlap(span, stretch) } : span);
    }
  }
  return spans;
}

/** Draws tracks into lanes. A block is as strong as it is full. */
export class Painter {
  private readonly stripes: CanvasPattern | string;
  private readonly strip: Strip;

  constructor(
    private readonly pen: Pen,
    private readonly scale: Scale,
    private readonly legend: Legend,
  ) {
    this.stripes = stripes(pen, legend.palette.of("chosen"), legend.palette.of("marked"));
    this.strip = new Strip(Math.ceil(scale.width * devicePixelRatio));
  }

  /** Callees over their callers, and waits over all. */
  summary(stretches: Stretch[], lane: Lane): void {
    const depths = Math.max(0, ...stretches.map(({ piece }) => piece.calls.length));
    const calls = Array.from({ length: depths }, (_, depth) => this.callsAt(stretches, depth));
    const waits = { spans: spansOf(stretches, (piece) => piece.waits), look: this.waitLook };
    this.draw([...calls, waits], lane);
  }

  calls(stretches: Stretch[], depth: number, lane: Lane): void {
    this.draw([this.callsAt(stretches, depth)], lane);
  }

  counter(stretches: Stretch[], counter: number, lane: Lane): void {
    const { pen, legend } = this;
    const spans = spansOf(stretches, (piece) => piece.counters.at(counter));
    const most = spans.reduce((sofar, span) => Math.max(sofar, span.level), 0);
    const least = spans.reduce((sofar, span) => Math.min(sofar, span.level), 0);
    const pixelsPerUnit = most === least ? 0 : lane.height / (most - least);
    const zero = lane.top + lane.height + least * pixelsPerUnit;
    this.withoutReadings(spans, lane);
    pen.fillStyle = legend.palette.of("counter");
    for (const span of spans) {
      const [left, right] = this.scale.sides(span);
      pen.fillRect(left, zero, Math.max(right - left, 0.5), -span.level * pixelsPerUnit || -1);
    }
    pen.fillStyle = legend.palette.of("text");
    const { name, unit } = legend.timeline.counters[counter];
    const from = least < 0 ? `from ${amount(least, unit)} ` : "";
    const range = spans.length === 0 ? "no reading here" : `${from}up to ${amount(most, unit)}`;
    pen.fillText(`${name}, ${range}`, 4, lane.top + 8);
  }

  frame(interval: Interval, lane: Lane, colour = this.legend.palette.of("text")): void {
    const [left, right] = this.scale.sides(interval);
    if (right >= left) {
      this.pen.strokeStyle = colour;
      this.pen.lineWidth = 2;
      this.pen.strokeRect(left - 1, lane.top - 1, right - left + 2, lane.height + 2);
    }
  }

  private readonly callLook = remembering((what) => {
    const { palette, timeline, marked } = this.legend;
    const region = timeline.regions[what];
    const isMarked = region.name === marked;
    const fill = rgbOf(palette.of(isMarked ? "marked" : palette.shade(region)));
    return { fill, ink: palette.of("text"), label: region.short, isMarked };
  });

  private readonly waitLook = remembering((what) => {
    const { fill, ink } = this.legend.palette.wait(what);
    return { fill: rgbOf(fill), ink, label: this.legend.metrics[what].title, isMarked: false };
  });

  // The time before a counter's first reading and after its last is striped, so that it does not look like 0.
  private withoutReadings(spans: Span[], lane: Lane): void {
    const { pen, scale, legend } = this;
    const { start, end } = scale.window;
    const before = { start, end: spans.at(0)?.start ?? end };
    const after = { start: spans.at(-1)?.end ?? end, end };
    pen.fillStyle = stripes(pen, legend.palette.of("panel"), legend.palette.of("line"));
    for (const [left, right] of [scale.sides(before), scale.sides(after)]) {
      pen.fillRect(left, lane.top, Math.max(right - left, 0), lane.height);
    }
  }

  private callsAt(stretches: Stretch[], depth: number): Layer {
    return { spans: spansOf(stretches, (piece) => piece.calls.at(depth)), look: this.callLook };
  }

  private draw(layers: Layer[], lane: Lane): void {
    const { scale, strip } = this;
    const density = devicePixelRatio;
    for (const { spans, look } of layers) {
      for (const { start, end, what, isBlock, level } of spans) {
        const left = scale.x(start) * density;
        const right = scale.x(end) * density;
        const seam = right - left > 6 * density && !isBlock ? 0.6 * density : 0;
        const { fill, isMarked } = look(what);
        strip.add(left, right - seam, fill, level, isMarked);
      }
      strip.endLayer();
    }
    this.pen.fillStyle = this.stripes;
    strip.flush(this.pen, lane, 1 / density);
    const isCovered = new Uint8Array(Math.ceil(scale.width));
    for (const layer of layers.reverse()) {
      this.labels(layer, lane, isCovered);
    }
  }

  // A label goes into the widest part of its span that nothing lies over.
  private labels({ spans, look }: Layer, lane: Lane, covered: Uint8Array): void {
    for (const span of spans) {
      const left = Math.max(Math.round(this.scale.x(span.start)), 0);
      const right = Math.min(Math.round(this.scale.x(span.end)), covered.length);
      if (right - left >= narrowestLabel && !span.isBlock) {
        const free = widestGap(covered, left, right);
        const { ink, label } = look(span.what);
        if (free.width >= narrowestLabel) {
          this.pen.fillStyle = ink;
          writeFitting(this.pen, label, free.left + 4, middleOf(lane), free.width - 8);
        }
      }
      for (let x = left; x < right; x++) {
        covered[x] = 1;
      }
    }
  }
}

function widestGap(covered: Uint8Array, from: number, to: number): { left: number; width: number } {
  let widest = { left: from, width: 0 };
  for (let x = from, left = from; x <= to; x++) {
    if (x === to || covered[x] === 1) {
      widest = x - left > widest.width ? { left, width: x - left } : widest;
      left = x + 1;
    }
  }
  return widest;
}
