import type { Context } from "../context";
import { childrenOf } from "../data/profile";
import type { Metric } from "../data/types";
import { button, h, swatch } from "../ui/dom";
import { capitalised, percent, seconds } from "../ui/format";
import { colouredPatterns, otherWaits, patternsOf } from "../ui/palette";

interface Share {
  title: string;
  metric: string;
  seconds: number;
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

function isUnder(metrics: Metric[], metric: number, ancestor: number): boolean {
  return metric >= 0 && (metric === ancestor || isUnder(metrics, metrics[metric].parent, ancestor));
}

/** The kinds of time, less the waits that lie in them. */
function activities(metrics: Metric[], patterns: number[]): Share[] {
  const indexOf = (name: string): number => metrics.findIndex((each) => each.name === name);
  return [...childrenOf(metrics, indexOf("execution")), indexOf("overhead")].map((metric) => {
    const { name, title, total, ofServices } = metrics[metric];
    const waited = patterns
      .filter((pattern) => isUnder(metrics, pattern, metric))
      .reduce((sum, pattern) => sum + metrics[pattern].total, 0);
    return {
      title: waited > 0 ? `${title}, not waiting` : title,
      metric: name,
      seconds: total - ofServices - waited,
      colour: `var(--${shades[name] ?? "device"})`,
    };
  });
}

function sharesOf({ report, palette }: Context): Share[] {
  const { metrics } = report.overview;
  const patterns = patternsOf(metrics);
  const waits = patterns.map((pattern) => {
    const { title, name, total } = metrics[pattern];
    return { title, metric: name, seconds: total, colour: palette.wait(pattern).fill };
  });
  const rest = waits.splice(colouredPatterns).reduce((sum, wait) => sum + wait.seconds, 0);
  const others = { title: "other waits", metric: "time", seconds: rest, colour: otherWaits.fill };
  const idle = metrics
    .filter(({ name, isWait }) => name === "omp_idle_threads" && !isWait)
    .map(({ title, name, total }) => ({
      title,
      metric: name,
      seconds: total,
      colour: "var(--idle)",
    }));
  return [...activities(metrics, patterns), ...idle, ...waits, others];
}

export function timeBar(context: Context): HTMLElement {
  const all = context.report.overview.run.allTime;
  const shares = sharesOf(context).filter((share) => share.seconds > 0.0005 * all);
  const parts = shares.map(({ title, seconds, colour }) =>
    h("span", { title, style: `flex:${(1000 * seconds) / all};background:${colour}` }),
  );
  const legend = shares.map((share) => {
    const explore = (): void =>
      context.store.update({ view: "explorer", metric: share.metric, path: -1, location: -1 });
    return h(
      "li",
      { "data-metric": share.metric },
      swatch(share.colour),
      button(capitalised(share.title), explore, { class: "link" }),
      h("span", { class: "number faint" }, seconds(share.seconds)),
      h("span", { class: "number" }, percent(share.seconds / all)),
    );
  });
  return h(
    "div",
    {},
    h("h2", {}, "Where the time went ", h("small", {}, `${seconds(all)} in all`)),
    h("div", { class: "time-bar" }, ...parts),
    h("ul", { class: "shares" }, ...legend),
  );
}
