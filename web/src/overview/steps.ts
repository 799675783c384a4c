import type { Context } from "../context";
import { BarChart } from "../ui/bar_chart";
import { count, counted, nanoseconds } from "../ui/format";
import { stepName, stepTimes } from "../ui/step_words";
import { showSteps } from "./links";

/** There is none if the run has no steps. */
export function stepChart(context: Context): BarChart | undefined {
  const { steps } = context.report.overview;
  const last = steps.at(-1);
  return (
    last &&
    new BarChart(context.palette, {
      title: counted(last.first + last.count, "step"),
      height: 92,
      series: [
        { title: "Time", colour: "computing", values: steps.map(({ length }) => length) },
        {
          title: "A thread's mean waiting",
          colour: "waiting",
          values: steps.map(({ waiting }) => waiting),
        },
        {
          title: "Imbalance: the busiest thread's work, less the mean",
          colour: "text",
          isLine: true,
          values: steps.map(({ imbalance }) => imbalance),
        },
      ],
      format: nanoseconds,
      label: (bar) => count(steps[bar].first),
      describe: (bar) => `${stepName(steps[bar])}: ${stepTimes(steps[bar])}`,
      open: (bar) => showSteps(context, steps[bar], { focus: "" }),
    })
  );
}
