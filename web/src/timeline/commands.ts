import { checked } from "../context";
import { nameOf, otherEnd, type Call, type Calls, type End } from "../data/calls";
import type { Chain, Step } from "../data/chain";
import { lengthOf, momentAt, overlap, type Interval, type Wait } from "../data/piece";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import type { Metric } from "../data/types";
import type { State, Store } from "../state";
import type { Hit } from "./hit";
import type { Viewport } from "./viewport";

export interface Sources {
  timeline: Timeline;
  structure: Structure;
  metrics: Metric[];
  chain: Chain;
  calls: Calls;
}

const noWait = { waiter: -1, wait: -1, why: 0 };

/** The state's selected stretch, if it has one. */
export function stretchOf({ stretch }: State, whole: Interval): Interval | undefined {
  const [start, end] = [Math.min(...stretch), Math.max(...stretch)];
  const inside = overlap({ start, end }, whole);
  return stretch.length === 2 && lengthOf(inside) > 0 ? inside : undefined;
}

/** What the user can select in the timeline. Each command only changes the state. */
export class Commands {
  constructor(
    private readonly store: Store,
    private readonly viewport: Viewport,
    private readonly sources: Sources,
  ) {}

  /** The selected wait, and the steps that "Why?" has added to it. */
  steps({ waiter, wait, why }: Pick<State, "waiter" | "wait" | "why">): Promise<Step[]> {
    const isSelected = this.isLocation(waiter) && wait >= 0;
    return isSelected ? this.sources.chain.from(waiter, wait, why) : Promise.resolve([]);
  }

  /** The selected call, or else the one in which the selected wait lies. */
  async call(state: Pick<State, "call" | "waiter" | "wait">): Promise<Call | undefined> {
    const { calls } = this.sources;
    if (state.call.length === 4 && this.isLocation(state.call[0])) {
      return calls.named(state.call);
    }
    const step = (await this.steps({ ...state, why: 0 })).at(0);
    return step?.kind === "wait" ? calls.at(step.location, step.start) : undefined;
  }

  async select({ location, time, depth, wait }: Hit): Promise<void> {
    if (wait) {
      this.selectWait(location, wait);
    } else {
      const call = await this.sources.calls.at(location, time, depth);
      this.store.update(
        call ? this.selectionOf(call) : { location, path: -1, call: [], ...noWait },
      );
    }
  }

  clear(): void {
    this.store.update({ path: -1, call: [], stretch: [], ...noWait });
  }

  /** To the selected row's next or previous wait: from the selected one if that is in sight. */
  async stepWait(direction: 1 | -1): Promise<void> {
    const { state } = this.store;
    const location = this.row();
    const window = this.viewport.window();
    const selected =
      state.waiter === location ? (await this.steps({ ...state, why: 0 })).at(0) : undefined;
    const isInSight = selected && selected.end >= window.start && selected.start <= window.end;
    const edge = direction > 0 ? window.start - 1 : window.end;
    const from = isInSight ? selected.start : edge;
    const wait = await this.sources.timeline.waitBeyond(location, from, direction);
    if (wait) {
      this.selectWait(location, wait);
    }
  }

  /** To the next or previous call at the same depth, or else to the one in the middle of the row. */
  async stepCall(direction: 1 | -1): Promise<void> {
    const { calls } = this.sources;
    const { start, end } = this.viewport.window();
    const { state } = this.store;
    const location = this.row();
    const selected = await this.call(state);
    if (selected?.location === location) {
      this.goToCall(await calls.neighbour(selected, direction));
      return;
    }
    // A stream or a worker is in no call between its pieces of work.
    const isWaiting = state.waiter === location && state.wait >= 0;
    const time = isWaiting ? state.wait : Math.round((start + end) / 2);
    const gap = { location, depth: 0, ...momentAt(time) };
    this.goToCall((await calls.at(location, time)) ?? (await calls.neighbour(gap, direction)));
  }

