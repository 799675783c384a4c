import type { Standstill } from "../data/types";
import { h, type Child } from "../ui/dom";

export function standstillSection({ holders, groups, others }: Standstill): Child {
  const places = groups.map(({ headline, waitsFor, stack }) =>
    h(
      "li",
      {},
      h("strong", {}, headline),
      waitsFor !== "" && h("div", {}, `Waits for ${waitsFor}`),
      h("pre", {}, stack.join("\n")),
    ),
  );
  return (
    groups.length > 0 &&
    h(
      "section",
      { class: "standstill" },
      h("h2", {}, "Where it stood"),
      holders !== "" && h("p", {}, holders),
      h("ul", {}, ...places),
      others !== "" && h("p", {}, others),
    )
  );
}
