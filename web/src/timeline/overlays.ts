import type { Interval } from "../data/piece";
import type { Stretch } from "../data/timeline";
import type { Link } from "../data/types";
import type { Pen } from "../ui/canvas";
import { spansOf } from "./painter";
import { middleOf, type Lane, type Row, type Rows } from "./rows";
import type { Scale } from "./scale";

export interface RowInSight {
  row: Row;
  stretches: Stretch[];
}

// More than this would hide what they point at.
const mostArrows = 400;
const mostJoints = 40;
const headLength = 7;

// Those that only pass through would be a smear where a device's queue is long.
function linksIn(stretches: Stretch[]): Link[] {
  return stretches.flatMap(({ piece, start, end }, index) => {
    const isLast = index + 1 === stretches.length;
    const leavesInSight = (sent: number): boolean => sent >= stretches[0].start && sent < end;
    return piece.links.filter(
      ({ sent, received }) =>
        received >= start && (received < end || (isLast && leavesInSight(sent))),
    );
  });
}

/** Says whether they were few enough to draw. */
export function drawArrows(pen: Pen, scale: Scale, rows: Rows, sight: RowInSight[]): boolean {
  const arrows = sight.flatMap(({ row, stretches }) =>
    linksIn(stretches).map((link) => ({ link, from: rows.of(link.from), to: row })),
  );
  if (arrows.length > mostArrows) {
    return false;
  }
  pen.lineWidth = 1;
  pen.globalAlpha = Math.min(1, 0.2 + 30 / (arrows.length + 1));
  for (const { link, from, to } of arrows) {
    if (from) {
      const start = { x: scale.x(link.sent), y: middleOf(from.summary) };
      pen.setLineDash(link.isLaunch ? [4, 3] : []);
      drawArrow(pen, start, { x: scale.x(link.received), y: middleOf(to.summary) });
    }
  }
  pen.setLineDash([]);
  pen.globalAlpha = 1;
  return sight.every(({ stretches }) => stretches.every(({ piece }) => piece.linksLeftOut === 0));
}

interface Point {
  x: number;
  y: number;
}

function drawArrow(pen: Pen, from: Point, to: Point): void {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const back = (length: number, turn: number): [number, number] => [
    to.x - length * Math.cos(angle + turn),
    to.y - length * Math.sin(angle + turn),
  ];
  // A dashed line that starts far off the canvas takes long to draw.
  const length = Math.min(Math.hypot(to.x - from.x, to.y - from.y), Math.abs(to.x) + 1e4);
  pen.beginPath();
  pen.moveTo(...back(length, 0));
  pen.lineTo(to.x, to.y);
  pen.stroke();
  pen.beginPath();
  pen.moveTo(to.x, to.y);
  pen.lineTo(...back(headLength, 0.4));
  pen.lineTo(...back(headLength, -0.4));
  pen.fill();
}

/** A line along the top of each row that the path runs on, joined where it changes rows. */
export function drawCriticalPath(pen: Pen, scale: Scale, sight: RowInSight[]): void {
  const thickness = 3;
  const parts = sight.flatMap(({ row, stretches }) =>
    spansOf(stretches, (piece) => piece.critical).map((span) => ({
      span,
      sides: scale.sides(span),
      y: row.summary.top - 1,
    })),
  );
  parts.sort((a, b) => a.span.start - b.span.start);
  parts.forEach(({ span, sides: [left, right], y }, index) => {
    pen.globalAlpha = Math.min(span.level, 1);
    pen.fillRect(left, y, Math.max(right - left, 0.1), thickness);
    const next = parts.at(index + 1);
    if (
      next &&
      parts.length <= mostJoints &&
      !span.isBlock &&
      Math.abs(next.sides[0] - right) < 1
    ) {
      pen.fillRect(right - 1, Math.min(y, next.y), 2, Math.abs(next.y - y) + thickness);
    }
  });
  pen.globalAlpha = 1;
}

/** A tint in the pen's colour, between two lines. */
export function drawStretch(
  pen: Pen,
  scale: Scale,
  stretch: Interval,
  { top, height }: Lane,
): void {
  const [left, right] = scale.sides(stretch);
  if (right >= left) {
    pen.globalAlpha = 0.13;
    pen.fillRect(left, top, right - left, height);
    pen.globalAlpha = 1;
    pen.fillRect(left - 0.5, top, 1, height);
    pen.fillRect(right - 0.5, top, 1, height);
  }
}
