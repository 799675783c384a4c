import type { Context } from "../context";
import type { Call } from "../data/calls";
import type { Step } from "../data/chain";
import { lengthOf, within, type Interval } from "../data/piece";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import { penFor, type Pen } from "../ui/canvas";
import { h } from "../ui/dom";
import { drawAxis } from "./axis";
import { hitIn, type Hit } from "./hit";
import { Labels } from "./labels";
import { Lookup } from "./lookup";
import { drawArrows, drawCriticalPath, drawStretch, type RowInSight } from "./overlays";
import { Painter } from "./painter";
import { Rows, type Row } from "./rows";
import { Scale } from "./scale";

export interface Scene {
  window: Interval;
  locations: number[];
  open: number[];
  selected: number;
  /** The name of a region. */
  marked?: string;
  steps: Step[];
  call?: Call;
  stretch?: Interval;
  hasArrows: boolean;
  hasCriticalPath: boolean;
}

/** What a drawing could not show. */
export interface Shortfall {
  /** The length below which calls are in blocks, if any of those are wide enough to notice. */
  blurredBelow: number;
  lacksArrows: boolean;
}

// Milliseconds.
const patience = 50;

/** The rows under their time axis. Only those in sight are drawn, at most once a frame. */
export class Plot {
  readonly element: HTMLElement;
  readonly canvas = h("canvas", { tabindex: "0", role: "application", "aria-label": "Timeline" });
  readonly axis = h("canvas", { class: "axis", title: "Drag to select a stretch of time" });
  private readonly scroller: HTMLElement;
  private readonly labels: Labels;
  private readonly loader: Lookup<{ locations: number[]; scale: Scale }, void>;
  private scene?: Scene;
  private rows?: Rows;
  private isFramePending = false;
  /** The timer of a frame that was put off. */
  private putOff?: number;

  constructor(
    private readonly context: Context,
    private readonly timeline: Timeline,
    structure: Structure,
    private readonly listener: { toggle(location: number): void; drawn(lack: Shortfall): void },
  ) {
    this.labels = new Labels(structure, timeline, (location) => listener.toggle(location));
    this.loader = new Lookup(
      context.report.server,
      ({ locations, scale }) => this.load(locations, scale),
      () => this.redraw(),
    );
    this.scroller = h("div", { class: "scroller" }, this.labels.element, this.canvas);
    this.scroller.addEventListener("scroll", () => this.redraw());
    this.element = h("div", { class: "plot" }, this.axis, this.scroller);
  }

  get scale(): Scale {
    const width = Math.max(this.scroller.clientWidth - this.labels.element.offsetWidth, 100);
    return new Scale(this.scene?.window ?? this.timeline.whole, width);
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.layOut();
    this.redraw();
  }

  scroll(by: number): void {
    this.scroller.scrollTop += by;
  }

  reveal(location: number): void {
    const row = this.layOut()?.of(location);
    const { scrollTop, clientHeight } = this.scroller;
    if (row) {
      const lowest = row.top + row.height - clientHeight;
      this.scroller.scrollTop = Math.min(Math.max(scrollTop, lowest), row.top);
    }
  }

  hit(x: number, offsetY: number): Hit | undefined {
    const y = offsetY + this.scroller.scrollTop;
    const row = this.rows?.between(y, y).at(0);
    return row && hitIn(this.timeline, row, this.scale, x, y);
  }

  // With some to spare, so that a pan does not show an empty edge at once. A piece that is already out of
  // date is drawn too, since it is nearer to what is wanted than the one before.
  private async load(locations: number[], scale: Scale): Promise<void> {
    const spare = lengthOf(scale.window) / 16;
    const window = { start: scale.window.start - spare, end: scale.window.end + spare };
    const pixelsPerBlock = Math.min(Math.max(locations.length / 8, 1), 4);
    try {
      await this.timeline.load(locations, window, pixelsPerBlock * scale.perPixel);
    } finally {
      this.redraw();
    }
  }

  private layOut(): Rows | undefined {
    if (this.scene) {
      const { locations, open } = this.scene;
      this.rows = new Rows(this.timeline, locations, open, this.scroller.clientHeight - 1);
      this.labels.element.style.height = `${this.rows.height}px`;
    }
    return this.rows;
  }

