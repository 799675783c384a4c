import { within, type Span, type Wait } from "../data/piece";
import type { Timeline } from "../data/timeline";
import type { Metric } from "../data/types";
import { amount, capitalised, nanoseconds, percent } from "../ui/format";
import { contains, type Row } from "./rows";
import type { Scale } from "./scale";

/** What lies under a point. */
export interface Hit {
  location: number;
  time: number;
  /** That of its lane. The lane that sums a row up shows the innermost calls. */
  depth: number;
  wait?: Wait;
  /** Outermost first. */
  stack: Span[];
  counter?: number;
  reading?: Span;
}

export function hitIn(timeline: Timeline, row: Row, scale: Scale, x: number, y: number): Hit {
  const moment = { start: scale.time(x), end: scale.time(x) };
  const near = { start: scale.time(x - 2), end: scale.time(x + 2) };
  const piece = timeline.stretches(row.location, { ...near, start: moment.start }).at(0)?.piece;
  const lane = row.calls.findIndex((each) => contains(each, y));
  const depth = lane < 0 ? Infinity : lane;
  const counter = row.counters.find((each) => contains(each, y))?.counter;
  const hit: Hit = { location: row.location, time: moment.start, depth, counter, stack: [] };
  if (piece && counter !== undefined) {
    hit.reading = within(piece.counters.at(counter) ?? [], moment).at(0);
  } else if (piece) {
    hit.stack = piece.calls
      .slice(0, depth + 1)
      .flatMap((track) => within(track, moment).slice(0, 1));
    if (lane < 0) {
      hit.wait = within(piece.waits, moment).at(0) ?? within(piece.waits, near).at(0);
    }
  }
  return hit;
}

function extentOf(span: Span): string {
  const length = nanoseconds(span.end - span.start);
  return span.isBlock ? `several short ones, ${percent(span.level)} of ${length}` : length;
}

export function describeHit(hit: Hit, timeline: Timeline, metrics: Metric[]): string[] {
  const { wait, counter, reading } = hit;
  if (counter !== undefined) {
    const { name, unit } = timeline.counters[counter];
    return [`${name}: ${reading ? amount(reading.level, unit) : "no reading here"}`];
  }
  const calls = hit.stack.slice(-4).reverse();
  return [
    ...(wait ? [`${capitalised(metrics[wait.what].title)}: ${extentOf(wait)}`] : []),
    ...calls.map((span, index) => {
      const { name, short } = timeline.regions[span.what];
      return index === 0 ? `${name}: ${extentOf(span)}` : `← ${short}`;
    }),
  ];
}
