import { checked } from "../context";
import type { Chain, Step } from "../data/chain";
import { lengthOf, type Interval, type Wait } from "../data/piece";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import type { Metric } from "../data/types";
import type { State, Store } from "../state";
import type { Hit } from "./hit";
import { confined } from "./scale";

/** What the user can do in the timeline. Each command only changes the state. */
export class Commands {
  constructor(
    private readonly store: Store,
    private readonly timeline: Timeline,
    private readonly structure: Structure,
    private readonly metrics: Metric[],
  ) {}

  window(): Interval {
    const { from, to } = this.store.state;
    return from < to
      ? confined({ start: from, end: to }, this.timeline.whole)
      : this.timeline.whole;
  }

  locations(): number[] {
    const all = this.structure.locations;
    const only = this.store.state.only.filter((location) => location < all.length);
    return only.length > 0 ? only.sort((a, b) => a - b) : [...all.keys()];
  }

  /** Around a share of the window. */
  zoom(factor: number, around = 0.5): void {
    const window = this.window();
    const fixed = window.start + around * lengthOf(window);
    const length = lengthOf(
      confined({ start: 0, end: lengthOf(window) * factor }, this.timeline.whole),
    );
    const start = fixed - around * length;
    this.store.update(this.moveTo({ start, end: start + length }));
  }

  pan(windows: number): void {
    const { start, end } = this.window();
    const by = windows * (end - start);
    this.store.update(this.moveTo({ start: start + by, end: end + by }));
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

  select({ location, wait, stack }: Hit): void {
    if (wait) {
      this.selectWait(location, wait);
    } else {
      const names = stack.map((span) => this.timeline.regions[span.what].name);
      this.store.update({ location, path: this.structure.findPath(names), waiter: -1, wait: -1 });
    }
  }

  /** To the selected row's next or previous wait. */
  async stepWait(direction: 1 | -1): Promise<void> {
    const { state } = this.store;
    const location = Math.max(checked(state.location, this.structure.locations.length), 0);
    const window = this.window();
    const edge = direction > 0 ? window.start - 1 : window.end;
    const from = state.waiter === location && state.wait >= 0 ? state.wait : edge;
    const wait = await this.timeline.waitBeyond(location, from, direction);
    if (wait) {
      this.selectWait(location, wait);
    }
  }

  async why(chain: Chain): Promise<void> {
    const { waiter, wait, why } = this.store.state;
    const steps = waiter < 0 ? [] : await chain.from(waiter, wait, why + 1);
    const step = steps.at(why + 1);
    if (step) {
      this.store.update({ ...this.focusOn(step, steps[0].end), why: why + 1 });
    }
  }

  goTo(step: Step): void {
    this.store.update(this.focusOn(step, step.end));
  }

  private focusOn(step: Step, until: number): Partial<State> {
    const { only, open } = this.store.state;
    const { location } = step;
    const change = { location, ...this.bringIntoSight({ start: step.start, end: until }) };
    const rows = { only: only.length === 0 ? only : [...new Set([...only, location])] };
    if (step.kind === "wait") {
      return { ...change, ...rows, metric: this.metrics[step.metric].name, path: step.cause.path };
    }
    const path = step.kind === "work" ? (step.delay?.parts.at(0)?.path ?? -1) : -1;
    return { ...change, ...rows, metric: "time", path, open: [...new Set([...open, location])] };
  }

  // A block has several waits, so all that can be done is to look closer.
  private selectWait(location: number, wait: Wait): void {
    if (!wait.cause) {
      const slack = 4 * lengthOf(wait);
      const closer = this.moveTo({ start: wait.start - slack, end: wait.end + slack });
      this.store.update({ location, waiter: -1, wait: -1, ...closer });
      return;
    }
    const { start, end } = this.window();
    this.store.update({
      ...(wait.end > start && wait.start < end ? {} : this.bringIntoSight(wait)),
      location,
      metric: this.metrics[wait.what].name,
      path: wait.cause.path,
      waiter: location,
      wait: wait.start,
      why: 0,
    });
  }

  private bringIntoSight(interval: Interval): Partial<State> {
    const window = this.window();
    if (interval.start >= window.start && interval.end <= window.end) {
      return {};
    }
    const slack = Math.max(lengthOf(window) - lengthOf(interval), lengthOf(interval) / 4) / 2;
    return this.moveTo({ start: interval.start - slack, end: interval.end + slack });
  }

  private moveTo(window: Interval): Partial<State> {
    const { start, end } = confined(window, this.timeline.whole);
    return { from: start, to: end };
  }
}
