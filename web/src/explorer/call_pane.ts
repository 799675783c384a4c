import { checked, type Context } from "../context";
import type { Measure, Profile } from "../data/profile";
import type { State, Store } from "../state";
import { Choice, h, notice } from "../ui/dom";
import { CallValues } from "./call_values";
import { FlameGraph } from "./flame_graph";
import { Reading } from "./reading";
import { Tree } from "./tree";

/** The call paths that the system pane is about. */
export interface Calls {
  words: string;
  has: (path: number) => boolean;
}

const mostMatchesRevealed = 200;
const longestTrunk = 16;

export class CallPane {
  readonly element: HTMLElement;
  private readonly store: Store;
  private readonly tree: Tree;
  private readonly flat: Tree;
  private readonly flame: FlameGraph;
  private readonly shape: Choice;
  private readonly search: HTMLInputElement;
  private readonly body = h("div", { class: "body" });
  private last?: { key: string; values: CallValues };

  constructor(
    { store, palette }: Context,
    private readonly profile: Profile,
  ) {
    this.store = store;
    const select = (path: number): void => store.update({ path });
    this.tree = new Tree("Call paths", (path, ownPath) => store.update({ path, ownPath }));
    this.flat = new Tree("Regions", select);
    this.flame = new FlameGraph(profile.structure, palette, select);
    const shapes = { tree: "Tree", flat: "Flat", flame: "Flame" };
    this.shape = new Choice("Shape", shapes, (calls) => store.update({ calls }));
    this.search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
    this.search.addEventListener("input", () => {
      store.update({ search: this.search.value, path: -1 });
    });
    const title = h("h2", {}, "Call path");
    const head = h("div", { class: "head" }, title, this.search, this.shape.element);
    this.element = h("section", { class: "pane" }, head, this.body);
  }

  show(state: State, measure: Measure): Calls {
    const { structure, metrics } = this.profile;
    const path = checked(state.path, structure.pathCount);
    const whole = this.profile.total(measure);
    const reading = new Reading(metrics[measure.metric].unit, whole, state.percent);
    const values = this.valuesOf(measure, state.search, reading);
    if (values.hides(path)) {
      this.store.update({ search: "" });
    }
    this.shape.show(state.calls);
    this.search.value = state.search;
    if (state.search !== "" && values.matches.length === 0) {
      this.place(notice("No region has that in its name."));
      return this.subtree(-1);
    }
    if (state.calls === "flat") {
      const first = path < 0 ? -1 : structure.firstNamesake(path);
      this.place(this.flat.element);
      this.flat.show(values.flat(reading), first);
      return path < 0
        ? this.subtree(-1)
        : this.only(path, (each) => structure.firstNamesake(each) === first);
    }
    if (state.calls === "flame") {
      this.place(this.flame.element);
      this.flame.show(values, reading, path);
      return this.subtree(path);
    }
    this.place(this.tree.element);
    this.tree.show(values.tree(reading), path, state.ownPath);
    return path >= 0 && state.ownPath
      ? this.only(path, (each) => each === path)
      : this.subtree(path);
  }

  private place(element: HTMLElement): void {
    if (this.body.firstChild !== element) {
      this.body.replaceChildren(element);
    }
  }

  private valuesOf(measure: Measure, search: string, reading: Reading): CallValues {
    const key = JSON.stringify([measure, search]);
    if (this.last?.key !== key) {
      const values = new CallValues(this.profile, measure, search);
      const forest = values.tree(reading);
      const first = this.last || this.tree.open.size > 0 ? [] : this.trunk(values);
      for (const path of [...first, ...values.matches.slice(0, mostMatchesRevealed)]) {
        this.tree.reveal(forest, path);
      }
      this.last = { key, values };
    }
    return this.last.values;
  }

  // The first place where the tree branches.
  private trunk(values: CallValues): number[] {
    let callees = values.callees(-1);
    for (let depth = 1; depth < longestTrunk && callees.length === 1; depth++) {
      const below = values.callees(callees[0]);
      callees = below.length > 0 ? below : callees;
    }
    return callees.slice(0, 1);
  }

  private only(path: number, has: Calls["has"]): Calls {
    return { words: `${this.profile.structure.region(path).short}, without callees`, has };
  }

  private subtree(root: number): Calls {
    const { structure } = this.profile;
    if (root < 0) {
      return { words: "all call paths", has: () => true };
    }
    const isInside = new Uint8Array(structure.pathCount);
    for (let path = root; path < isInside.length; path++) {
      isInside[path] = path === root || isInside[structure.parent(path)] === 1 ? 1 : 0;
    }
    const callees = structure.callees(root).length > 0 ? ", with callees" : "";
    return { words: structure.region(root).short + callees, has: (path) => isInside[path] === 1 };
  }
}
