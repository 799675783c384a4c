import type { Context } from "../context";
import type { View } from "../state";
import { Choice, h } from "../ui/dom";
import { CallPane } from "./call_pane";
import { MetricPane } from "./metric_pane";
import { SystemPane } from "./system_pane";

const hint =
  "Each pane breaks down what is selected on its left. A closed node includes what is under it; " +
  "an open one does not.";

export async function makeExplorer(context: Context): Promise<View> {
  const profile = await context.report.profile();
  const metrics = new MetricPane(context, profile);
  const calls = new CallPane(context, profile);
  const system = new SystemPane(context, profile);
  const units = new Choice("Units", { false: "Values", true: "Percent" }, (choice) => {
    context.store.update({ percent: choice === "true" });
  });
  const toolbar = h(
    "div",
    { class: "toolbar" },
    units.element,
    h("span", { class: "faint" }, hint),
  );
  const panes = h("div", { class: "panes" }, metrics.element, calls.element, system.element);
  return {
    element: h("div", { class: "view explorer" }, toolbar, panes),
    show: (state) => {
      units.show(String(state.percent));
      const measure = metrics.show(state);
      system.show(state, measure, calls.show(state, measure));
    },
  };
}
