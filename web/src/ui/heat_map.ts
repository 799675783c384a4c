import { penFor, roundStep, type Pen } from "./canvas";
import { button, fill, h, onKeys } from "./dom";
import type { Palette } from "./palette";
import { addTooltip } from "./tooltip";

export interface Grid {
  /** NaN leaves a gap. */
  values: number[];
  columns: number;
  /** Of a cell, in pixels. */
  size: number;
  /** A cell, or -1. */
  selected: number;
  /** Labels are a multiple of this apart. */
  columnsPerLabel?: number;
  rowLabel(row: number): string;
  columnLabel(column: number): string;
  describe(cell: number): string[];
  format(value: number): string;
}

export interface GridListener {
  select(cell: number): void;
  /** At a double click on the selected cell, or Enter. */
  open?(): void;
}

export const margin = { left: 44, top: 18, right: 14 };

/** Cells coloured by their values, with a scale. A zero stays empty. */
export class HeatMap {
  private readonly canvas: HTMLCanvasElement;
  private readonly scale = h("div", { class: "scale" });
  private readonly largest = h("p", { class: "caption largest" });
  private readonly caption = h("p", { class: "caption chosen", "aria-live": "polite" });
  readonly element: HTMLElement;
  private grid?: Grid;

  constructor(
    label: string,
    private readonly palette: Palette,
    private readonly listener: GridListener,
  ) {
    this.canvas = h("canvas", { tabindex: "0", role: "img", "aria-label": label });
    const parts = [this.largest, this.caption, this.canvas, this.scale];
    this.element = h("div", { class: "heat-map" }, ...parts);
    addTooltip(this.canvas, (x, y) => {
      const cell = this.cellAt(x, y);
      return this.grid && cell >= 0 ? this.grid.describe(cell) : [];
    });
    this.canvas.addEventListener("click", (event) => {
      const cell = this.cellAt(event.offsetX, event.offsetY);
      if (cell >= 0) {
        listener.select(cell);
      }
    });
    this.canvas.addEventListener("dblclick", () => listener.open?.());
    onKeys(this.canvas, {
      ArrowLeft: () => this.move(-1, 0),
      ArrowRight: () => this.move(1, 0),
      ArrowUp: () => this.move(0, -1),
      ArrowDown: () => this.move(0, 1),
      Enter: () => listener.open?.(),
    });
  }

  show(grid: Grid): void {
    this.grid = grid;
    const { values, columns, size } = grid;
    const rows = Math.ceil(values.length / columns);
    const width = margin.left + columns * size + margin.right;
    const pen = penFor(this.canvas, width, margin.top + rows * size + 6);
    const [least, most] = rangeOf(values);
    pen.translate(margin.left, margin.top);
    this.drawLabels(pen, grid, rows);
    const inner = size >= 8 ? size - 1 : size;
    values.forEach((value, cell) => {
      if (!Number.isNaN(value)) {
        const share = most > least ? (value - least) / (most - least) : 1;
        pen.fillStyle = value === 0 ? this.palette.of("empty") : this.palette.heat(share);
        pen.fillRect((cell % columns) * size, Math.floor(cell / columns) * size, inner, inner);
      }
    });
    if (grid.selected >= 0) {
      const [x, y] = [grid.selected % columns, Math.floor(grid.selected / columns)];
      pen.strokeStyle = this.palette.of("text");
      pen.lineWidth = 2;
      pen.strokeRect(x * size - 1, y * size - 1, inner + 2, inner + 2);
    }
    const bar = h("span", { class: "ramp", style: `background:${this.palette.heatGradient()}` });
    fill(this.scale, [grid.format(least), bar, grid.format(most)]);
    this.showCaptions(grid);
  }

  private showCaptions(grid: Grid): void {
    const { values, selected } = grid;
    const largest = values.reduce(
      (best, value, cell) => (Math.abs(value) > Math.abs(values[best]) ? cell : best),
      0,
    );
    const words = (cell: number): string => grid.describe(cell).join(" · ");
    const link = button(words(largest), () => this.listener.select(largest), { class: "link" });
    fill(this.largest, values[largest] === 0 ? ["All are zero."] : ["Largest: ", link]);
    this.caption.textContent = selected < 0 ? "None is selected." : `Selected: ${words(selected)}`;
  }

  // Over any gaps.
  private move(across: number, down: number): void {
    const { selected, columns, values } = this.grid ?? { selected: -1, columns: 1, values: [] };
    const stride = across + down * columns;
    let cell = selected < 0 ? 0 : selected + stride;
    while (Number.isNaN(values[cell])) {
      cell += stride;
    }
    if (cell >= 0 && cell < values.length) {
      this.listener.select(cell);
    }
  }

  private drawLabels(pen: Pen, grid: Grid, rows: number): void {
    pen.fillStyle = this.palette.of("faint");
    pen.textAlign = "center";
    const pitch = grid.columnsPerLabel ?? 1;
    const step = pitch * roundStep(36 / grid.size / pitch);
    for (let column = 0; column < grid.columns; column += step) {
      pen.fillText(grid.columnLabel(column), (column + 0.5) * grid.size, -9);
    }
    pen.textAlign = "right";
    for (let row = 0; row < rows; row += roundStep(24 / grid.size)) {
      pen.fillText(grid.rowLabel(row), -6, (row + 0.5) * grid.size);
    }
  }

  private cellAt(x: number, y: number): number {
    if (!this.grid || x < margin.left || y < margin.top) {
      return -1;
    }
    const { size, columns, values } = this.grid;
    const column = Math.floor((x - margin.left) / size);
    const cell = Math.floor((y - margin.top) / size) * columns + column;
    return column < columns && cell < values.length && !Number.isNaN(values[cell]) ? cell : -1;
  }
}

// The scale starts at zero if the values are nearly equal, so that noise does not look like a pattern.
function rangeOf(values: number[]): [least: number, most: number] {
  let least = Infinity;
  let most = -Infinity;
  for (const value of values.filter((each) => !Number.isNaN(each))) {
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  return [least > 0.99 * most ? Math.min(least, 0) : least, most];
}
