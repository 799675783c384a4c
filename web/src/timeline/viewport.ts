import { lengthOf, type Interval } from "../data/piece";
import type { State, Store } from "../state";
import { confined } from "./scale";

/** Which time and which rows the timeline shows. */
export class Viewport {
  constructor(
    private readonly store: Store,
    private readonly whole: Interval,
    private readonly locationCount: number,
  ) {}

  window(): Interval {
    const { from, to } = this.store.state;
    return from < to ? confined({ start: from, end: to }, this.whole) : this.whole;
  }

  locations(): number[] {
    const only = this.store.state.only.filter((location) => location < this.locationCount);
    return only.length > 0 ? only.sort((a, b) => a - b) : [...Array(this.locationCount).keys()];
  }

  /** Around a share of the window. */
  zoom(factor: number, around = 0.5): void {
    const window = this.window();
    const fixed = window.start + around * lengthOf(window);
    const length = lengthOf(confined({ start: 0, end: lengthOf(window) * factor }, this.whole));
    const start = fixed - around * length;
    this.store.update(this.movedTo({ start, end: start + length }));
  }

  pan(windows: number): void {
    const { start, end } = this.window();
    const by = windows * (end - start);
    this.store.update(this.movedTo({ start: start + by, end: end + by }));
  }

  fit(interval: Interval): void {
    const slack = Math.max(lengthOf(interval) / 8, 10);
    this.store.update(this.movedTo({ start: interval.start - slack, end: interval.end + slack }));
  }

  toggle(location: number): void {
    const { open } = this.store.state;
    const others = open.filter((each) => each !== location);
    if (location >= 0) {
      this.store.update({ location, open: open.includes(location) ? others : [...open, location] });
    }
  }

  stepRow(by: number): void {
    const rows = this.locations();
    const place = rows.indexOf(this.store.state.location) + by;
    this.store.update({ location: rows[Math.min(Math.max(place, 0), rows.length - 1)] });
  }

  // The rest give changes of the state, for a command to combine with its own.

  movedTo(window: Interval): Partial<State> {
    const { start, end } = confined(window, this.whole);
    return { from: start, to: end };
  }

  /** So that all of the interval is in sight. */
  holding(interval: Interval): Partial<State> {
    const window = this.window();
    if (interval.start >= window.start && interval.end <= window.end) {
      return {};
    }
    const slack = Math.max(lengthOf(window) - lengthOf(interval), lengthOf(interval) / 4) / 2;
    return this.movedTo({ start: interval.start - slack, end: interval.end + slack });
  }

  /** So that at least some of it is. */
  touching(interval: Interval): Partial<State> {
    const { start, end } = this.window();
    return interval.end > start && interval.start < end ? {} : this.holding(interval);
  }

  withRow(location: number): Partial<State> {
    const { only } = this.store.state;
    return only.length === 0 ? {} : { only: [...new Set([...only, location])] };
  }
}
