import type { Context } from "../context";
import { lengthOf, overlap, type Interval } from "../data/piece";
import type { WorstWait } from "../data/types";
import { Painter } from "../timeline/painter";
import { Scale } from "../timeline/scale";
import { penFor, writeFitting } from "../ui/canvas";

const mostRows = 4;
const rowHeight = 26;
const gap = 8;
const leastWidth = 208;

/** The wait with what led up to it, as long as the wait itself stays easy to see. */
export function windowAround(worst: WorstWait, whole: Interval): Interval {
  const start = Math.max(worst.since, worst.start - 8 * lengthOf(worst));
  const slack = Math.ceil((worst.end - start) / 6);
  return overlap({ start: start - slack, end: worst.end + slack }, whole);
}

export function heightOf({ chain }: WorstWait): number {
  return Math.min(chain.length, mostRows) * (rowHeight + gap);
}

export async function drawInstance(
  canvas: HTMLCanvasElement,
  { report, palette }: Context,
  worst: WorstWait,
): Promise<void> {
  const [timeline, structure] = await Promise.all([report.timeline(), report.structure()]);
  const rows = worst.chain.slice(0, mostRows).sort((a, b) => a - b);
  const window = windowAround(worst, timeline.whole);
  const stretches = await Promise.all(rows.map((location) => timeline.detail(location, window)));
  const width = Math.max(canvas.parentElement?.clientWidth ?? 0, leastWidth);
  const pen = penFor(canvas, width, heightOf(worst));
  const widths = rows.map((location) => pen.measureText(structure.nameOf(location)).width);
  const labelWidth = Math.min(Math.ceil(Math.max(...widths)) + 10, 0.4 * width);
  pen.fillStyle = palette.of("faint");
  rows.forEach((location, row) => {
    const middle = row * (rowHeight + gap) + gap / 2 + rowHeight / 2;
    writeFitting(pen, structure.nameOf(location), 0, middle, labelWidth - 6);
  });
  pen.translate(labelWidth, gap / 2);
  const scale = new Scale(window, width - labelWidth);
  const painter = new Painter(pen, scale, { palette, timeline, metrics: report.overview.metrics });
  stretches.forEach((each, row) => {
    painter.summary(each, { top: row * (rowHeight + gap), height: rowHeight });
  });
  painter.frame(worst, {
    top: rows.indexOf(worst.location) * (rowHeight + gap),
    height: rowHeight,
  });
}
