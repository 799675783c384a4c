import { checked, type Context } from "../context";
import type { Measure, Profile } from "../data/profile";
import type { State } from "../state";
import { Choice, h } from "../ui/dom";
import { HeatMap, margin } from "../ui/heat_map";
import type { Calls } from "./call_pane";
import { LocationGrid } from "./location_grid";
import { titleOf } from "./metric_pane";
import { Reading } from "./reading";
import { SystemTree } from "./system_tree";
import { Tree } from "./tree";

const mostLocationsInATree = 128;
const mostLocationsOpenAtFirst = 32;

export class SystemPane {
  readonly element: HTMLElement;
  private readonly system: SystemTree;
  private readonly tree: Tree;
  private readonly map: HeatMap;
  private readonly shape: Choice;
  private readonly order: Choice;
  private readonly subject = h("p", { class: "caption" });
  private readonly body = h("div", { class: "body" });
  private grid?: LocationGrid;

  constructor(
    { store, palette }: Context,
    private readonly profile: Profile,
  ) {
    const count = profile.structure.locations.length;
    this.system = new SystemTree(profile.structure);
    this.tree = new Tree("System", (node) => {
      store.update({ location: checked(node, count), branch: node < count ? -1 : node });
    });
    this.system.nodes.forEach(({ parent }, node) => {
      const isOnlyHost = parent < 0 && this.system.hosts.length === 1;
      if (node >= count && (count <= mostLocationsOpenAtFirst || isOnlyHost)) {
        this.tree.open.add(node);
      }
    });
    this.map = new HeatMap("Locations", palette, {
      select: (cell) => store.update({ location: this.grid?.cells[cell] ?? -1 }),
    });
    const orders = { true: "By value", false: "By rank" };
    this.order = new Choice("Order", orders, (choice) =>
      store.update({ byValue: choice === "true" }),
    );
    const shapes = { tree: "Tree", map: "Heat map" };
    this.shape = new Choice("Shape", shapes, (system) => store.update({ system }));
    const head = h("div", { class: "head" }, h("h2", {}, "System"), this.shape.element);
    this.element = h(
      "section",
      { class: "pane" },
      head,
      h("div", { class: "subhead" }, this.subject, this.order.element),
      this.body,
    );
  }

  show(state: State, measure: Measure, calls: Calls): void {
    const metric = this.profile.metrics[measure.metric];
    const fold = this.profile.foldOf(measure.metric);
    const values = this.profile.byLocation(measure, calls.has);
    const reading = new Reading(metric.unit, values.reduce(fold, 0), state.percent);
    const location = checked(state.location, values.length);
    const isMap =
      state.system === "" ? values.length > mostLocationsInATree : state.system === "map";
    const what = titleOf(metric) + (measure.isExclusive ? ", without sub-metrics," : "");
    const cells = isMap
      ? ". A cell is a location; a row is labelled with its first one's rank."
      : "";
    this.subject.textContent = `${what} in ${calls.words}${cells}`;
    this.shape.show(isMap ? "map" : "tree");
    this.order.show(String(state.byValue));
    this.order.element.hidden = isMap;
    const { element } = isMap ? this.map : this.tree;
    if (this.body.firstChild !== element) {
      this.body.replaceChildren(element);
    }
    if (isMap) {
      this.showMap(values, reading, location);
    } else {
      const forest = this.system.forest(values, fold, reading, state.byValue);
      const branch = checked(state.branch, this.system.nodes.length);
      this.tree.show(forest, location < 0 ? branch : location);
    }
  }

  private showMap(values: Float64Array, reading: Reading, selected: number): void {
    const { structure } = this.profile;
    const room = Math.max(this.body.clientWidth - margin.left - margin.right - 24, 64);
    this.grid = new LocationGrid(structure.locations, room / 2);
    const { cells, columns, pitch } = this.grid;
    this.map.show({
      values: cells.map((location) => (location < 0 ? NaN : values[location])),
      columns,
      size: Math.min(Math.floor(room / columns), 32),
      selected: selected < 0 ? -1 : cells.indexOf(selected),
      columnsPerLabel: pitch,
      rowLabel: (row) => `${structure.locations[cells[row * columns]].rank}`,
      columnLabel: (column) => (pitch ? `+${column / pitch}` : ""),
      describe: (cell) => [structure.fullNameOf(cells[cell]), reading.text(values[cells[cell]])],
      format: (value) => reading.text(value),
    });
  }
}
