import type { Context } from "../context";
import { childrenOf, type Measure, type Profile } from "../data/profile";
import type { Metric } from "../data/types";
import type { State } from "../state";
import { button, fill, h, type Child } from "../ui/dom";
import { capitalised, seconds, withArrows } from "../ui/format";
import { Reading } from "./reading";
import { Tree, type Forest } from "./tree";

// A finding's contributions are named after functions, whose case matters.
export function titleOf({ title, name }: Metric): string {
  return name.includes(":cause:") ? withArrows(title) : capitalised(title);
}

export class MetricPane {
  readonly element: HTMLElement;
  private readonly tree: Tree;
  private readonly explanation = h("div", { class: "explanation" });
  /** The metrics with any values, by their parents. */
  private readonly children = new Map<number, number[]>();

  constructor(
    private readonly context: Context,
    private readonly profile: Profile,
  ) {
    const { metrics } = profile;
    this.tree = new Tree("Metrics", (metric, ownMetric) => {
      context.store.update({ metric: metrics[Math.max(metric, 0)].name, ownMetric });
    });
    this.findChildren(-1);
    const head = h("div", { class: "head" }, h("h2", {}, "Metric"));
    this.element = h("section", { class: "pane" }, head, this.tree.element, this.explanation);
  }

  /** Returns what is selected. */
  show(state: State): Measure {
    const { metrics } = this.profile;
    const listed = [...this.children.values()].flat();
    const named = listed.find((each) => metrics[each].name === state.metric);
    const metric = named ?? this.children.get(-1)?.at(0) ?? 0;
    const focus = metrics[metric].focus || state.focus;
    this.tree.show(this.forest(state, focus), metric, state.ownMetric);
    const { name, explanation, advice, sketch } = this.profile.metrics[metric];
    fill(this.explanation, [
      h("b", {}, titleOf(metrics[metric])),
      " ",
      metrics[metric].focus === "" && h("code", {}, name),
      h(
        "p",
        {},
        ...explanation.split("`").map((text, odd) => (odd % 2 ? h("code", {}, text) : text)),
      ),
      this.shares(metric),
      sketch !== "" && h("pre", {}, sketch),
      advice !== "" && h("p", {}, `Try ${advice}.`),
    ]);
    return { metric, isExclusive: state.ownMetric };
  }

  // A finding's closed node hides what it is made of, and how that compares with the whole run.
  private shares(metric: number): Child {
    const { metrics } = this.profile;
    const isNotable = (child: number): boolean =>
      metrics[child].total >= metrics[metric].total / 100;
    const items = (this.children.get(metric) ?? []).filter(isNotable).map((child) => {
      const { name, title, total, pattern } = metrics[child];
      const select = (): void => this.context.store.update({ metric: name });
      const whole = pattern >= 0 && `, of ${seconds(metrics[pattern].total)} in the whole run`;
      return h(
        "li",
        {},
        `${seconds(total)} `,
        button(withArrows(title), select, { class: "link" }),
        whole,
      );
    });
    return metrics[metric].focus !== "" && items.length > 0 && h("ul", {}, ...items);
  }

  private findChildren(parent: number): boolean {
    const { metrics } = this.profile;
    const children = childrenOf(metrics, parent).filter(
      (child) => this.findChildren(child) || this.profile.hasValues(child),
    );
    if (parent >= 0 && metrics[parent].focus !== "") {
      children.sort((a, b) => metrics[b].total - metrics[a].total);
    }
    this.children.set(parent, children);
    return children.length > 0;
  }

  // As on the cards, a time is a share of all time. The profile's metrics include the time of services.
  // Anything else is a share of its root.
  private wholeOf(metric: number): number {
    const { parent, total, unit, focus } = this.profile.metrics[metric];
    const { allTime, serviceTime } = this.context.report.overview.run;
    if (unit === "s" && allTime > 0) {
      return allTime + (focus === "" ? serviceTime : 0);
    }
    return parent < 0 ? total : this.wholeOf(parent);
  }

  private forest(state: State, focus: string): Forest {
    const { metrics } = this.profile;
    const rootsOf = (wanted: string): number[] =>
      (this.children.get(-1) ?? []).filter((root) => metrics[root].focus === wanted);
    const roots = [...(focus === "" ? [] : rootsOf(focus)), ...rootsOf("")];
    return {
      children: (metric) => (metric < 0 ? roots : (this.children.get(metric) ?? [])),
      parent: (metric) => metrics[metric].parent,
      item: (metric, isExclusive) => {
        const { name, unit } = metrics[metric];
        const reading = new Reading(unit, this.wholeOf(metric), state.percent);
        return reading.item(
          titleOf(metrics[metric]),
          name,
          this.profile.total({ metric, isExclusive }),
        );
      },
    };
  }
}