  /** To the other end of a message or a launch: by default, of the selected call's first one. */
  async follow(end?: End): Promise<void> {
    const { calls } = this.sources;
    const call = end ? undefined : await this.call(this.store.state);
    const start = call ? (await calls.endsIn(call)).at(0) : end;
    this.goToCall(start && (await calls.holding(otherEnd(start))));
  }

  async why(): Promise<void> {
    const { state } = this.store;
    const why = state.why + 1;
    const steps = await this.steps({ ...state, why });
    const step = steps.at(why);
    if (step) {
      this.store.update({ ...this.focusOn(step, steps[0].end), why });
    }
  }

  goTo(step: Step): void {
    this.store.update(this.focusOn(step, step.end));
  }

  /** To the stretch, or else to the wait with its chain, or else to the call. */
  async zoomToSelection(): Promise<void> {
    const stretch = stretchOf(this.store.state, this.sources.timeline.whole);
    const selected = stretch ?? (await this.waitOrCall());
    if (selected) {
      this.viewport.fit(selected);
    }
  }

  /** Makes a stretch of the selected wait or call, or else of all that is in sight. */
  async markStretch(): Promise<void> {
    const { start, end } = (await this.waitOrCall()) ?? this.viewport.window();
    this.store.update({ stretch: [start, end] });
  }

  /** By a share of the window. A new stretch begins in its middle. */
  moveEndOfStretch(by: number): void {
    const window = this.viewport.window();
    const middle = (window.start + window.end) / 2;
    const { stretch } = this.store.state;
    const [fixed, moving] = stretch.length === 2 ? stretch : [middle, middle];
    this.selectStretch(fixed, moving + by * lengthOf(window));
  }

  selectStretch(from: number, to: number): void {
    const { start, end } = this.sources.timeline.whole;
    const stretch = [from, to].map((time) => Math.min(Math.max(Math.round(time), start), end));
    this.store.update({ stretch });
  }

  private isLocation(location: number): boolean {
    return checked(location, this.sources.structure.locations.length) >= 0;
  }

  private row(): number {
    const { location } = this.store.state;
    return this.isLocation(location) ? location : this.viewport.locations()[0];
  }

  private async waitOrCall(): Promise<Interval | undefined> {
    const steps = await this.steps(this.store.state);
    const start = Math.min(...steps.map((step) => step.start));
    return steps.length > 0 ? { start, end: steps[0].end } : this.call(this.store.state);
  }

  private selectionOf(call: Call): Partial<State> {
    const { timeline, structure } = this.sources;
    const names = [...call.callers, call].map((span) => timeline.regions[span.what].name);
    return {
      location: call.location,
      path: structure.findPath(names),
      call: nameOf(call),
      ...noWait,
    };
  }

  private goToCall(call: Call | undefined): void {
    if (call) {
      const sight = { ...this.viewport.touching(call), ...this.viewport.withRow(call.location) };
      this.store.update({ ...this.selectionOf(call), ...sight });
    }
  }

  private focusOn(step: Step, until: number): Partial<State> {
    const { location } = step;
    const sight = this.viewport.holding({ start: step.start, end: until });
    const change = { location, ...sight, ...this.viewport.withRow(location) };
    if (step.kind === "wait") {
      return { ...change, metric: this.sources.metrics[step.metric].name, path: step.cause.path };
    }
    const path = step.kind === "work" ? (step.delay?.parts.at(0)?.path ?? -1) : -1;
    const open = [...new Set([...this.store.state.open, location])];
    return { ...change, metric: "time", path, open };
  }

  // A server has the single waits of a block, so there a closer look shows them.
  private selectWait(location: number, wait: Wait): void {
    if (wait.isBlock && this.sources.timeline.isServed) {
      const slack = 4 * lengthOf(wait);
      const closer = this.viewport.movedTo({ start: wait.start - slack, end: wait.end + slack });
      this.store.update({ location, ...noWait, ...closer });
      return;
    }
    this.store.update({
      ...this.viewport.touching(wait),
      location,
      metric: this.sources.metrics[wait.what].name,
      path: wait.cause?.path ?? -1,
      waiter: location,
      wait: wait.start,
      why: 0,
      call: [],
    });
  }
}
