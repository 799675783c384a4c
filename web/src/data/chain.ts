import {
  lengthOf,
  overlap,
  within,
  type Cause,
  type Interval,
  type Span,
  type Wait,
} from "./piece";
import type { Structure } from "./structure";
import type { Stretch, Timeline } from "./timeline";
import type { Region } from "./types";

export interface WaitStep extends Interval {
  kind: "wait";
  location: number;
  metric: number;
  cause: Cause;
}

/** The end of a chain: what the causer did since it was last in step with the waiter. */
export interface WorkStep extends Interval {
  kind: "work";
  location: number;
  waiter: number;
  /** Of the timeline; -1 if it was in no region. */
  region: number;
  /** The names of the region's callers and its own, outermost first. */
  stack: string[];
  spent: number;
  /** How much longer than the waiter, if that ran beside it. */
  extra: number | null;
  /** It rests on blocks, which count whole for their main regions. */
  isEstimate: boolean;
  /** The region is itself only the main one of blocks. */
  isBlend: boolean;
}

/** The causer waited too, where this file has only blocks. */
export interface HiddenStep extends Interval {
  kind: "hidden";
  location: number;
}

export type Step = WaitStep | WorkStep | HiddenStep;

/** The time in each region, without its callees and its waits. */
function timeByRegion(stretches: Stretch[], regions: Region[]): Map<number, number> {
  const times = new Map<number, number>();
  for (const stretch of stretches) {
    stretch.piece.calls.forEach((track, depth, tracks) => {
      for (const span of within(track, stretch)) {
        const part = overlap(span, stretch);
        let own = lengthOf(part) * span.level;
        const waits = regions[span.what].isWork ? [] : within(stretch.piece.waits, part);
        for (const inner of [...within(tracks.at(depth + 1) ?? [], part), ...waits]) {
          own -= lengthOf(overlap(inner, part)) * inner.level;
        }
        times.set(span.what, (times.get(span.what) ?? 0) + Math.max(own, 0));
      }
    });
  }
  return times;
}

function callersOf(region: number, stretches: Stretch[]): number[] {
  let longest = 0;
  let callers: number[] = [];
  for (const stretch of stretches) {
    stretch.piece.calls.forEach((track, depth, tracks) => {
      for (const span of within(track, stretch)) {
        const part = overlap(span, stretch);
        if (span.what === region && lengthOf(part) > longest) {
          const middle = (part.start + part.end) / 2;
          longest = lengthOf(part);
          callers = tracks
            .slice(0, depth)
            .flatMap((outer) => within(outer, { start: middle, end: middle }).slice(0, 1))
            .map((outer) => outer.what);
        }
      }
    });
  }
  return callers;
}

function blocksOf(stretch: Stretch): Span[] {
  return stretch.piece.calls.flatMap((track) =>
    within(track, stretch).filter((span) => span.isBlock),
  );
}

/** Follows a wait back to the work that started it. */
export class Chain {
  constructor(
    private readonly timeline: Timeline,
    private readonly structure: Structure,
  ) {}

  /** The wait that starts there and then, and up to `count` steps behind it. */
  async from(location: number, start: number, count: number): Promise<Step[]> {
    const first = waitStep(location, await this.timeline.waitAt(location, start));
    const steps: Step[] = first ? [first] : [];
    for (let last = steps.at(-1); last?.kind === "wait" && steps.length <= count;) {
      last = await this.behind(last);
      steps.push(last);
    }
    return steps;
  }

  private async behind(wait: WaitStep): Promise<Step> {
    const { causer, next } = wait.cause;
    if (next === null) {
      return this.workBehind(wait);
    }
    const step = waitStep(causer, await this.timeline.waitAt(causer, next));
    return step ?? { kind: "hidden", location: causer, start: next, end: wait.end };
  }

  private async workBehind(wait: WaitStep): Promise<WorkStep> {
    const { causer } = wait.cause;
    const [waiter, other] = [wait.location, causer].map((each) => this.structure.locations[each]);
    const start = await this.sinceBothRun(wait);
    const theirs = await this.afterStartUp(causer, { start, end: wait.end });
    const ranBeside = waiter.isThread && other.isThread;
    const ours =
      ranBeside && start < wait.start
        ? await this.afterStartUp(wait.location, { start, end: wait.start })
        : [];
    const ourTimes = await this.timesIn(wait.location, ours);
    const candidates = [...(await this.timesIn(causer, theirs))]
      .map(([region, spent]) => ({ region, spent, extra: spent - (ourTimes.get(region) ?? 0) }))
      .sort((a, b) => b.extra - a.extra);
    const { region, spent, extra } = candidates.at(0) ?? { region: -1, spent: 0, extra: 0 };
    const stack = region < 0 ? [] : [...callersOf(region, theirs), region];
    const isExact = this.timeline.isServed;
    return {
      kind: "work",
      location: causer,
      waiter: wait.location,
      start: theirs.at(0)?.start ?? start,
      end: wait.end,
      region,
      stack: stack.map((each) => this.timeline.regions[each].name),
      spent,
      extra: ranBeside ? extra : null,
      isEstimate: !isExact && [...theirs, ...ours].some((each) => blocksOf(each).length > 0),
      isBlend: !isExact && theirs.flatMap(blocksOf).some((block) => block.what === region),
    };
  }

  private async timesIn(location: number, stretches: Stretch[]): Promise<Map<number, number>> {
    const whole = stretches.at(0);
    return this.timeline.isServed && whole
      ? this.timeline.exactTimes(location, whole)
      : timeByRegion(stretches, this.timeline.regions);
  }

  // Ranks start at different times, and are in step only when they leave MPI_Init.
  private async afterStartUp(location: number, window: Interval): Promise<Stretch[]> {
    const stretches = await this.timeline.detail(location, window);
    const started = stretches
      .flatMap((stretch) => stretch.piece.calls.flatMap((track) => within(track, stretch)))
      .find(({ what }) => /^MPI_Init(_thread)?$/.test(this.timeline.regions[what].name))?.end;
    return started === undefined || started >= window.end
      ? stretches
      : stretches
          .filter(({ end }) => end > started)
          .map((stretch) => ({ ...stretch, start: Math.max(stretch.start, started) }));
  }

  // What a master did before it forked a worker has not made either wait for the other.
  private async sinceBothRun(wait: WaitStep): Promise<number> {
    const moment = { start: wait.end - 1, end: wait.end };
    let since = wait.cause.since;
    for (const location of [wait.location, wait.cause.causer]) {
      const { isThread, thread } = this.structure.locations[location];
      if (isThread && thread > 0) {
        const outermost = (await this.timeline.detail(location, moment)).at(0)?.piece.calls.at(0);
        since = Math.max(since, within(outermost ?? [], moment).at(0)?.start ?? 0);
      }
    }
    return Math.min(since, wait.start);
  }
}

function waitStep(location: number, wait: Wait | undefined): WaitStep | undefined {
  if (!wait?.cause) {
    return undefined;
  }
  const { start, end, what: metric, cause } = wait;
  return { kind: "wait", location, start, end, metric, cause };
}
