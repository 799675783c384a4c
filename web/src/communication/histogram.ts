import { gauge, h, notice } from "../ui/dom";
import { bytes, count, counted } from "../ui/format";

function sizesWith(digits: number): string {
  return digits < 2 ? `${digits} B` : `${bytes(2 ** (digits - 1))} to under ${bytes(2 ** digits)}`;
}

export function histogram(sizes: number[]): HTMLElement {
  const used = [...sizes.keys()].filter((digits) => sizes[digits] > 0);
  const most = Math.max(...sizes);
  const rows = [...sizes.keys()]
    .filter((digits) => digits >= used[0] && digits <= used[used.length - 1])
    .map((digits) =>
      h(
        "div",
        { class: "figure" },
        h("span", {}, sizesWith(digits)),
        gauge(sizes[digits] / most),
        h("span", { class: "number" }, count(sizes[digits])),
      ),
    );
  const all = sizes.reduce((sum, each) => sum + each, 0);
  const title = h("h2", {}, "Message sizes ", h("small", {}, counted(all, "message")));
  return h(
    "section",
    { class: "pane histogram" },
    h("div", { class: "head" }, title),
    all === 0
      ? notice("This run has no messages, and no collectives with a root.")
      : h("div", { class: "body" }, ...rows),
  );
}
