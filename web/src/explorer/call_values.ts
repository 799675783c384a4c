import type { Measure, Profile } from "../data/profile";
import type { Region } from "../data/types";
import type { Reading } from "./reading";
import type { Forest } from "./tree";

export function titleOf({ name, file, line }: Region): string {
  return file === "" || line === 0 ? name : `${name}\n${file}:${line}`;
}

/** One measure over the call tree, as far as it matches a search. */
export class CallValues {
  readonly own: Float64Array;
  readonly withCallees: Float64Array;
  /** The paths whose regions match. There are none without a search. */
  readonly matches: number[] = [];
  private readonly isKept: Uint8Array;
  private readonly sorted = new Map<number, number[]>();

  constructor(
    private readonly profile: Profile,
    private readonly measure: Measure,
    private readonly search: string,
  ) {
    const { structure } = profile;
    this.own = profile.byPath(measure);
    this.withCallees = profile.withCallees(measure.metric, this.own);
    this.isKept = new Uint8Array(structure.pathCount).fill(search === "" ? 1 : 0);
    for (let path = 0; path < structure.pathCount && search !== ""; path++) {
      if (this.isMatch(path)) {
        this.matches.push(path);
      }
      const parent = structure.parent(path);
      this.isKept[path] = this.isMatch(path) || (parent >= 0 && this.isKept[parent]) ? 1 : 0;
    }
    for (const match of this.matches) {
      for (let path = match; path >= 0; path = structure.parent(path)) {
        this.isKept[path] = 1;
      }
    }
  }

  hides(path: number): boolean {
    return path >= 0 && this.isKept[path] === 0;
  }

  isMatch(path: number): boolean {
    const { name } = this.profile.structure.region(path);
    return name.toLowerCase().includes(this.search.toLowerCase());
  }

  /** Largest first. */
  callees(path: number): number[] {
    const callees =
      this.sorted.get(path) ??
      this.profile.structure
        .callees(path)
        .filter((callee) => this.isKept[callee])
        .sort((a, b) => Math.abs(this.withCallees[b]) - Math.abs(this.withCallees[a]));
    this.sorted.set(path, callees);
    return callees;
  }

  tree(reading: Reading): Forest {
    const { structure } = this.profile;
    return {
      children: (path) => this.callees(path),
      parent: (path) => structure.parent(path),
      item: (path, isOpen) => {
        const region = structure.region(path);
        const value = (isOpen ? this.own : this.withCallees)[path];
        return reading.item(region.short, titleOf(region), value);
      },
    };
  }

  /** A node is the first path of a region's name, and has the own values of them all. */
  flat(reading: Reading): Forest {
    const { structure } = this.profile;
    const fold = this.profile.foldOf(this.measure.metric);
    const sums = new Map<number, number>();
    this.own.forEach((value, path) => {
      const first = structure.firstNamesake(path);
      sums.set(first, fold(sums.get(first) ?? 0, value));
    });
    const size = (path: number): number => Math.abs(sums.get(path) ?? 0);
    const roots = [...sums.keys()]
      .filter((path) => size(path) > 0 && this.isMatch(path))
      .sort((a, b) => size(b) - size(a));
    return {
      children: (path) => (path < 0 ? roots : []),
      parent: () => -1,
      item: (path) => {
        const region = structure.region(path);
        return reading.item(region.short, titleOf(region), sums.get(path) ?? 0);
      },
    };
  }
}
