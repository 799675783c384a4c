import type { Context } from "../context";
import type { Structure } from "../data/structure";
import type { CommunicationPart } from "../data/types";
import type { State } from "../state";
import { button, fill, gauge, h, notice } from "../ui/dom";
import { count } from "../ui/format";
import { blockAround, formats, measureOf, type Measure } from "./traffic";

const mostListed = 50;

/** The largest pairs of ranks by the matrix's measure, however many ranks its cells stand for. */
export class TopPairs {
  readonly element: HTMLElement;
  private readonly body = h("div", { class: "body" });
  private readonly number = h("small");
  private measure?: Measure;

  constructor(
    private readonly context: Context,
    private readonly traffic: CommunicationPart,
    private readonly structure: Structure,
  ) {
    const title = h("h2", {}, "Largest pairs ", this.number);
    this.element = h(
      "section",
      { class: "pane pairs" },
      h("div", { class: "head" }, title),
      this.body,
    );
  }

  show(state: State): void {
    const measure = measureOf(state, this.traffic);
    if (measure === this.measure) {
      return;
    }
    this.measure = measure;
    const values = this.traffic.pairs[measure];
    const kept = [...values.keys()].filter((pair) => values[pair] > 0);
    const largest = kept.sort((a, b) => values[b] - values[a]).slice(0, mostListed);
    const isComplete = values.length === this.traffic.allPairs;
    this.number.textContent = `of ${isComplete ? "" : "at least "}${count(kept.length)}`;
    const rows = largest.map((pair) =>
      h(
        "div",
        { class: "figure" },
        this.link(pair, measure),
        gauge(values[pair] / values[largest[0]]),
        h("span", { class: "number" }, formats[measure](values[pair])),
      ),
    );
    const nothing =
      measure === "waited" ? "No rank waits for another." : "No rank sends any to another.";
    fill(this.body, rows.length > 0 ? rows : [notice(nothing)]);
  }

  private link(pair: number, measure: Measure): HTMLElement {
    const [from, to] = [this.traffic.pairs.from[pair], this.traffic.pairs.to[pair]];
    const text = measure === "waited" ? `Rank ${to} waits for ${from}` : `Rank ${from} to ${to}`;
    const select = (): void =>
      this.context.store.update({
        location: this.structure.firstLocationOf(to),
        peer: from,
        block: blockAround(this.traffic, from, to),
      });
    return button(text, select, { class: "link" });
  }
}
