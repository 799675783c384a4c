// Where the overview's figures lead. Each link sets all that the figure depends on, whatever was
// selected before, so that the screen which opens has the same number.
import type { Context } from "../context";
import type { Interval } from "../data/piece";
import type { StepGroup, Target } from "../data/types";
import type { State } from "../state";

export function explore({ report, store }: Context, { metric, path, location }: Target): void {
  const { name, focus } = report.overview.metrics[metric];
  store.update({ view: "explorer", metric: name, focus, path, location, percent: false });
}

export function exploreWhole(context: Context, metric: number): void {
  explore(context, { metric, path: -1, location: -1 });
}

export function showInTimeline(
  { store }: Context,
  window: Interval,
  selection: Partial<State>,
): void {
  const nothing = { path: -1, waiter: -1, wait: -1, why: 0, call: [], stretch: [], only: [] };
  store.update({ view: "timeline", from: window.start, to: window.end, ...nothing, ...selection });
}

export function showSteps(
  context: Context,
  { start, end }: StepGroup,
  selection: Partial<State>,
): void {
  const slack = Math.ceil((end - start) / 8);
  const window = { start: Math.max(start - slack, 0), end: end + slack };
  showInTimeline(context, window, { stretch: [start, end], ...selection });
}
