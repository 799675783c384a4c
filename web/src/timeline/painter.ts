import { overlap, within, type Interval, type Piece, type Span } from "../data/piece";
import type { Stretch, Timeline } from "../data/timeline";
import type { Metric } from "../data/types";
import { stripes, writeFitting, type Pen } from "../ui/canvas";
import { amount } from "../ui/format";
import type { Palette } from "../ui/palette";
import { middleOf, type Lane } from "./rows";
import type { Scale } from "./scale";

export interface Legend {
  palette: Palette;
  timeline: Timeline;
  metrics: Metric[];
  /** The name of the region that is to stand out. */
  marked?: string;
}

interface Look {
  fill: string;
  ink: string;
  label: string;
  isMarked?: boolean;
}

const narrowestLabel = 30;

/** The spans of one track, cut to their stretches. */
export function spansOf(stretches: Stretch[], track: (piece: Piece) => Span[] | undefined): Span[] {
  return stretches.flatMap((stretch) =>
    within(track(stretch.piece) ?? [], stretch).map((span) =>
      span.start < stretch.start || span.end > stretch.end
        ? { ...span, ...overlap(span, stretch) }
        : span,
    ),
  );
}

/** Draws tracks into lanes. A block is as strong as it is full. */
export class Painter {
  private readonly stripes: CanvasPattern | string;

  constructor(
    private readonly pen: Pen,
    private readonly scale: Scale,
    private readonly legend: Legend,
  ) {
    this.stripes = stripes(pen, legend.palette.of("chosen"), legend.palette.of("marked"));
  }

  /** Callees over their callers, and waits over all. */
  summary(stretches: Stretch[], lane: Lane): void {
    const depths = Math.max(0, ...stretches.map(({ piece }) => piece.calls.length));
    const layers = Array.from({ length: depths }, (_, depth) => ({
      spans: spansOf(stretches, (piece) => piece.calls.at(depth)),
      look: (span: Span) => this.callLook(span),
    }));
    const waits = spansOf(stretches, (piece) => piece.waits);
    layers.push({ spans: waits, look: (span) => this.waitLook(span) });
    for (const { spans, look } of layers) {
      this.boxes(spans, look, lane);
    }
    const isCovered = new Uint8Array(Math.ceil(this.scale.width));
    for (const { spans, look } of layers.reverse()) {
      this.labels(spans, look, lane, isCovered);
    }
  }

  calls(stretches: Stretch[], depth: number, lane: Lane): void {
    const spans = spansOf(stretches, (piece) => piece.calls.at(depth));
    const look = (span: Span): Look => this.callLook(span);
    this.boxes(spans, look, lane);
    this.labels(spans, look, lane, new Uint8Array(Math.ceil(this.scale.width)));
  }

  counter(stretches: Stretch[], counter: number, lane: Lane): void {
    const { pen, legend } = this;
    const spans = spansOf(stretches, (piece) => piece.counters.at(counter));
    const most = spans.reduce((sofar, span) => Math.max(sofar, Math.abs(span.level)), 0);
    pen.fillStyle = legend.palette.of("counter");
    for (const span of spans) {
      const [left, right] = this.scale.sides(span);
      const height = most === 0 ? 0 : (lane.height * Math.abs(span.level)) / most;
      pen.fillRect(left, lane.top + lane.height - height, Math.max(right - left, 0.5), height);
    }
    pen.fillStyle = legend.palette.of("text");
    pen.fillText(`up to ${amount(most, legend.timeline.counters[counter].unit)}`, 4, lane.top + 8);
  }

  frame(interval: Interval, lane: Lane, colour = this.legend.palette.of("text")): void {
    const [left, right] = this.scale.sides(interval);
    if (right >= left) {
      this.pen.strokeStyle = colour;
      this.pen.lineWidth = 2;
      this.pen.strokeRect(left - 1, lane.top - 1, right - left + 2, lane.height + 2);
    }
  }

  private callLook(span: Span): Look {
    const { palette, timeline, marked } = this.legend;
    const region = timeline.regions[span.what];
    const fill = palette.of(palette.shade(region));
    return { fill, ink: palette.of("text"), label: region.short, isMarked: region.name === marked };
  }

  private waitLook(span: Span): Look {
    return { ...this.legend.palette.wait(span.what), label: this.legend.metrics[span.what].title };
  }

  private boxes(spans: Span[], look: (span: Span) => Look, lane: Lane): void {
    const { pen } = this;
    for (const span of spans) {
      const [left, right] = this.scale.sides(span);
      const seam = right - left > 6 && !span.isBlock ? 0.6 : 0;
      pen.globalAlpha = Math.min(span.level, 1);
      const { fill, isMarked } = look(span);
      pen.fillStyle = isMarked ? this.stripes : fill;
      pen.fillRect(left, lane.top, Math.max(right - left - seam, 0.1), lane.height);
    }
    pen.globalAlpha = 1;
  }

  // A label goes into the widest part of its span that nothing lies over.
  private labels(spans: Span[], look: (span: Span) => Look, lane: Lane, covered: Uint8Array): void {
    for (const span of spans) {
      const [from, to] = this.scale.sides(span);
      const left = Math.max(Math.round(from), 0);
      const right = Math.min(Math.round(to), covered.length);
      if (right - left >= narrowestLabel && !span.isBlock) {
        const free = widestGap(covered, left, right);
        const { ink, label } = look(span);
        this.pen.fillStyle = ink;
        writeFitting(this.pen, label, free.left + 4, middleOf(lane), free.width - 8);
      }
      covered.fill(1, left, Math.max(right, left));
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
