import { checked, type Context } from "../context";
import type { Measure, Profile } from "../data/profile";
import type { State, Store } from "../state";
import { Choice, h, notice } from "../ui/dom";
import { counted } from "../ui/format";
import { CallValues } from "./call_values";
import { FlameGraph } from "./flame_graph";
import { Reading } from "./reading";
import { Tree } from "./tree";
import { WhatIf } from "./what_if";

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
  private readonly whatIf?: WhatIf;
  private readonly search: HTMLInputElement;
  private readonly found = h("p", { class: "caption found", "aria-live": "polite" });
  private readonly body = h("div", { class: "body" });
  private last?: { key: string; values: CallValues };
  /** The nodes that are open without a search. Each search has its own. */
  private readonly ownOpen: Set<number>;
  /** Whether the user has typed since last selecting a path. */
  private isSelectionOlder = false;

  constructor(
    { report, store, palette }: Context,
    private readonly profile: Profile,
  ) {
    this.store = store;
    this.tree = new Tree("Call paths", (path, ownPath) => this.select(path, ownPath));
    this.ownOpen = this.tree.open;
    this.flat = new Tree("Regions", (path) => this.select(this.largestNamesake(path)));
    this.flame = new FlameGraph(profile.structure, palette, (path) => this.select(path));
    const shapes = { tree: "Tree", flat: "Flat", flame: "Flame" };
    this.shape = new Choice("Shape", shapes, (calls) => this.changeShape(calls));
    this.search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search" });
    this.search.addEventListener("input", () => {
      this.isSelectionOlder = true;
      store.update({ search: this.search.value });
    });
    const { isServed, whyNoTimeline } = report.overview;
    this.whatIf =
      isServed && whyNoTimeline === "" ? new WhatIf(report.server, profile.structure) : undefined;
    const title = h("h2", {}, "Call path");
    const head = h("div", { class: "head" }, title, this.search, this.shape.element);
    this.element = h(
      "section",
      { class: "pane" },
      head,
      this.found,
      this.body,
      this.whatIf?.element,
    );
  }

  show(state: State, measure: Measure): Calls {
    const whole = this.profile.total(measure);
    const reading = new Reading(this.profile.metrics[measure.metric].unit, whole, state.percent);
    const search = state.search.trim();
    const values = this.valuesOf(measure, search, reading);
    const path = this.pathInSight(state, values);
    this.shape.show(state.calls);
    this.whatIf?.show(path);
    if (this.search.value !== state.search) {
      this.search.value = state.search;
    }
    const matches = counted(values.matches.length, "call path");
    this.found.textContent = `Found in ${matches}: ${reading.text(values.totalOfMatches())} with callees`;
    this.found.hidden = values.matches.length === 0;
    if (search !== "" && values.matches.length === 0) {
      this.place(notice("No region has that in its name."));
      return this.subtree(-1);
    }
    return this.showShape(state, values, reading, path);
  }

  private showShape(state: State, values: CallValues, reading: Reading, path: number): Calls {
    const { structure } = this.profile;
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

  // A selection from before the search would open or close what the search shows. It is back once the
  // search is cleared.
  private pathInSight(state: State, values: CallValues): number {
    const path = checked(state.path, this.profile.structure.pathCount);
    const isAside =
      this.isSelectionOlder && state.search.trim() !== "" && !values.matches.includes(path);
    return isAside || values.hides(path) ? -1 : path;
  }

  // Opening or closing a node reports the selection too, and none must not replace one that is set aside.
  private select(path: number, ownPath = false): void {
    const keepsSelection = path < 0 && this.isSelectionOlder && this.store.state.search !== "";
    this.isSelectionOlder = keepsSelection;
    this.store.update(keepsSelection ? {} : { path, ownPath });
  }

  private largestNamesake(path: number): number {
    return path < 0 || !this.last ? path : this.last.values.largestNamesake(path);
  }

  // The flat list's row stands for all paths of a name, and the metric may have changed since it was selected.
  private changeShape(calls: string): void {
    const { state } = this.store;
    const path = checked(state.path, this.profile.structure.pathCount);
    const lacksValue = state.calls === "flat" && path >= 0 && this.last?.values.own[path] === 0;
    this.store.update({ calls, ...(lacksValue && { path: this.largestNamesake(path) }) });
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
      this.tree.open = search === "" ? this.ownOpen : new Set();
      const first = search === "" && this.ownOpen.size === 0 ? this.trunk(values) : [];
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
