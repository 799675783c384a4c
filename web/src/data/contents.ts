import { lengthOf, overlap, within, type Interval, type Span } from "./piece";
import type { Stretch, Timeline } from "./timeline";

/** Nanoseconds in a region or a pattern. In a block, that is only the main one of several. */
export interface Share {
  what: number;
  isBlended: boolean;
  time: number;
}

export interface RowTimes {
  location: number;
  work: number;
  waiting: number;
}

/** What a stretch of time consists of. A function's time is without its callees. */
export class Contents {
  readonly rows: RowTimes[] = [];
  /** The length below which the file has blended calls here, or 0 if all is exact. */
  blendedBelow = 0;
  private readonly inFunctions = new Map<string, Share>();
  private readonly inPatterns = new Map<string, Share>();

  private constructor(private readonly timeline: Timeline) {}

  static async of(timeline: Timeline, locations: number[], window: Interval): Promise<Contents> {
    const contents = new Contents(timeline);
    if (timeline.isServed) {
      await contents.askServer(locations, window);
    } else {
      for (const location of locations) {
        const row = contents.addRow(location);
        timeline.stretches(location, window).forEach((each) => contents.addStretch(row, each));
      }
    }
    return contents;
  }

  get functions(): Share[] {
    return largestFirst(this.inFunctions);
  }

  get patterns(): Share[] {
    return largestFirst(this.inPatterns);
  }

  private async askServer(locations: number[], window: Interval): Promise<void> {
    for (const { location, regions, waits } of await this.timeline.exactContents(
      locations,
      window,
    )) {
      const row = this.addRow(location);
      for (const [what, time, waiting] of regions) {
        this.addCalls(row, { what, isBlended: false, time }, waiting);
      }
      for (const [what, time] of waits) {
        this.addWaits(row, { what, isBlended: false, time });
      }
    }
  }

  private addStretch(row: RowTimes, stretch: Stretch): void {
    const { calls, waits, unfed, resolution } = stretch.piece;
    const withoutWork = (part: Interval): number => filled(waits, part) + filled(unfed, part);
    const shareOf = ({ what, isBlock }: Span, time: number): Share => {
      this.blendedBelow = Math.max(this.blendedBelow, isBlock && time > 0 ? resolution : 0);
      return { what, isBlended: isBlock, time };
    };
    calls.forEach((track, depth) => {
      for (const span of within(track, stretch)) {
        const part = overlap(span, stretch);
        const callees = within(calls.at(depth + 1) ?? [], part);
        const time = span.level * lengthOf(part) - filled(callees, part);
        const waitingInCallees = sumOf(
          callees,
          (callee) => callee.level * withoutWork(overlap(callee, part)),
        );
        const waiting = span.level * withoutWork(part) - waitingInCallees;
        this.addCalls(row, shareOf(span, Math.max(time, 0)), Math.max(waiting, 0));
      }
    });
    for (const wait of within(waits, stretch)) {
      this.addWaits(row, shareOf(wait, filled([wait], stretch)));
    }
  }

  private addRow(location: number): RowTimes {
    const row = { location, work: 0, waiting: 0 };
    this.rows.push(row);
    return row;
  }

  private addCalls(row: RowTimes, share: Share, waiting: number): void {
    add(this.inFunctions, share);
    row.work += this.timeline.regions[share.what].isWork ? Math.max(share.time - waiting, 0) : 0;
  }

  private addWaits(row: RowTimes, share: Share): void {
    add(this.inPatterns, share);
    row.waiting += share.time;
  }
}

function sumOf(spans: Span[], valueOf: (span: Span) => number): number {
  return spans.reduce((sum, span) => sum + valueOf(span), 0);
}

/** How much of an interval a track fills. A block is taken to be evenly full. */
function filled(track: Span[], interval: Interval): number {
  return sumOf(within(track, interval), (span) => span.level * lengthOf(overlap(span, interval)));
}

function add(shares: Map<string, Share>, share: Share): void {
  const key = `${share.what} ${String(share.isBlended)}`;
  shares.set(key, { ...share, time: share.time + (shares.get(key)?.time ?? 0) });
}

function largestFirst(shares: Map<string, Share>): Share[] {
  return [...shares.values()].filter(({ time }) => time >= 1).sort((a, b) => b.time - a.time);
}
