export type Pen = CanvasRenderingContext2D;

/** Clears a canvas for drawing in CSS pixels, at the screen's own density. */
export function penFor(canvas: HTMLCanvasElement, width: number, height: number): Pen {
  const density = window.devicePixelRatio;
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext("2d");
  if (!pen) {
    throw new Error("This browser cannot draw.");
  }
  pen.scale(density, density);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/** Writes as much of the text as fits. Of a C++ name, the scopes go first. */
export function writeFitting(pen: Pen, whole: string, x: number, y: number, room: number): void {
  let text = whole;
  while (text.includes("::") && pen.measureText(text).width > room) {
    text = text.slice(text.indexOf("::") + 2);
  }
  const width = pen.measureText(text).width;
  const kept = Math.floor((text.length * room) / width) - 2;
  if (width <= room) {
    pen.fillText(text, x, y);
  } else if (kept >= 3) {
    pen.fillText(`${text.slice(0, kept)}…`, x, y, room);
  }
}

export function stripes(pen: Pen, ground: string, stripe: string): CanvasPattern | string {
  const tile = document.createElement("canvas");
  const tilePen = penFor(tile, 8, 8);
  tilePen.fillStyle = ground;
  tilePen.fillRect(0, 0, 8, 8);
  tilePen.strokeStyle = stripe;
  tilePen.lineWidth = 2.5;
  tilePen.stroke(new Path2D("M-4 4L4 -4M-4 12L12 -4M4 12L12 4"));
  return pen.createPattern(tile, "repeat") ?? stripe;
}

/** 1, 2 or 5 times a power of ten. */
export function roundStep(atLeast: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(atLeast, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= atLeast) ?? 10);
}
