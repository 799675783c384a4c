import type { Location } from "../data/types";

/** Where each location lies in the heat map. A rank's threads are in one row, with a gap after them. */
export class LocationGrid {
  readonly columns: number;
  /** A location for each cell, or -1. */
  readonly cells: number[] = [];
  /** How many columns a rank takes, if all take as many. */
  readonly pitch?: number;

  constructor(locations: Location[], mostColumns: number) {
    const ranks = byRank(locations);
    const widths = ranks.map((rank) => rank.length).sort((a, b) => a - b);
    const gap = ranks.length < locations.length ? 1 : 0;
    const usual = widths[widths.length >> 1] + gap;
    // A power of two for the ranks in a row tends to line up with hosts and with a program's own grid.
    const square = 2 ** Math.ceil(Math.log2(locations.length + gap * ranks.length) / 2);
    const ranksInRow =
      2 ** Math.floor(Math.log2(Math.max(Math.min(square, mostColumns) / usual, 1)));
    this.columns = Math.min(ranksInRow * usual, Math.floor(mostColumns));
    this.pitch = widths[0] === widths.at(-1) && usual <= this.columns ? usual : undefined;
    for (const rank of ranks) {
      const left = this.columns - (this.cells.length % this.columns);
      this.skip(rank.length > left && left < this.columns ? left : 0);
      rank.forEach((location) => this.cells.push(location));
      this.skip(this.cells.length % this.columns === 0 ? 0 : gap);
    }
  }

  private skip(cells: number): void {
    this.cells.push(...Array<number>(cells).fill(-1));
  }
}

function byRank(locations: Location[]): number[][] {
  const ranks: number[][] = [];
  locations.forEach(({ rank }, location) => {
    if (location === 0 || locations[location - 1].rank !== rank) {
      ranks.push([]);
    }
    ranks[ranks.length - 1].push(location);
  });
  return ranks;
}
