import type { Fold } from "../data/profile";
import type { Structure } from "../data/structure";
import type { Reading } from "./reading";
import type { Forest } from "./tree";

interface Node {
  label: string;
  parent: number;
  children: number[];
}

/** Hosts, with their ranks and devices. A location's node has the location's number. */
export class SystemTree {
  readonly nodes: Node[];
  readonly hosts: number[] = [];
  private readonly branches = new Map<string, number>();

  constructor(private readonly structure: Structure) {
    this.nodes = structure.locations.map(() => ({ label: "", parent: -1, children: [] }));
    structure.locations.forEach(({ host, rank, name, device }, location) => {
      const hostNode = this.branch(-1, host === "" ? "Unknown host" : host);
      if (device !== "") {
        this.attach(location, this.branch(hostNode, device), `Rank ${rank}, ${name}`);
      } else if (structure.isAlone(location)) {
        this.attach(location, hostNode, `Rank ${rank}`);
      } else {
        this.attach(location, this.branch(hostNode, `Rank ${rank}`), name);
      }
    });
  }

  forest(byLocation: Float64Array, fold: Fold, reading: Reading, byValue: boolean): Forest {
    const sums = new Float64Array(this.nodes.length);
    byLocation.forEach((value, location) => {
      for (let node = location; node >= 0; node = this.nodes[node].parent) {
        sums[node] = fold(sums[node], value);
      }
    });
    const sorted = new Map<number, number[]>();
    const largestFirst = (node: number): number[] => {
      const children =
        sorted.get(node) ??
        [...this.childrenOf(node)].sort((a, b) => Math.abs(sums[b]) - Math.abs(sums[a]));
      sorted.set(node, children);
      return children;
    };
    return {
      children: (node) => (byValue ? largestFirst(node) : this.childrenOf(node)),
      parent: (node) => this.nodes[node].parent,
      item: (node, isOpen) => {
        const { label } = this.nodes[node];
        const title = node < byLocation.length ? this.structure.fullNameOf(node) : label;
        return isOpen
          ? { label, title, value: "", share: 0 }
          : reading.item(label, title, sums[node]);
      },
    };
  }

  private childrenOf(node: number): number[] {
    return node < 0 ? this.hosts : this.nodes[node].children;
  }

  private attach(node: number, parent: number, label: string): void {
    Object.assign(this.nodes[node], { label, parent });
    this.childrenOf(parent).push(node);
  }

  private branch(parent: number, label: string): number {
    const key = `${parent} ${label}`;
    let node = this.branches.get(key);
    if (node === undefined) {
      node = this.nodes.push({ label, parent, children: [] }) - 1;
      this.attach(node, parent, label);
      this.branches.set(key, node);
    }
    return node;
  }
}
