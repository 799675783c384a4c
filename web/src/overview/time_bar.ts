import type { Context } from "../context";
import { button, h, swatch } from "../ui/dom";
import { capitalised, percent, seconds } from "../ui/format";
import { patternsOf } from "../ui/palette";
import { exploreWhole } from "./links";

interface Share {
  metric: number;
  colour: string;
}

const shades: Partial<Record<string, string>> = {
  comp: "computing",
  device_time: "work-1",
  mpi: "mpi",
  omp_time: "threads",
  pthread_time: "threads",
  overhead: "line",
};

function sharesOf({ report, palette }: Context): Share[] {
  const { metrics, activities } = report.overview;
  const idle = metrics.findIndex(({ name, isWait }) => name === "omp_idle_threads" && !isWait);
  return [
    ...activities.map(({ kind, metric }) => ({
      metric,
      colour: `var(--${shades[kind] ?? "device"})`,
    })),
    ...(idle < 0 ? [] : [{ metric: idle, colour: "var(--idle)" }]),
    ...patternsOf(metrics).map((metric) => ({ metric, colour: palette.wait(metric).fill })),
  ];
}

export function timeBar(context: Context): HTMLElement {
  const { metrics, run } = context.report.overview;
  const all = run.allTime;
  const shares = sharesOf(context)
    .map((share) => ({ ...share, ...metrics[share.metric] }))
    .filter(({ total }) => total > 0.0005 * all);
  const parts = shares.map(({ title, total, colour }) =>
    h("span", { title, style: `flex:${(1000 * total) / all};background:${colour}` }),
  );
  const legend = shares.map(({ metric, name, title, total, colour }) =>
    h(
      "li",
      { "data-metric": name },
      swatch(colour),
      button(capitalised(title), () => exploreWhole(context, metric), { class: "link" }),
      h("span", { class: "number faint" }, seconds(total)),
      h("span", { class: "number" }, percent(total / all)),
    ),
  );
  return h(
    "div",
    {},
    h("h2", {}, "Where the time went ", h("small", {}, `${seconds(all)} in all`)),
    h("div", { class: "time-bar" }, ...parts),
    h("ul", { class: "shares" }, ...legend),
  );
}
