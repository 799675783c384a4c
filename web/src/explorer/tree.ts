import { fill, h, onKeys, type Child } from "../ui/dom";
import { count } from "../ui/format";

export interface Item {
  label: string;
  /** Shown on hover. */
  title: string;
  value: string;
  /** The length of its bar, from 0 to 1. */
  share: number;
  /** What a search has found in it, in lower case. */
  marked?: string;
}

/** Nodes are numbers. The children of -1 are the roots. */
export interface Forest {
  children(node: number): number[];
  parent(node: number): number;
  item(node: number, isOpen: boolean): Item;
}

// More siblings than this are shown on demand.
const batch = 300;

// A label may leave out the part of a long name that matches, and is then marked as a whole.
function markedLabel({ label, marked = "" }: Item): Child[] {
  const start = label.toLowerCase().indexOf(marked);
  const [from, to] = start < 0 ? [0, label.length] : [start, start + marked.length];
  return marked === ""
    ? [label]
    : [label.slice(0, from), h("mark", {}, label.slice(from, to)), label.slice(to)];
}

/** A tree of values that can be worked by mouse and keyboard. */
export class Tree {
  readonly element: HTMLElement;
  open = new Set<number>();
  private readonly limits = new Map<number, number>();
  private forest?: Forest;
  private shown: number[] = [];
  private selected = -1;

  constructor(
    private readonly name: string,
    private readonly listener: (node: number, isOpen: boolean) => void,
  ) {
    this.element = h("div", { class: "tree", role: "tree", tabindex: "0", "aria-label": name });
    onKeys(this.element, {
      ArrowUp: () => this.step(-1),
      ArrowDown: () => this.step(1),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
      ArrowLeft: () => this.goOut(),
      ArrowRight: () => this.goIn(),
      Enter: () => this.toggle(this.selected),
      " ": () => this.toggle(this.selected),
      Escape: () => this.onSelect(-1),
    });
  }

  /** Opens what hides a node. */
  reveal(forest: Forest, node: number): void {
    for (let child = node; child >= 0; child = forest.parent(child)) {
      const parent = forest.parent(child);
      const place = forest.children(parent).indexOf(child);
      this.limits.set(parent, Math.max(this.limits.get(parent) ?? batch, place + 1));
      this.open.add(parent);
    }
  }

  show(forest: Forest, selected: number, isOpen = this.open.has(selected)): void {
    const hasMoved = selected !== this.selected;
    if (isOpen) {
      this.open.add(selected);
    } else {
      this.open.delete(selected);
    }
    this.forest = forest;
    this.selected = selected;
    this.shown = [];
    this.reveal(forest, selected);
    fill(this.element, this.rows(forest));
    const row = this.element.querySelector('[aria-selected="true"]');
    this.element.setAttribute("aria-activedescendant", row?.id ?? "");
    if (hasMoved) {
      row?.scrollIntoView({ block: "nearest" });
    }
  }

  private onSelect(node: number): void {
    this.listener(node, node >= 0 && this.open.has(node));
  }

  // A call tree can be deeper than the browser's stack.
  private rows(forest: Forest): HTMLElement[] {
    const rows: HTMLElement[] = [];
    const branches = [{ parent: -1, children: forest.children(-1), next: 0 }];
    for (let branch = branches.at(-1); branch; branch = branches.at(-1)) {
      const { parent, children } = branch;
      const limit = this.limits.get(parent) ?? batch;
      if (branch.next >= Math.min(children.length, limit)) {
        branches.pop();
        if (children.length > limit) {
          rows.push(this.more(forest, parent, limit, children.length - limit));
        }
        continue;
      }
      const node = children[branch.next++];
      this.shown.push(node);
      rows.push(this.row(forest, node, branches.length));
      if (this.open.has(node)) {
        branches.push({ parent: node, children: forest.children(node), next: 0 });
      }
    }
    return rows;
  }

  private more(forest: Forest, parent: number, limit: number, hidden: number): HTMLElement {
    const more = h("div", { class: "more" }, `${count(hidden)} more…`);
    more.addEventListener("click", () => {
      this.limits.set(parent, limit + batch);
      this.show(forest, this.selected);
    });
    return more;
  }

  private row(forest: Forest, node: number, level: number): HTMLElement {
    const hasChildren = forest.children(node).length > 0;
    const isOpen = hasChildren && this.open.has(node);
    const item = forest.item(node, isOpen);
    const { title, value, share } = item;
    const twisty = h("span", { class: "twisty" });
    const row = h(
      "div",
      {
        id: `${this.name.replaceAll(" ", "-")}-${node}`,
        role: "treeitem",
        title,
        "aria-level": `${level}`,
        "aria-selected": `${node === this.selected}`,
        ...(hasChildren ? { "aria-expanded": `${isOpen}` } : {}),
        style: `--level:${Math.min(level - 1, 18)};--share:${Math.min(Math.abs(share), 1)}`,
      },
      h("span", { class: value.startsWith("-") ? "value loss" : "value" }, value),
      twisty,
      h("span", { class: "label" }, ...markedLabel(item)),
    );
    row.addEventListener("click", (event) => {
      if (event.target === twisty || event.detail === 2) {
        this.toggle(node);
      } else {
        this.onSelect(node);
      }
    });
    return row;
  }

  // Closing a node over the selection moves the selection up to it.
  private toggle(node: number): void {
    if (!this.forest || node < 0) {
      return;
    }
    let selected = this.selected;
    if (this.open.delete(node)) {
      for (let above = selected; above >= 0; above = this.forest.parent(above)) {
        selected = above === node ? node : selected;
      }
    } else if (this.forest.children(node).length > 0) {
      this.open.add(node);
    }
    this.onSelect(selected);
  }

  private step(by: number): void {
    const place = Math.min(this.shown.indexOf(this.selected) + by, this.shown.length - 1);
    const node = this.shown.at(Math.max(place, 0));
    if (node !== undefined && this.forest) {
      // Reaching the last of a batch brings the next one.
      const parent = this.forest.parent(node);
      const limit = this.limits.get(parent) ?? batch;
      if (this.forest.children(parent).at(limit - 1) === node) {
        this.limits.set(parent, limit + batch);
      }
      this.onSelect(node);
    }
  }

  private goOut(): void {
    const parent = this.selected < 0 ? -1 : (this.forest?.parent(this.selected) ?? -1);
    if (this.open.has(this.selected)) {
      this.toggle(this.selected);
    } else if (parent >= 0) {
      this.onSelect(parent);
    }
  }

  private goIn(): void {
    if (this.open.has(this.selected)) {
      this.step(1);
    } else {
      this.toggle(this.selected);
    }
  }
}
