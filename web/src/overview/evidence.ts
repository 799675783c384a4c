// What a card draws besides its worst wait.
import type { Context } from "../context";
import type { Evidence, Finding } from "../data/types";
import { BarChart } from "../ui/bar_chart";
import { button, gauge, h, type Child } from "../ui/dom";
import { count, nanoseconds, seconds, withArrows } from "../ui/format";
import { causeTimes, stepName } from "../ui/step_words";
import { explore, showSteps } from "./links";

const height = 76;

function unitOf(name: string): string {
  if (!name.includes(",")) {
    return "rank";
  }
  return name.includes(", thread ") ? "thread" : "stream";
}

function byLocation(context: Context, { metric, perBar, bars }: Evidence): BarChart {
  const unit = unitOf(bars[0].name);
  const valuesOf = (areCausers: boolean): number[] =>
    bars.map((bar) => (bar.isCauser === areCausers ? bar.seconds : 0));
  const isMixed = bars.some(({ isCauser }) => !isCauser);
  return new BarChart(context.palette, {
    title: `The cause's time on each ${unit}`,
    height,
    series: [
      { title: isMixed ? "Waited for" : "", colour: "accent", values: valuesOf(true) },
      { title: "", colour: "gauge", values: valuesOf(false) },
    ],
    format: seconds,
    label: (bar) => bars[bar].name.replace("Rank ", "").replace(", thread ", "."),
    describe: (bar) =>
      `${bars[bar].name}${perBar > 1 ? `, the largest of ${perBar}` : ""}: ${seconds(bars[bar].seconds)}`,
    open: (bar) => explore(context, { metric, path: -1, location: bars[bar].location }),
  });
}

function bySteps(context: Context, { cause }: Finding, evidence: Evidence): BarChart {
  const { steps, metrics } = context.report.overview;
  const selection = { focus: metrics[evidence.metric].focus, path: cause?.path ?? -1 };
  return new BarChart(context.palette, {
    title: "Over the steps",
    height,
    series: [
      { title: "Most", colour: "accent", values: evidence.steps.map(([most]) => most) },
      { title: "Mean", colour: "gauge", values: evidence.steps.map(([, mean]) => mean) },
    ],
    format: nanoseconds,
    label: (bar) => count(steps[bar].first),
    describe: (bar) => `${stepName(steps[bar])}: ${causeTimes(evidence.steps[bar])}`,
    open: (bar) => showSteps(context, steps[bar], selection),
  });
}

export function chartsOf(context: Context, finding: Finding): BarChart[] {
  const { evidence } = finding;
  if (!evidence) {
    return [];
  }
  const isInSteps = evidence.steps.some(([most]) => most > 0);
  return [
    byLocation(context, evidence),
    ...(isInSteps ? [bySteps(context, finding, evidence)] : []),
  ];
}

/** The run's time as recorded, and as each replay has it. */
export function replayedTimes({ report }: Context, { replays }: Finding): Child {
  const recorded = report.overview.run.seconds;
  const runs = [
    { title: "As recorded", time: recorded },
    ...replays.map(({ change, gain }) => ({ title: `With ${change}`, time: recorded - gain })),
  ];
  const longest = Math.max(...runs.map(({ time }) => time));
  const rows = runs.map(({ title, time }) =>
    h(
      "div",
      { class: "run" },
      title,
      h("span", { class: "number" }, seconds(time)),
      gauge(time / longest),
    ),
  );
  return (
    replays.length > 0 && h("div", { class: "replays" }, h("h4", {}, "The run, replayed"), ...rows)
  );
}

export function contributions(context: Context, finding: Finding): HTMLElement[] {
  return finding.parts.map((part) => {
    const name = withArrows(part.name);
    const target = { metric: part.metric, path: part.path, location: -1 };
    return h(
      "dd",
      { class: "part" },
      h("span", { class: "number" }, seconds(part.seconds)),
      gauge(part.seconds / finding.seconds),
      part.metric < 0 ? name : button(name, () => explore(context, target), { class: "link" }),
    );
  });
}
