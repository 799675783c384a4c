import type { Structure } from "../data/structure";
import { button, fill, h, notice } from "../ui/dom";
import type { Palette } from "../ui/palette";
import { titleOf, type CallValues } from "./call_values";
import type { Reading } from "./reading";

interface Frame {
  path: number;
  depth: number;
  /** Both are shares of the graph's width. */
  left: number;
  width: number;
}

const narrowest = 0.003;

/** Callees hang under their callers. The selected path is stretched to the whole width. */
export class FlameGraph {
  readonly element = h("div", { class: "flame" });

  constructor(
    private readonly structure: Structure,
    private readonly palette: Palette,
    private readonly onSelect: (path: number) => void,
  ) {}

  show(values: CallValues, reading: Reading, selected: number): void {
    const hadFocus = this.element.contains(document.activeElement);
    const frames = this.layOut(values, selected);
    const buttons = frames.map((frame) => this.buttonFor(frame, values, reading, selected));
    const isEmpty = values.withCallees.every((value) => value === 0);
    fill(
      this.element,
      isEmpty
        ? [notice("This is zero everywhere. A metric that is open leaves out its sub-metrics.")]
        : buttons,
    );
    if (hadFocus) {
      buttons[frames.findIndex(({ path }) => path === selected)].focus();
    }
  }

  private layOut(values: CallValues, selected: number): Frame[] {
    const trunk = [selected];
    while (trunk[0] >= 0) {
      trunk.unshift(this.structure.parent(trunk[0]));
    }
    const frames = trunk.map((path, depth) => ({ path, depth, left: 0, width: 1 }));
    const size = (path: number): number => (path < 0 ? 0 : Math.abs(values.withCallees[path]));
    for (let next = frames.length - 1; next < frames.length; next++) {
      const caller = frames[next];
      const callees = values.callees(caller.path);
      // Differences of both signs, and maxima, can add up to more than their caller has.
      const sum = callees.reduce((sofar, callee) => sofar + size(callee), 0);
      let left = caller.left;
      for (const path of callees) {
        const width = (caller.width * size(path)) / Math.max(size(caller.path), sum);
        if (width >= narrowest) {
          frames.push({ path, depth: caller.depth + 1, left, width });
          left += width;
        }
      }
    }
    return frames;
  }

  private buttonFor(
    { path, depth, left, width }: Frame,
    values: CallValues,
    reading: Reading,
    selected: number,
  ): HTMLElement {
    const region = path < 0 ? undefined : this.structure.region(path);
    const value = path < 0 ? "" : reading.text(values.withCallees[path]);
    const shade = region ? this.palette.shade(region) : "empty";
    const place = `left:${100 * left}%;width:${100 * width}%;--depth:${depth}`;
    return button(region ? `${region.short}  ${value}` : "All", () => this.onSelect(path), {
      title: region ? `${titleOf(region)}\n${value}` : "",
      "aria-pressed": `${path === selected}`,
      class: width < 0.04 ? "narrow" : "",
      style: `${place};background:var(--${shade})`,
    });
  }
}
