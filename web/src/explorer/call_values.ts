import type { Measure, Profile } from "../data/profile";
import type { Region } from "../data/types";
import type { Reading } from "./reading";
import type { Forest, Item } from "./tree";

export function titleOf({ name, file, line }: Region): string {
  return file === "" || line === 0 ? name : `${name}\n${file}:${line}`;
}

/** One measure over the call tree, as far as it matches a search. */
export class CallValues {
  readonly own: Float64Array;
  readonly withCallees: Float64Array;
  /** The paths whose regions match, without those under another match. There are none without a search. */
  readonly matches: number[] = [];
  private readonly search: string;
  private readonly isKept: Uint8Array;
  private readonly sorted = new Map<number, number[]>();

  constructor(
    private readonly profile: Profile,
    private readonly measure: Measure,
    search: string,
  ) {
    const { structure } = profile;
    this.search = search.toLowerCase();
    this.own = profile.byPath(measure);
    this.withCallees = profile.withCallees(measure.metric, this.own);
    this.isKept = new Uint8Array(structure.pathCount).fill(search === "" ? 1 : 0);
    for (let path = 0; path < structure.pathCount && search !== ""; path++) {
      const parent = structure.parent(path);
      if (parent >= 0 && this.isKept[parent]) {
        this.isKept[path] = 1;
      } else if (this.isMatch(path)) {
        this.isKept[path] = 1;
        this.matches.push(path);
      }
    }
    for (const match of this.matches) {
      for (let path = match; path >= 0; path = structure.parent(path)) {
        this.isKept[path] = 1;
      }
    }
    this.matches.sort((a, b) => Math.abs(this.withCallees[b]) - Math.abs(this.withCallees[a]));
  }

  hides(path: number): boolean {
    return path >= 0 && this.isKept[path] === 0;
  }

  isMatch(path: number): boolean {
    return this.profile.structure.region(path).name.toLowerCase().includes(this.search);
  }

  /** Of all matches, with their callees. */
  totalOfMatches(): number {
    const fold = this.profile.foldOf(this.measure.metric);
    return this.matches.reduce((sofar, path) => fold(sofar, this.withCallees[path]), 0);
  }

  /** Of the paths that end in a region of the same name, the one with the largest value of its own. */
  largestNamesake(path: number): number {
    const { structure } = this.profile;
    const first = structure.firstNamesake(path);
    return this.own.reduce(
      (best, value, each) =>
        structure.firstNamesake(each) === first && Math.abs(value) > Math.abs(this.own[best])
          ? each
          : best,
      path,
    );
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
      item: (path, isOpen) =>
        this.item(path, (isOpen ? this.own : this.withCallees)[path], reading),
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
      item: (path) => this.item(path, sums.get(path) ?? 0, reading),
    };
  }

  private item(path: number, value: number, reading: Reading): Item {
    const region = this.profile.structure.region(path);
    const marked = this.isMatch(path) ? this.search : "";
    return { ...reading.item(region.short, titleOf(region), value), marked };
  }
}
