import type { Link, PackedDelay, PackedPiece } from "./types";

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

/** The causer's work in one call path, of which it did more than the waiter. */
export interface DelayPart {
  /** -1 for the sum of the smallest ones. */
  path: number;
  spent: number;
  extra: number;
  /** How much of the wait the analysis charges to it. */
  share: number;
}

/** What fills the time from when the two were last in step until the causer is ready. */
export interface Delay {
  length: number;
  /** The causer's own waiting, and its share of the wait. */
  waiting: number;
  waitingShare: number;
  /** The causer's time outside all recorded regions. */
  outside: number;
  /** The share of the wait that is charged to nothing. */
  unexplained: number;
  /** With the waiter's work. All the work of a lock's holder or of a device counts. */
  isCompared: boolean;
  /** The largest first. */
  parts: DelayPart[];
}

export interface Cause {
  path: number;
  causer: number;
  /** When the waiter and the causer were last in step. */
  since: number;
  /** The start of the causer's own wait, if that is what made it late. */
  next: number | null;
  delay: Delay | null;
}

export interface Wait extends Span {
  /** A block has none. */
  cause?: Cause;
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

function isTraced(packed: PackedDelay): packed is Exclude<PackedDelay, []> {
  return packed.length > 0;
}

function unpackDelay(packed: PackedDelay): Delay | null {
  if (!isTraced(packed)) {
    return null;
  }
  const [length, waiting, waitingShare, outside, unexplained, isCompared, ...rest] = packed;
  const parts = rest.map(([path, spent, extra, share]) => ({ path, spent, extra, share }));
  return { length, waiting, waitingShare, outside, unexplained, isCompared: isCompared > 0, parts };
}

function unpackWaits(packed: PackedPiece): Pick<Piece, "waits" | "unfed"> {
  const waits: Wait[] = unpackTrack(packed.waits.at(0) ?? [], 0.001);
  const unfed: Wait[] = unpackTrack(packed.unfed.at(0) ?? [], 0.001);
  const single = [...waits, ...unfed].filter(({ isBlock }) => !isBlock);
  single.forEach((wait, index) => {
    const [path, causer, before, toNext] = packed.causes.slice(4 * index, 4 * index + 4);
    const next = toNext === 0 ? null : wait.end - toNext;
    const delay = unpackDelay(packed.delays[index]);
    wait.cause = { path, causer, since: wait.start - before, next, delay };
  });
  return { waits, unfed };
}

export function unpackLinks({ location: to, links: numbers, messages }: PackedPiece): Link[] {
  const links: Link[] = [];
  for (let index = 0, received = 0, message = 0; index < numbers.length; index += 3) {
    received += numbers[index];
    const sent = received - numbers[index + 1];
    const from = Math.floor(numbers[index + 2] / 2);
    const isLaunch = numbers[index + 2] % 2 === 1;
    const [bytes, tag] = isLaunch ? [0, 0] : [messages[message++], messages[message++]];
    links.push({ sent, received, from, to, isLaunch, bytes, tag });
  }
  return links;
}

/** A stretch of one location's tracks. What is shorter than `resolution` is in blocks. */
export interface Piece extends Interval {
  resolution: number;
  waits: Wait[];
  /** Neither waits nor work: idle streams, forks and joins. They are not drawn, but "Why?" can lead through them. */
  unfed: Wait[];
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
    ...unpackWaits(packed),
    critical: unpackTrack(packed.critical.at(0) ?? [], 0.001),
    calls: packed.calls.map((track) => unpackTrack(track, 0.001)),
    counters: packed.counters.map((track) => unpackTrack(track, 1)),
    links: unpackLinks(packed),
    linksLeftOut: packed.linksLeftOut,
  };
}

export function lengthOf({ start, end }: Interval): number {
  return end - start;
}

export function overlap(a: Interval, b: Interval): Interval {
  return { start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) };
}

export function momentAt(time: number): Interval {
  return { start: time, end: time };
}

export function isSame(a: Interval, b: Interval): boolean {
  return a.start === b.start && a.end === b.end;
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
