import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import { fill, h } from "../ui/dom";
import type { Lane, Row } from "./rows";

function placed({ top, height }: Lane): string {
  return `top:${top}px;height:${height}px`;
}

/** The names of the rows that are in sight. It is as tall as all rows, and so makes them scroll. */
export class Labels {
  readonly element = h("div", { class: "labels" });
  private key = "";

  constructor(
    private readonly structure: Structure,
    private readonly timeline: Timeline,
    private readonly onToggle: (location: number) => void,
  ) {}

  show(rows: Row[], selected: number): void {
    const key = JSON.stringify([rows, selected]);
    if (key !== this.key) {
      this.key = key;
      fill(
        this.element,
        rows.flatMap((row) => [this.name(row, selected), ...this.counterNames(row)]),
      );
    }
  }

  // The plot takes the keys, so these stay out of the tab order.
  private name({ location, isOpen, summary }: Row, selected: number): HTMLElement {
    const attributes = {
      role: "button",
      title: this.structure.fullNameOf(location),
      class: location === selected ? "selected" : "",
      "aria-expanded": `${isOpen}`,
      style: placed(summary),
    };
    const text = h("span", { class: "label" }, this.structure.nameOf(location));
    const element = h("div", attributes, h("span", { class: "twisty" }), text);
    element.addEventListener("click", () => this.onToggle(location));
    return element;
  }

  private counterNames(row: Row): HTMLElement[] {
    return row.counters.map((lane) => {
      const { name } = this.timeline.counters[lane.counter];
      const attributes = { class: "counter", title: name, style: placed(lane) };
      return h("div", attributes, h("span", { class: "label" }, name));
    });
  }
}
