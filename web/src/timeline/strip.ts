import type { Pen } from "../ui/canvas";
import type { Lane } from "./rows";

/** Red, green and blue, from 0 to 255. */
export type Rgb = readonly [number, number, number];

// A pixel has its colour times its cover, the cover, and the part of that which is marked.
const channels = 5;

/**
 * One row of pixels, to be stretched over a lane. A canvas is slow to draw thousands
 * of thin rectangles, and lets the ground shine through between them.
 */
export class Strip {
  private readonly image: ImageData;
  private readonly buffer = document.createElement("canvas");
  private readonly layer: Float32Array;
  private readonly whole: Float32Array;

  constructor(private readonly width: number) {
    this.image = new ImageData(width, 1);
    this.layer = new Float32Array(width * channels);
    this.whole = new Float32Array(width * channels);
    this.buffer.width = width;
    this.buffer.height = 1;
  }

  add(left: number, right: number, colour: Rgb, strength: number, isMarked: boolean): void {
    const { layer } = this;
    for (let x = Math.max(Math.floor(left), 0); x < right && x < this.width; x++) {
      const cover = (Math.min(right, x + 1) - Math.max(left, x)) * strength;
      const at = x * channels;
      layer[at] += colour[0] * cover;
      layer[at + 1] += colour[1] * cover;
      layer[at + 2] += colour[2] * cover;
      layer[at + 3] += cover;
      layer[at + 4] += isMarked ? cover : 0;
    }
  }

  /** What is added from now on lies over what was added so far. */
  endLayer(): void {
    const { layer, whole } = this;
    for (let at = 0; at < layer.length; at += channels) {
      const cover = layer[at + 3];
      if (cover > 0) {
        const rest = cover < 1 ? 1 - cover : 0;
        whole[at] = layer[at] + whole[at] * rest;
        whole[at + 1] = layer[at + 1] + whole[at + 1] * rest;
        whole[at + 2] = layer[at + 2] + whole[at + 2] * rest;
        whole[at + 3] = cover + whole[at + 3] * rest;
        whole[at + 4] = layer[at + 4] + whole[at + 4] * rest;
      }
    }
    layer.fill(0);
  }

  /** Leaves it empty. Marked pixels get the pen's own fill. */
  flush(pen: Pen, { top, height }: Lane, pixelSize: number): void {
    const { whole, image, width } = this;
    for (let x = 0; x < width; x++) {
      const cover = whole[x * channels + 3];
      for (let part = 0; part < 3; part++) {
        image.data[4 * x + part] = whole[x * channels + part] / cover;
      }
      image.data[4 * x + 3] = 255 * cover;
    }
    this.buffer.getContext("2d")?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.buffer, 0, top, width * pixelSize, height);
    for (let x = 0, left = 0; x <= width; x++) {
      if (x === width || whole[x * channels + 4] < 0.5) {
        if (x > left) {
          pen.fillRect(left * pixelSize, top, (x - left) * pixelSize, height);
        }
        left = x + 1;
      }
    }
    whole.fill(0);
  }
}
