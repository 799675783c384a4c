import { lengthOf } from "../data/piece";
import type { Timeline } from "../data/timeline";
import { messageOf } from "../ui/dom";
import type { Scale } from "./scale";

/** Asks the server for what is in sight, one request at a time, and skips what is out of date. */
export class Loader {
  failure = "";
  private wanted?: { locations: number[]; scale: Scale };
  private key = "";
  private isAsking = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly onLoad: () => void,
  ) {}

  get isBusy(): boolean {
    return this.isAsking;
  }

  want(locations: number[], scale: Scale): void {
    const key = JSON.stringify([locations, scale]);
    if (this.timeline.isServed && key !== this.key) {
      this.key = key;
      this.wanted = { locations, scale };
      if (!this.isAsking) {
        void this.ask();
      }
    }
  }

  private async ask(): Promise<void> {
    this.isAsking = true;
    while (this.wanted) {
      const { locations, scale } = this.wanted;
      this.wanted = undefined;
      // With some to spare, so that a pan does not show an empty edge at once.
      const spare = lengthOf(scale.window) / 16;
      const window = { start: scale.window.start - spare, end: scale.window.end + spare };
      const pixelsPerBlock = Math.min(Math.max(locations.length / 8, 1), 4);
      this.failure = await this.timeline
        .load(locations, window, pixelsPerBlock * scale.perPixel)
        .then(() => "", messageOf);
      this.onLoad();
    }
    this.isAsking = false;
  }
}
