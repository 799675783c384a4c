import { lengthOf, unpack, type Interval, type Piece, type Wait } from "./piece";
import type { PackedPiece, Region, TimelinePart } from "./types";

/** A stretch of time, with the finest piece that has it. */
export interface Stretch extends Interval {
  piece: Piece;
}

const mostRowsPerRequest = 512;

/** What src/report/server.cpp answers on the routes that the page asks. */
interface Answers {
  window: PackedPiece[];
  waits: number[];
}

async function ask<Route extends keyof Answers>(
  route: Route,
  rows: number[],
  window: Interval,
  resolution = 1,
): Promise<Answers[Route]> {
  const query = new URLSearchParams({
    token: new URLSearchParams(location.search).get("token") ?? "",
    from: `${Math.max(0, Math.floor(window.start))}`,
    to: `${Math.max(0, Math.ceil(window.end))}`,
    resolution: `${Math.floor(resolution)}`,
    rows: rows.slice(0, mostRowsPerRequest).join(","),
  });
  const response = await fetch(`${route}?${query.toString()}`).catch(() => null);
  if (!response?.ok) {
    throw new Error(
      "waitscope view does not answer any more. Start it again, and use its new URL.",
    );
  }
  return (await response.json()) as Answers[Route];
}

/** Where pieces come from: the file, or the server of `waitscope view`. */
export class Timeline {
  readonly whole: Interval;
  readonly regions: Region[];
  readonly counters: TimelinePart["counters"];
  readonly isServed: boolean;
  private readonly packed = new Map<number, PackedPiece[]>();
  private readonly unpacked = new Map<number, Piece[]>();

  constructor(part: TimelinePart) {
    this.whole = { start: 0, end: Math.max(part.length, 1) };
    this.regions = part.regions;
    this.counters = part.counters;
    this.isServed = part.pieces === undefined;
    for (const piece of part.pieces ?? []) {
      this.packed.set(piece.location, [...(this.packed.get(piece.location) ?? []), piece]);
    }
  }

  /** Those that are at hand. */
  pieces(location: number): Piece[] {
    const pieces = this.unpacked.get(location) ?? (this.packed.get(location) ?? []).map(unpack);
    this.unpacked.set(location, pieces);
    return pieces;
  }

  stretches(location: number, window: Interval): Stretch[] {
    return stretchesOf(this.pieces(location), window);
  }

  /** Brings a window to hand. The widest piece stays, to show while the next one is on its way. */
  async load(locations: number[], window: Interval, resolution: number): Promise<void> {
    for (const packed of await ask("window", locations, window, resolution)) {
      const piece = unpack(packed);
      const wider = this.pieces(packed.location).filter((old) => lengthOf(old) > lengthOf(piece));
      this.unpacked.set(packed.location, [...wider.slice(0, 1), piece]);
    }
  }

  /** As fine as can be had, without changing what is at hand. */
  async detail(location: number, window: Interval): Promise<Stretch[]> {
    return this.isServed
      ? stretchesOf((await ask("window", [location], window)).map(unpack), window)
      : this.stretches(location, window);
  }

  /** The nearest wait that starts after or before `time`. In a file, it may be a block. */
  async waitBeyond(location: number, time: number, direction: 1 | -1): Promise<Wait | undefined> {
    const nearest = direction > 0 ? 0 : -1;
    if (!this.isServed) {
      return this.stretches(location, this.whole)
        .flatMap(({ piece, start, end }) =>
          piece.waits.filter((wait) => wait.end > start && wait.start < end),
        )
        .filter((wait) => direction * (wait.start - time) > 0)
        .at(nearest);
    }
    const rest =
      direction > 0 ? { start: time + 1, end: this.whole.end } : { start: 0, end: time - 1 };
    const starts = lengthOf(rest) < 0 ? [] : await ask("waits", [location], rest);
    const start = starts.at(nearest);
    return start === undefined ? undefined : this.waitAt(location, start);
  }

  /** Finds none if the wait is inside a block. */
  async waitAt(location: number, start: number): Promise<Wait | undefined> {
    const pieces = this.isServed
      ? (await ask("window", [location], { start, end: start + 1 })).map(unpack)
      : this.pieces(location);
    return pieces
      .flatMap((piece) => [...piece.waits, ...piece.unfed])
      .find((wait) => wait.start === start && !wait.isBlock);
  }
}

function stretchesOf(pieces: Piece[], window: Interval): Stretch[] {
  const inner = pieces
    .flatMap((piece) => [piece.start, piece.end])
    .filter((time) => time > window.start && time < window.end);
  const cuts = [...new Set([window.start, ...inner, window.end])].sort((a, b) => a - b);
  const finestFirst = [...pieces].sort(
    (a, b) => a.resolution - b.resolution || a.linksLeftOut - b.linksLeftOut,
  );
  const stretches: Stretch[] = [];
  for (let index = 1; index < cuts.length; index++) {
    const [start, end] = [cuts[index - 1], cuts[index]];
    const piece = finestFirst.find((each) => each.start <= start && each.end >= end);
    const last = stretches.at(-1);
    if (last && last.piece === piece) {
      last.end = end;
    } else if (piece) {
      stretches.push({ start, end, piece });
    }
  }
  return stretches;
}
