import type { Context } from "../context";
import type { View } from "../state";
import { h, notice } from "../ui/dom";
import { histogram } from "./histogram";
import { Matrix } from "./matrix";

export async function makeCommunication(context: Context): Promise<View> {
  const { report } = context;
  if (report.overview.whyNoTimeline !== "") {
    const why = `It is not known who sent what to whom. ${report.overview.whyNoTimeline}`;
    return { element: notice(why), show: () => undefined };
  }
  const traffic = await report.communication();
  const matrix = new Matrix(context, traffic, await report.structure());
  return {
    element: h("div", { class: "view communication" }, matrix.element, histogram(traffic.sizes)),
    show: (state) => matrix.show(state),
  };
}
