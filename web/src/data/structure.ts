import type { Location, Region, StructurePart } from "./types";

/** The call tree and the locations. */
export class Structure {
  readonly locations: Location[];
  readonly pathCount: number;
  readonly roots: number[] = [];
  readonly children: number[][];
  private readonly firstPaths = new Map<string, number>();
  private readonly hasSeveral = new Set<number>();

  constructor(private readonly part: StructurePart) {
    this.locations = part.locations.map((location) => ({
      ...location,
      name: location.name === "" ? `location ${location.thread}` : location.name,
    }));
    this.pathCount = part.paths.length;
    this.children = part.paths.map(() => []);
    part.paths.forEach(([parent], path) => {
      this.callees(parent).push(path);
      this.firstPaths.set(this.region(path).name, this.firstNamesake(path));
    });
    for (const location of part.locations.filter(({ thread }) => thread > 0)) {
      this.hasSeveral.add(location.rank);
    }
  }

  /** Those of -1 are the roots. */
  callees(path: number): number[] {
    return path < 0 ? this.roots : this.children[path];
  }

  parent(path: number): number {
    return this.part.paths[path][0];
  }

  region(path: number): Region {
    return this.part.regions[this.part.paths[path][1]];
  }

  /** The first path that ends in a region of the same name. */
  firstNamesake(path: number): number {
    return this.firstPaths.get(this.region(path).name) ?? path;
  }

  /** Innermost first. */
  stack(path: number): Region[] {
    const regions: Region[] = [];
    for (let step = path; step >= 0; step = this.parent(step)) {
      regions.push(this.region(step));
    }
    return regions;
  }

  /** The path that ends in most of these names, given outermost first; -1 if there is none. */
  findPath(names: string[]): number {
    let best = -1;
    let longest = 0;
    for (let path = 0; path < this.pathCount; path++) {
      let length = 0;
      let step = path;
      while (step >= 0 && this.region(step).name === names.at(-1 - length)) {
        step = this.parent(step);
        length++;
      }
      if (length > longest) {
        best = path;
        longest = length;
      }
    }
    return best;
  }

  firstLocationOf(rank: number): number {
    return this.locations.findIndex((location) => location.rank >= rank);
  }

  isAlone(location: number): boolean {
    return !this.hasSeveral.has(this.locations[location].rank);
  }

  nameOf(location: number): string {
    const { rank, thread, isThread, name } = this.locations[location];
    if (this.isAlone(location)) {
      return `Rank ${rank}`;
    }
    return `Rank ${rank}, ${isThread ? `thread ${thread}` : name}`;
  }

  fullNameOf(location: number): string {
    const { rank, name, device, host } = this.locations[location];
    return [`Rank ${rank}`, name, device, host].filter((word) => word !== "").join(", ");
  }
}
