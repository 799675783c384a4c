import { isSame, lengthOf, momentAt, overlap, within, type Interval, type Span } from "./piece";
import type { Structure } from "./structure";
import type { Timeline } from "./timeline";
import type { Link } from "./types";

/** A call, or in a summarised file a block of several. */
export interface Call extends Span {
  location: number;
  depth: number;
  /** Outermost first. */
  callers: Span[];
}

/** One end of a message or a launch. */
export interface End {
  link: Link;
  isArrival: boolean;
}

export function otherEnd({ link, isArrival }: End): End {
  return { link, isArrival: !isArrival };
}

export function placeOf({ link, isArrival }: End): { location: number; time: number } {
  return isArrival
    ? { location: link.to, time: link.received }
    : { location: link.from, time: link.sent };
}

/** How the state names a call. */
export function nameOf({ location, depth, start, end }: Call): number[] {
  return [location, depth, start, end];
}

// Where one call ends as the next begins, a message arrives in the first. All else is the second's.
function holds(span: Span, end: End): boolean {
  const isReceive = end.isArrival && !end.link.isLaunch;
  return lengthOf(span) === 0 || placeOf(end).time !== (isReceive ? span.start : span.end);
}

/** Finds single calls, as exactly as the file or the server has them. */
export class Calls {
  constructor(
    private readonly timeline: Timeline,
    private readonly structure: Structure,
  ) {}

  /** The innermost call at that time, down to `depth`. */
  async at(location: number, time: number, depth = Infinity): Promise<Call | undefined> {
    return (await this.touching(location, time))
      .filter((call) => call.depth <= depth && call.end > time)
      .at(-1);
  }

  async named([location, depth, start, end]: number[]): Promise<Call | undefined> {
    // A block may begin in the time of a finer piece, or end in it.
    for (const time of [start, Math.floor((start + end) / 2), end - 1]) {
      const calls = await this.touching(location, time);
      const call = calls.find((each) => each.depth === depth && isSame(each, { start, end }));
      if (call) {
        return call;
      }
    }
    return undefined;
  }

  /** The next or the previous call at the same depth. */
  async neighbour(
    call: Interval & Pick<Call, "location" | "depth">,
    direction: 1 | -1,
  ): Promise<Call | undefined> {
    const { location, depth } = call;
    const { whole, isServed } = this.timeline;
    let range = direction > 0 ? { ...whole, start: call.end } : { ...whole, end: call.start };
    for (;;) {
      const span = (await this.timeline.detail(location, range))
        .flatMap((stretch) => within(stretch.piece.calls.at(depth) ?? [], stretch))
        .filter(({ start, end }) => (direction > 0 ? end > call.end : start < call.start))
        .at(direction > 0 ? 0 : -1);
      // A server blends a long range, and has the single calls of a shorter one.
      if (!span?.isBlock || !isServed || isSame(overlap(span, range), range)) {
        return span && this.named([location, depth, span.start, span.end]);
      }
      range = overlap(span, range);
    }
  }

  /** The call that sends, receives or launches, or the work that is launched. */
  async holding(end: End): Promise<Call | undefined> {
    const { location, time } = placeOf(end);
    const calls = await this.touching(location, time);
    const able = calls.filter((call) => this.canHaveEnds(call));
    const holders = able.filter((call) => holds(call, end));
    const shortestFirst = (holders.length > 0 ? holders : able).sort(
      (a, b) => lengthOf(a) - lengthOf(b),
    );
    return shortestFirst.at(0) ?? calls.at(-1);
  }

  /** The ends of messages and launches that lie in a call, in order. */
  async endsIn(call: Call): Promise<End[]> {
    const links = this.canHaveEnds(call) ? await this.timeline.linksAt(call.location, call) : [];
    const ends: End[] = [];
    for (const end of links.flatMap((link) =>
      [false, true].map((isArrival) => ({ link, isArrival })),
    )) {
      if (await this.isIn(call, end)) {
        ends.push(end);
      }
    }
    return ends.sort((a, b) => placeOf(a).time - placeOf(b).time);
  }

  /** The program's own functions hold many messages, but none is theirs. */
  canHaveEnds({ location, what, isBlock }: Call): boolean {
    const isOwnCode = this.timeline.regions[what].kind === "user";
    return !isBlock && (!isOwnCode || !this.structure.locations[location].isThread);
  }

  private async isIn(call: Call, end: End): Promise<boolean> {
    const { location, time } = placeOf(end);
    if (location !== call.location || time < call.start || time > call.end) {
      return false;
    }
    if (time > call.start && time < call.end) {
      return true;
    }
    const holder = await this.holding(end);
    return (
      holder !== undefined &&
      (holder.depth === call.depth
        ? isSame(holder, call)
        : holder.callers.some((each) => isSame(each, call)))
    );
  }

  // Callers come before their callees.
  private async touching(location: number, time: number): Promise<Call[]> {
    const start = Math.max(Math.min(Math.floor(time), this.timeline.whole.end - 1), 0);
    const stretches = await this.timeline.detail(location, { start, end: start + 1 });
    const tracks = (stretches.at(0)?.piece.calls ?? []).map((track) =>
      within(track, momentAt(time)),
    );
    return tracks.flatMap((spans, depth) =>
      spans.map((span) => {
        const callers = tracks.slice(0, depth).flatMap((outer) => callerOf(span, outer));
        return { ...span, location, depth, callers };
      }),
    );
  }
}

// A block may reach beyond the call that is drawn above it.
function callerOf(span: Span, outer: Span[]): Span[] {
  const around = outer.filter(({ start, end }) => start <= span.start && end >= span.end);
  return (around.length > 0 ? around : outer).slice(-1);
}
