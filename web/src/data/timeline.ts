import { lengthOf, unpack, unpackLinks, type Interval, type Piece, type Wait } from "./piece";
import type { Server } from "./server";
import type { Link, PackedContents, PackedPiece, Region, TimelinePart } from "./types";

/** A stretch of time, with the finest piece that has it. */
export interface Stretch extends Interval {
  piece: Piece;
}

const mostRowsPerRequest = 512;

function windowQuery(rows: number[], window: Interval, resolution = 1): Record<string, string> {
  return {
    from: `${Math.max(0, Math.floor(window.start))}`,
    to: `${Math.max(0, Math.ceil(window.end))}`,
    resolution: `${Math.floor(resolution)}`,
    rows: rows.slice(0, mostRowsPerRequest).join(","),
  };
}

/** Where pieces come from: the file, or the server of `waitscope view`. */
export class Timeline {
  readonly whole: Interval;
  readonly regions: Region[];
  readonly counters: TimelinePart["counters"];
  readonly isServed: boolean;
  private readonly packed = new Map<number, PackedPiece[]>();
  private readonly unpacked = new Map<number, Piece[]>();

  constructor(
    part: TimelinePart,
    private readonly server: Server,
  ) {
    this.whole = { start: part.start, end: Math.max(part.end, part.start + 1) };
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
    const query = windowQuery(locations, window, resolution);
    for (const packed of await this.server.ask("window", query)) {
      const piece = unpack(packed);
      const wider = this.pieces(packed.location).filter((old) => lengthOf(old) > lengthOf(piece));
      this.unpacked.set(packed.location, [...wider.slice(0, 1), piece]);
    }
  }

  /** As fine as can be had, without changing what is at hand. */
  async detail(location: number, window: Interval): Promise<Stretch[]> {
    return stretchesOf(await this.finestPieces(location, window), window);
  }

  /** The nearest wait that starts after or before `time`. In a file, it may be a block. */
  async waitBeyond(location: number, time: number, direction: 1 | -1): Promise<Wait | undefined> {
    const nearest = direction > 0 ? 0 : -1;
    if (!this.isServed) {
      return this.drawnWaits(location)
        .filter((wait) => direction * (wait.start - time) > 0)
        .at(nearest);
    }
    const rest =
      direction > 0 ? { start: time + 1, end: this.whole.end } : { start: 0, end: time - 1 };
    const starts =
      lengthOf(rest) < 0 ? [] : await this.server.ask("waits", windowQuery([location], rest));
    const start = starts.at(nearest);
    return start === undefined ? undefined : this.waitAt(location, start);
  }

  /** The wait that starts then. Where a file has none, a block that does. */
  async waitAt(location: number, start: number): Promise<Wait | undefined> {
    const waits = (await this.finestPieces(location, { start, end: start + 1 }))
      .flatMap((piece) => [...piece.waits, ...piece.unfed])
      .filter((wait) => wait.start === start);
    return waits.find((wait) => !wait.isBlock) ?? waits.at(0);
  }

  /** Those that leave the location in the window, or arrive at it. A file may lack some. */
  async linksAt(location: number, window: Interval): Promise<Link[]> {
    if (this.isServed) {
      return this.server.ask("links", windowQuery([location], window));
    }
    const has = (time: number): boolean => time >= window.start && time <= window.end;
    const ofPieces = [...this.packed.values()]
      .flat()
      .map((piece) =>
        unpackLinks(piece).filter(
          ({ from, sent, to, received }) =>
            (from === location && has(sent)) || (to === location && has(received)),
        ),
      );
    // The pieces of a location overlap, so a link may be in several.
    const earlier = new Set<string>();
    return ofPieces.flatMap((links) => {
      const fresh = links.filter((link) => !earlier.has(JSON.stringify(link)));
      fresh.forEach((link) => earlier.add(JSON.stringify(link)));
      return fresh;
    });
  }

  /** Whether this is a file that had no room for all messages and launches. */
  lacksLinks(): boolean {
    return [...this.packed.values()].some(([whole]) => whole.linksLeftOut > 0);
  }

  /** Only a server has these. */
  async exactContents(locations: number[], window: Interval): Promise<PackedContents[]> {
    const rows: PackedContents[] = [];
    for (let first = 0; first < locations.length; first += mostRowsPerRequest) {
      rows.push(
        ...(await this.server.ask("contents", windowQuery(locations.slice(first), window))),
      );
    }
    return rows;
  }

  private async finestPieces(location: number, window: Interval): Promise<Piece[]> {
    return this.isServed
      ? (await this.server.ask("window", windowQuery([location], window))).map(unpack)
      : this.pieces(location);
  }

  // In order, each from the finest piece that has its start.
  private drawnWaits(location: number): Wait[] {
    return this.stretches(location, this.whole).flatMap(({ piece, start, end }) =>
      piece.waits.filter((wait) => wait.start >= start && wait.start < end),
    );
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
