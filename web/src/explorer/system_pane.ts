import { checked, type Context } from "../context";
import type { Measure, Profile } from "../data/profile";
import type { State } from "../state";
import { Choice, h } from "../ui/dom";
import { capitalised } from "../ui/format";
import { HeatMap, margin } from "../ui/heat_map";
import type { Calls } from "./call_pane";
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
  private readonly subject = h("p", { class: "caption" });
  private readonly body = h("div", { class: "body" });
  /** The node of a host, rank or device, if one is selected instead of a location. */
  private branch = -1;

  constructor(
    { store, palette }: Context,
    private readonly profile: Profile,
  ) {
    const count = profile.structure.locations.length;
    this.system = new SystemTree(profile.structure);
    this.tree = new Tree("System", (node) => {
      this.branch = node < count ? -1 : node;
      store.update({ location: checked(node, count) });
    });
    this.system.nodes.forEach(({ parent }, node) => {
      const isOnlyHost = parent < 0 && this.system.hosts.length === 1;
      if (node >= count && (count <= mostLocationsOpenAtFirst || isOnlyHost)) {
        this.tree.open.add(node);
      }
    });
    this.map = new HeatMap("Locations", palette, (location) => store.update({ location }));
    const shapes = { tree: "Tree", map: "Heat map" };
    this.shape = new Choice("Shape", shapes, (system) => store.update({ system }));
    const head = h("div", { class: "head" }, h("h2", {}, "System"), this.shape.element);
    this.element = h("section", { class: "pane" }, head, this.subject, this.body);
  }

  show(state: State, measure: Measure, calls: Calls): void {
    const { title, unit } = this.profile.metrics[measure.metric];
    const fold = this.profile.foldOf(measure.metric);
    const values = this.profile.byLocation(measure, calls.has);
    const reading = new Reading(unit, values.reduce(fold, 0), state.percent);
    const location = checked(state.location, values.length);
    const isMap =
      state.system === "" ? values.length > mostLocationsInATree : state.system === "map";
    const what = capitalised(title) + (measure.isExclusive ? ", without sub-metrics," : "");
    const cells = isMap
      ? ". A cell is a location; a row is labelled with its first one's rank."
      : "";
    this.subject.textContent = `${what} in ${calls.words}${cells}`;
    this.shape.show(isMap ? "map" : "tree");
    const { element } = isMap ? this.map : this.tree;
    if (this.body.firstChild !== element) {
      this.body.replaceChildren(element);
    }
    if (isMap) {
      this.showMap(values, reading, location);
    } else {
      const forest = this.system.forest(values, fold, reading);
      this.tree.show(forest, location < 0 ? this.branch : location);
    }
  }

  // A power of two for the columns tends to line up with hosts and with a program's own grid.
  private showMap(values: Float64Array, reading: Reading, selected: number): void {
    const { structure } = this.profile;
    const room = Math.max(this.body.clientWidth - margin.left - margin.right - 24, 64);
    const side = Math.min(2 ** Math.ceil(Math.log2(values.length) / 2), room / 2);
    const columns = 2 ** Math.floor(Math.log2(side));
    this.map.show({
      values,
      columns,
      size: Math.min(Math.floor(room / columns), 32),
      selected,
      rowLabel: (row) => `${structure.locations[row * columns].rank}`,
      columnLabel: (column) => `+${column}`,
      describe: (cell) => [structure.fullNameOf(cell), reading.text(values[cell])],
      format: (value) => reading.text(value),
    });
  }
}
