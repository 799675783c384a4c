import { penFor, roundStep, type Pen } from "./canvas";
import { fill, h, onKeys } from "./dom";
import { heat, rampGradient, type Palette } from "./palette";
import { addTooltip } from "./tooltip";

export interface Grid {
  values: ArrayLike<number> & Iterable<number>;
  columns: number;
  /** Of a cell, in pixels. */
  size: number;
  /** A cell, or -1. */
  selected: number;
  rowLabel(row: number): string;
  columnLabel(column: number): string;
  describe(cell: number): string[];
  format(value: number): string;
}

export const margin = { left: 44, top: 18, right: 14 };

/** Cells coloured by their values, with a scale. A zero stays empty. */
export class HeatMap {
  private readonly canvas: HTMLCanvasElement;
  private readonly scale = h("div", { class: "scale" });
  private readonly caption = h("p", { class: "caption", "aria-live": "polite" });
  readonly element: HTMLElement;
  private grid?: Grid;

  constructor(
    label: string,
    private readonly palette: Palette,
    onSelect: (cell: number) => void,
  ) {
    this.canvas = h("canvas", { tabindex: "0", role: "img", "aria-label": label });
    this.element = h("div", { class: "heat-map" }, this.canvas, this.scale, this.caption);
    addTooltip(this.canvas, (x, y) => {
      const cell = this.cellAt(x, y);
      return this.grid && cell >= 0 ? this.grid.describe(cell) : [];
    });
    const select = (cell: number): void => {
      if (cell >= 0 && cell < (this.grid?.values.length ?? 0)) {
        onSelect(cell);
      }
    };
    const move = (across: number, down: number) => (): void => {
      const { selected, columns } = this.grid ?? { selected: -1, columns: 1 };
      select(selected < 0 ? 0 : selected + across + down * columns);
    };
    this.canvas.addEventListener("click", (event) => {
      select(this.cellAt(event.offsetX, event.offsetY));
    });
    onKeys(this.canvas, {
      ArrowLeft: move(-1, 0),
      ArrowRight: move(1, 0),
      ArrowUp: move(0, -1),
      ArrowDown: move(0, 1),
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
    for (let cell = 0; cell < values.length; cell++) {
      const share = most > least ? (values[cell] - least) / (most - least) : 1;
      pen.fillStyle = values[cell] === 0 ? this.palette.of("empty") : heat(share);
      pen.fillRect((cell % columns) * size, Math.floor(cell / columns) * size, inner, inner);
    }
    if (grid.selected >= 0) {
      const [x, y] = [grid.selected % columns, Math.floor(grid.selected / columns)];
      pen.strokeStyle = this.palette.of("text");
      pen.lineWidth = 2;
      pen.strokeRect(x * size - 1, y * size - 1, inner + 2, inner + 2);
    }
    const bar = h("span", { class: "ramp", style: `background:${rampGradient}` });
    fill(this.scale, [grid.format(least), bar, grid.format(most)]);
    this.caption.textContent = grid.selected < 0 ? "" : grid.describe(grid.selected).join(" · ");
  }

  private drawLabels(pen: Pen, grid: Grid, rows: number): void {
    pen.fillStyle = this.palette.of("faint");
    pen.textAlign = "center";
    for (let column = 0; column < grid.columns; column += roundStep(36 / grid.size)) {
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
    return column < columns && cell < values.length ? cell : -1;
  }
}

// The scale starts at zero if the values are nearly equal, so that noise does not look like a pattern.
function rangeOf(values: Iterable<number>): [least: number, most: number] {
  let least = Infinity;
  let most = -Infinity;
  for (const value of values) {
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  return [least > 0.99 * most ? Math.min(least, 0) : least, most];
}
