import { penFor, roundStep, type Pen } from "./canvas";
import { button, fill, h, onKeys, swatch } from "./dom";
import type { Palette } from "./palette";

export interface Series {
  /** For the legend, which leaves out one that has none. */
  title: string;
  /** A variable of the style sheet. */
  colour: string;
  isLine?: boolean;
  values: number[];
}

export interface Bars {
  title: string;
  height: number;
  /** Each is drawn over those before it. */
  series: Series[];
  format(value: number): string;
  /** Under the bar. */
  label(bar: number): string;
  describe(bar: number): string;
  open(bar: number): void;
}

const margin = { left: 52, top: 6, bottom: 16 };
const widestBar = 64;

/** Under the bars, a link names the one that the pointer or the keys are at: at first, the tallest. */
export class BarChart {
  readonly element: HTMLElement;
  private readonly canvas: HTMLCanvasElement;
  private readonly link: HTMLElement;
  private readonly heights: number[];
  private current: number;
  private pitch = 1;

  constructor(
    private readonly palette: Palette,
    private readonly bars: Bars,
  ) {
    const { title, series, height } = bars;
    this.heights = series[0].values.map((_, bar) =>
      Math.max(...series.map(({ values }) => values[bar])),
    );
    this.current = this.heights.indexOf(Math.max(...this.heights));
    const style = `height:${height}px`;
    this.canvas = h("canvas", { tabindex: "0", role: "img", "aria-label": title, style });
    this.link = button("", () => bars.open(this.current), { class: "link", "aria-live": "polite" });
    const legend = series
      .filter((each) => each.title !== "")
      .map((each) => h("span", {}, swatch(`var(--${each.colour})`), each.title));
    const heading = h("div", { class: "chart-head" }, h("h4", {}, title), ...legend);
    this.element = h("div", { class: "chart" }, heading, this.canvas, this.link);
    this.listen();
  }

  /** Call it whenever its width or the theme may have changed. */
  draw(): void {
    const { height, series } = this.bars;
    const width = Math.max(this.element.clientWidth, 2 * margin.left);
    const pen = penFor(this.canvas, width, height);
    const room = height - margin.top - margin.bottom;
    const most = Math.max(...this.heights);
    this.pitch = Math.min((width - margin.left) / this.heights.length, widestBar);
    pen.translate(margin.left, margin.top + room);
    pen.fillStyle = this.palette.of("chosen");
    pen.fillRect(this.current * this.pitch, -room - margin.top, this.pitch, height);
    for (const each of series) {
      this.drawSeries(pen, each, most > 0 ? room / most : 0);
    }
    this.drawAxes(pen, most, room);
    fill(this.link, [this.bars.describe(this.current)]);
  }

  private drawSeries(pen: Pen, { colour, isLine, values }: Series, pixelsPerUnit: number): void {
    const gap = isLine || this.pitch < 4 ? 0 : Math.max(this.pitch / 8, 1);
    pen.fillStyle = this.palette.of(colour);
    values.forEach((value, bar) => {
      const height = value * pixelsPerUnit;
      const [top, thickness] = isLine ? [-height - 1, 2] : [-height, height];
      pen.fillRect(bar * this.pitch + gap / 2, top, this.pitch - gap, thickness);
    });
  }

  private drawAxes(pen: Pen, most: number, room: number): void {
    const count = this.heights.length;
    pen.fillStyle = this.palette.of("line");
    pen.fillRect(0, 0, count * this.pitch, 1);
    pen.fillStyle = this.palette.of("faint");
    pen.textAlign = "right";
    pen.fillText(this.bars.format(most), -6, -room + 1);
    pen.fillText("0", -6, -3);
    pen.textAlign = "center";
    const widest = pen.measureText(this.bars.label(count - 1)).width + 12;
    for (let bar = 0; bar < count; bar += roundStep(widest / this.pitch)) {
      const x = (bar + 0.5) * this.pitch;
      if (x + widest / 2 - 6 <= count * this.pitch) {
        pen.fillText(this.bars.label(bar), x, 9);
      }
    }
  }

  private moveTo(bar: number): void {
    const next = Math.min(Math.max(bar, 0), this.heights.length - 1);
    if (next !== this.current) {
      this.current = next;
      this.draw();
    }
  }

  private listen(): void {
    const pointAt = ({ offsetX }: MouseEvent): void =>
      this.moveTo(Math.floor((offsetX - margin.left) / this.pitch));
    this.canvas.addEventListener("pointermove", pointAt);
    this.canvas.addEventListener("click", (event) => {
      pointAt(event);
      this.bars.open(this.current);
    });
    onKeys(this.canvas, {
      ArrowLeft: () => this.moveTo(this.current - 1),
      ArrowRight: () => this.moveTo(this.current + 1),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      Enter: () => this.bars.open(this.current),
    });
  }
}
