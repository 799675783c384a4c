import type { Context } from "../context";
import type { UserPattern } from "../data/types";
import { button, h, type Child } from "../ui/dom";
import { wordsRow } from "./card";
import { exploreWhole } from "./links";

export function patternCard(context: Context, pattern: UserPattern): HTMLElement {
  const explore = (label: string, name: string): Child => {
    const metric = context.report.overview.metrics.findIndex((each) => each.name === name);
    return button(label, () => exploreWhole(context, metric));
  };
  const heading = h("h3", {}, h("span", { class: "badge" }, "Pattern"), pattern.headline);
  const words = h(
    "dl",
    {},
    ...wordsRow("Mostly in", pattern.place),
    ...wordsRow("Because", pattern.because),
    ...wordsRow("Try", pattern.advice),
  );
  const actions = h(
    "p",
    { class: "actions" },
    pattern.place !== "" && explore("Explore the pattern", pattern.metric),
    pattern.because !== "" && explore("Explore its causes", `delay_${pattern.metric}`),
  );
  return h("article", { class: "card" }, h("div", { class: "words" }, heading, words, actions));
}
