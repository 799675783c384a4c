// The overview's charts and the timeline's stretch say the same of a step.
import type { StepGroup } from "../data/types";
import { count, nanoseconds } from "./format";

/** Steps count from 0, as in SQL. */
export function stepName({ first, count: steps }: StepGroup): string {
  return steps === 1
    ? `Step ${count(first)}`
    : `Steps ${count(first)}–${count(first + steps - 1)}, per step`;
}

export function stepTimes({ length, waiting, imbalance }: StepGroup): string {
  return `${nanoseconds(length)}, waiting ${nanoseconds(waiting)}, imbalance ${nanoseconds(imbalance)}`;
}

export function causeTimes([most, mean]: [number, number]): string {
  return `most ${nanoseconds(most)}, mean ${nanoseconds(mean)}`;
}
