import type { PackedPiece } from "./types";

export interface Interval {
  start: number;
  end: number;
}

/** A call, a wait or a counter's reading, or a block of several short ones. */
export interface Span extends Interval {
  /** A region or a metric; in a block, the one with most of its time. */
  what: number;
  isBlock: boolean;
  /** The share of it that is filled, or a counter's value. */
  level: number;
}

export interface Cause {
  path: number;
  causer: number;
  /** When the waiter and the causer were last in step. */
  since: number;
  /** The start of the causer's own wait, if that is what made it late. */
  next: number | null;
}

export interface Wait extends Span {
  /** A block has none. */
  cause?: Cause;
}

export interface Link {
  sent: number;
  received: number;
  from: number;
  isLaunch: boolean;
}

function unpackTrack(numbers: number[], scale: number): Span[] {
  const spans: Span[] = [];
  for (let index = 0, end = 0; index < numbers.length; index += 4) {
    const start = end + numbers[index];
    const tag = numbers[index + 2];
    end = start + numbers[index + 1];
    const level = numbers[index + 3] * scale;
    spans.push({ start, end, what: Math.floor(tag / 2), isBlock: tag % 2 === 1, level });
  }
  return spans;
}

function unpackWaits(packed: PackedPiece): Wait[] {
  const waits: Wait[] = unpackTrack(packed.waits.at(0) ?? [], 0.001);
  const { causes } = packed;
  let index = 0;
  for (const wait of waits.filter(({ isBlock }) => !isBlock)) {
    const since = wait.start - causes[index + 2];
    const next = causes[index + 3] === 0 ? null : wait.end - causes[index + 3];
    wait.cause = { path: causes[index], causer: causes[index + 1], since, next };
    index += 4;
  }
  return waits;
}

function unpackLinks(numbers: number[]): Link[] {
  const links: Link[] = [];
  for (let index = 0, received = 0; index < numbers.length; index += 3) {
    received += numbers[index];
    const tag = numbers[index + 2];
    const sent = received - numbers[index + 1];
    links.push({ sent, received, from: Math.floor(tag / 2), isLaunch: tag % 2 === 1 });
  }
  return links;
}

/** A stretch of one location's tracks. What is shorter than `resolution` is in blocks. */
export interface Piece extends Interval {
  resolution: number;
  waits: Wait[];
  critical: Span[];
  /** By depth. */
  calls: Span[][];
  counters: Span[][];
  links: Link[];
  linksLeftOut: number;
}

export function unpack(packed: PackedPiece): Piece {
  return {
    start: packed.from,
    end: packed.to,
    resolution: packed.resolution,
    waits: unpackWaits(packed),
    critical: unpackTrack(packed.critical.at(0) ?? [], 0.001),
    calls: packed.calls.map((track) => unpackTrack(track, 0.001)),
    counters: packed.counters.map((track) => unpackTrack(track, 1)),
    links: unpackLinks(packed.links),
    linksLeftOut: packed.linksLeftOut,
  };
}

export function lengthOf({ start, end }: Interval): number {
  return end - start;
}

export function overlap(a: Interval, b: Interval): Interval {
  return { start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) };
}

/** The index of the first element that passes, in a list where all after it pass too. */
export function firstThat<Element>(list: Element[], passes: (each: Element) => boolean): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/** The spans of a track that touch the interval. */
export function within<Kind extends Interval>(track: Kind[], { start, end }: Interval): Kind[] {
  return track.slice(
    firstThat(track, (span) => span.end >= start),
    firstThat(track, (span) => span.start > end),
  );
}
