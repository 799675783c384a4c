import { amount, percent } from "../ui/format";
import type { Item } from "./tree";

/** How a pane shows values: in their unit, or as shares of a whole. */
export class Reading {
  constructor(
    private readonly unit: string,
    private readonly whole: number,
    private readonly asPercent: boolean,
  ) {}

  text(value: number): string {
    if (value === 0) {
      return "0";
    }
    return this.asPercent && this.whole !== 0
      ? percent(value / this.whole)
      : amount(value, this.unit);
  }

  item(label: string, title: string, value: number): Item {
    const share = this.whole === 0 ? 0 : value / this.whole;
    return { label, title, value: this.text(value), share };
  }
}
