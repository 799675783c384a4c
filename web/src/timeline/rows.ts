import { firstThat } from "../data/piece";
import type { Timeline } from "../data/timeline";

export interface Lane {
  top: number;
  height: number;
}

/** A location's lanes: one that sums it up, and if it is open, its call stack and counters. */
export interface Row extends Lane {
  location: number;
  isOpen: boolean;
  summary: Lane;
  calls: Lane[];
  counters: (Lane & { counter: number })[];
}

const callHeight = 17;
const counterHeight = 34;

export class Rows {
  readonly all: Row[] = [];
  readonly height: number;
  private readonly byLocation = new Map<number, Row>();

  constructor(timeline: Timeline, locations: number[], open: number[], room: number) {
    const pitch = Math.min(Math.max(Math.floor(room / locations.length), 18), 56);
    const gap = Math.round(pitch / 3.5);
    let top = 0;
    const take = (height: number, after = 0): Lane => {
      top += height + after;
      return { top: top - height - after, height };
    };
    for (const location of locations) {
      const start = take(Math.floor(gap / 2)).top;
      const isOpen = open.includes(location);
      const pieces = isOpen ? timeline.pieces(location) : [];
      const summary = take(pitch - gap, isOpen ? 4 : 0);
      const depth = Math.max(0, ...pieces.map((piece) => piece.calls.length));
      const calls = Array.from({ length: depth }, () => take(callHeight - 1, 1));
      const counters = [...timeline.counters.keys()]
        .filter((counter) => pieces.some((piece) => piece.counters.at(counter)?.length))
        .map((counter) => ({ counter, ...take(counterHeight - 2, 2) }));
      take(Math.ceil(gap / 2));
      const row = { location, isOpen, summary, calls, counters, top: start, height: top - start };
      this.all.push(row);
      this.byLocation.set(location, row);
    }
    this.height = top;
  }

  of(location: number): Row | undefined {
    return this.byLocation.get(location);
  }

  between(top: number, bottom: number): Row[] {
    return this.all.slice(
      firstThat(this.all, (row) => row.top + row.height > top),
      firstThat(this.all, (row) => row.top > bottom),
    );
  }
}

export function contains({ top, height }: Lane, y: number): boolean {
  return y >= top && y <= top + height;
}

export function middleOf({ top, height }: Lane): number {
  return top + height / 2;
}