  private redraw(): void {
    this.canvas.setAttribute("aria-busy", "true");
    if (!this.isFramePending) {
      this.isFramePending = true;
      requestAnimationFrame(() => {
        this.isFramePending = false;
        const rows = this.layOut();
        if (this.scene && rows && this.element.isConnected && !this.awaitsAnswer(rows)) {
          this.draw(this.scene, rows);
        }
        this.canvas.setAttribute("aria-busy", String(this.loader.isBusy));
      });
    }
  }

  private inSight(rows: Rows): Row[] {
    const { scrollTop, clientHeight } = this.scroller;
    return rows.between(scrollTop, scrollTop + clientHeight);
  }

  // A server mostly answers sooner than the old pieces could be drawn, so it gets a moment first. Two frames
  // in a row are never put off.
  private awaitsAnswer(rows: Rows): boolean {
    const locations = this.inSight(rows).map((row) => row.location);
    const isAsked = this.timeline.isServed && this.loader.want({ locations, scale: this.scale });
    const awaits = isAsked && this.putOff === undefined;
    clearTimeout(this.putOff);
    this.putOff = awaits ? setTimeout(() => this.redraw(), patience) : undefined;
    return awaits;
  }

  private draw(scene: Scene, rows: Rows): void {
    const { palette } = this.context;
    const { scale } = this;
    const { scrollTop, clientHeight } = this.scroller;
    const inSight = this.inSight(rows);
    this.labels.show(inSight, scene.selected);
    drawAxis(this.axis, scale, palette.of("faint"));
    const pen = penFor(this.canvas, scale.width, clientHeight);
    pen.translate(0, -scrollTop);
    const sight = inSight.map((row) => ({
      row,
      stretches: this.timeline.stretches(row.location, scale.window),
    }));
    const painter = this.drawRows(pen, scene, sight);
    pen.fillStyle = palette.of("critical");
    if (scene.hasCriticalPath) {
      drawCriticalPath(pen, scale, sight);
    }
    pen.fillStyle = pen.strokeStyle = palette.of("arrow");
    const lacksArrows = scene.hasArrows && !drawArrows(pen, scale, rows, sight);
    this.drawFrames(painter, scene, rows);
    if (scene.stretch) {
      pen.fillStyle = palette.of("accent");
      drawStretch(pen, scale, scene.stretch, { top: scrollTop, height: clientHeight });
    }
    const blurredBelow = this.timeline.isServed ? 0 : blurOf(sight, scale);
    this.listener.drawn({ blurredBelow, lacksArrows });
  }

  private drawFrames(painter: Painter, { steps, call }: Scene, rows: Rows): void {
    const { palette } = this.context;
    for (const step of steps) {
      const lane = rows.of(step.location)?.summary;
      const isWait = step.kind === "wait" || step.kind === "block";
      if (lane) {
        painter.frame(step, lane, palette.of(isWait ? "text" : "accent"));
      }
    }
    const row = call && rows.of(call.location);
    if (row) {
      painter.frame(call, row.calls.at(call.depth) ?? row.summary);
    }
  }

  private drawRows(pen: Pen, { marked }: Scene, sight: RowInSight[]): Painter {
    const { palette, report } = this.context;
    const legend = { palette, timeline: this.timeline, metrics: report.overview.metrics, marked };
    const painter = new Painter(pen, this.scale, legend);
    for (const { row, stretches } of sight) {
      painter.summary(stretches, row.summary);
      const piece = stretches.at(0)?.piece;
      const counter = piece?.counters.findIndex((track) => track.length > 0) ?? -1;
      if (piece?.calls.length === 0 && counter >= 0 && !row.isOpen) {
        painter.counter(stretches, counter, row.summary);
      }
      row.calls.forEach((lane, depth) => painter.calls(stretches, depth, lane));
      row.counters.forEach((lane) => painter.counter(stretches, lane.counter, lane));
    }
    return painter;
  }
}

function blurOf(sight: RowInSight[], scale: Scale): number {
  const blurred = sight
    .flatMap(({ stretches }) => stretches)
    .filter(({ piece }) => piece.resolution > 2 * scale.perPixel)
    .filter((stretch) =>
      [stretch.piece.waits, ...stretch.piece.calls].some((track) =>
        within(track, stretch).some((span) => span.isBlock),
      ),
    );
  return Math.max(0, ...blurred.map(({ piece }) => piece.resolution));
}
