import type { Structure } from "./structure";
import type { Cells, Metric } from "./types";

/** A metric with its sub-metrics, or without them. */
export interface Measure {
  metric: number;
  isExclusive: boolean;
}

export type Fold = (sofar: number, value: number) => number;

// Zeros are not stored, so one stands for no value.
const folds: Record<Metric["fold"], Fold> = {
  sum: (sofar, value) => sofar + value,
  least: (sofar, value) => (sofar === 0 || value === 0 ? sofar + value : Math.min(sofar, value)),
  greatest: (sofar, value) => (sofar === 0 || value === 0 ? sofar + value : Math.max(sofar, value)),
};

// Times have six digits, so less than this is what rounding has left of a difference.
const roundingError = 1e-5;

export function childrenOf(metrics: Metric[], parent: number): number[] {
  return [...metrics.keys()].filter((metric) => metrics[metric].parent === parent);
}

/** Metric x call path x location. */
export class Profile {
  constructor(
    readonly metrics: Metric[],
    readonly structure: Structure,
    private readonly cells: Cells[],
  ) {}

  foldOf(metric: number): Fold {
    return folds[this.metrics[metric].fold];
  }

  hasValues(metric: number): boolean {
    return this.cells[metric].values.length > 0;
  }

  total(measure: Measure): number {
    return measure.isExclusive
      ? this.collect(measure, 1, () => 0)[0]
      : this.metrics[measure.metric].total;
  }

  /** Without callees. */
  byPath(measure: Measure): Float64Array {
    return this.collect(measure, this.structure.pathCount, (path) => path);
  }

  withCallees(metric: number, byPath: Float64Array): Float64Array {
    const fold = this.foldOf(metric);
    const sums = byPath.slice();
    for (let path = sums.length - 1; path >= 0; path--) {
      const parent = this.structure.parent(path);
      if (parent >= 0) {
        sums[parent] = fold(sums[parent], sums[path]);
      }
    }
    return sums;
  }

  byLocation(measure: Measure, isChosen: (path: number) => boolean): Float64Array {
    return this.collect(measure, this.structure.locations.length, (path, location) =>
      isChosen(path) ? location : -1,
    );
  }

  private summands(metric: number): number[] {
    const children = childrenOf(this.metrics, metric);
    const below = children.filter((child) => this.metrics[child].isSummand);
    return [metric, ...below.flatMap((child) => this.summands(child))];
  }

  private collect(
    { metric, isExclusive }: Measure,
    size: number,
    slotOf: (path: number, location: number) => number,
  ): Float64Array {
    const fold = this.foldOf(metric);
    const gather = (metrics: number[]): Float64Array => {
      const slots = new Float64Array(size);
      for (const { steps, paths, values } of metrics.map((each) => this.cells[each])) {
        for (let cell = 0, location = 0; cell < values.length; cell++) {
          location += steps[cell];
          const slot = slotOf(paths[cell], location);
          if (slot >= 0) {
            slots[slot] = fold(slots[slot], values[cell]);
          }
        }
      }
      return slots;
    };
    if (!isExclusive) {
      return gather(this.summands(metric));
    }
    const parts = childrenOf(this.metrics, metric).filter((each) => !this.metrics[each].isSummand);
    const taken = gather(parts.flatMap((part) => this.summands(part)));
    const tolerance = this.metrics[metric].unit === "s" ? roundingError : 0;
    return gather([metric]).map((own, slot) => {
      const rest = own - taken[slot];
      return Math.abs(rest) <= Math.abs(own) * tolerance ? 0 : rest;
    });
  }
}
