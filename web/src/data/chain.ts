import type { Cause, Delay, Interval, Wait } from "./piece";
import type { Timeline } from "./timeline";

export interface WaitStep extends Interval {
  kind: "wait";
  location: number;
  metric: number;
  cause: Cause;
  /** The delay that led here from the wait before. */
  through?: WorkStep;
}

/** What the causer did since it was last in step with the waiter. */
export interface WorkStep extends Interval {
  kind: "work";
  location: number;
  waiter: number;
  /** Null if the analysis did not trace the wait. */
  delay: Delay | null;
}

/** The causer waited too, where this file has only blocks. */
export interface HiddenStep extends Interval {
  kind: "hidden";
  location: number;
  through: WorkStep;
}

/** Several short waits, which this file does not tell apart. */
export interface BlockStep extends Interval {
  kind: "block";
  location: number;
  /** The pattern that has most of them. */
  metric: number;
  waiting: number;
}

export type Step = WaitStep | WorkStep | HiddenStep | BlockStep;

/** Follows a wait back to the work that started it, along what the cause analysis found. */
export class Chain {
  constructor(private readonly timeline: Timeline) {}

  /** The wait that starts there and then, and up to `count` steps behind it. */
  async from(location: number, start: number, count: number): Promise<Step[]> {
    const wait = await this.timeline.waitAt(location, start);
    const first = wait?.isBlock ? blockStep(location, wait) : waitStep(location, wait);
    const steps: Step[] = first ? [first] : [];
    for (let last = steps.at(-1); last?.kind === "wait" && steps.length <= count;) {
      last = await this.behind(last);
      steps.push(last);
    }
    return steps;
  }

  private async behind(wait: WaitStep): Promise<Step> {
    const { causer, next } = wait.cause;
    const through = workStep(wait);
    if (next === null) {
      return through;
    }
    const step = waitStep(causer, await this.timeline.waitAt(causer, next));
    return step
      ? { ...step, through }
      : { kind: "hidden", location: causer, start: next, end: wait.end, through };
  }
}

function waitStep(location: number, wait: Wait | undefined): WaitStep | undefined {
  if (!wait?.cause) {
    return undefined;
  }
  const { start, end, what: metric, cause } = wait;
  return { kind: "wait", location, start, end, metric, cause };
}

function blockStep(location: number, { start, end, what: metric, level }: Wait): BlockStep {
  return { kind: "block", location, start, end, metric, waiting: level * (end - start) };
}

function workStep({ location: waiter, cause, end }: WaitStep): WorkStep {
  const { causer, since, delay } = cause;
  const until = delay ? since + delay.length : end;
  return { kind: "work", location: causer, waiter, start: since, end: until, delay };
}
