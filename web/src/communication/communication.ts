import type { Context } from "../context";
import type { View } from "../state";
import { h, notice } from "../ui/dom";
import { histogram } from "./histogram";
import { Matrix } from "./matrix";
import { TopPairs } from "./top_pairs";

export async function makeCommunication(context: Context): Promise<View> {
  const { report } = context;
  if (report.overview.whyNoTimeline !== "") {
    const why = `It is not known who sent what to whom. ${report.overview.whyNoTimeline}`;
    return { element: notice(why), show: () => undefined };
  }
  const traffic = await report.communication();
  const structure = await report.structure();
  const matrix = new Matrix(context, traffic, structure);
  const pairs = new TopPairs(context, traffic, structure);
  const panes = [matrix.element, pairs.element, histogram(traffic.sizes)];
  return {
    element: h("div", { class: "view communication" }, ...panes),
    show: (state) => {
      matrix.show(state);
      pairs.show(state);
    },
  };
}
