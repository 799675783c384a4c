import type { Context } from "../context";
import type { Structure } from "../data/structure";
import type { CommunicationPart } from "../data/types";
import type { State, Store } from "../state";
import { button, Choice, h } from "../ui/dom";
import { bytes, count, counted, seconds } from "../ui/format";
import { HeatMap, margin } from "../ui/heat_map";
import { blockAround, formats, measureOf, squareOf, type Measure, type Square } from "./traffic";

export class Matrix {
  readonly element: HTMLElement;
  private readonly store: Store;
  private readonly map: HeatMap;
  private readonly choice: Choice;
  private readonly zoom: HTMLButtonElement;
  private readonly axes = h("p", { class: "caption axes" });
  private readonly body: HTMLElement;
  private square: Square;
  private selected = -1;

  constructor(
    { store, palette }: Context,
    private readonly traffic: CommunicationPart,
    private readonly structure: Structure,
  ) {
    this.store = store;
    this.square = squareOf(store.state, traffic);
    const titles = { bytes: "Bytes", messages: "Messages", waited: "Waiting time" };
    this.choice = new Choice("Measure", titles, (matrix) => store.update({ matrix }));
    this.map = new HeatMap("Rank by rank", palette, {
      select: (cell) => this.select(cell),
      open: () => this.open(),
    });
    this.zoom = button("", () => (this.isOpened() ? store.update({ block: [] }) : this.open()));
    this.zoom.hidden = traffic.group === 1;
    this.body = h("div", { class: "body" }, this.map.element);
    const title = h("h2", {}, "Rank by rank");
    const head = h("div", { class: "head" }, title, this.zoom, this.choice.element);
    this.element = h("section", { class: "pane matrix" }, head, this.axes, this.body);
  }

  show(state: State): void {
    const measure = measureOf(state, this.traffic);
    this.square = squareOf(state, this.traffic);
    const { firstRow, firstColumn, group, side, flows } = this.square;
    this.selected = this.selectedCell(state, flows[measure]);
    this.choice.show(measure);
    this.zoom.textContent = this.isOpened() ? "Show all ranks" : "Open the selected group";
    this.zoom.disabled = !this.isOpened() && this.selected < 0;
    this.axes.textContent = [...this.meaningOf(measure), ...this.detail()].join(" ");
    const room = Math.min(
      this.body.clientWidth - margin.left - margin.right - 24,
      this.body.clientHeight - margin.top - 96,
    );
    const exists = (cell: number): boolean => Math.max(...this.ranksOf(cell)) < this.traffic.ranks;
    this.map.show({
      values: flows[measure].map((value, cell) => (exists(cell) ? value : NaN)),
      columns: side,
      size: Math.min(Math.max(Math.floor(room / side), 2), 120),
      selected: this.selected,
      rowLabel: (row) => `${firstRow + row * group}`,
      columnLabel: (column) => `${firstColumn + column * group}`,
      describe: (cell) => this.describe(cell),
      format: formats[measure],
    });
  }

  private isOpened(): boolean {
    return this.square.group < this.traffic.group;
  }

  /** The first ranks of its row and its column. */
  private ranksOf(cell: number): [from: number, to: number] {
    const { firstRow, firstColumn, group, side } = this.square;
    return [firstRow + Math.floor(cell / side) * group, firstColumn + (cell % side) * group];
  }

  private select(cell: number): void {
    const [peer, to] = this.ranksOf(cell);
    this.store.update({ location: this.structure.firstLocationOf(to), peer });
  }

  private open(): void {
    if (this.selected >= 0) {
      this.store.update({ block: blockAround(this.traffic, ...this.ranksOf(this.selected)) });
    }
  }

  private meaningOf(measure: Measure): string[] {
    const { waitedWithinRanks, bytesWithoutRoot } = this.traffic;
    if (measure === "waited") {
      const within = `Left out: ${seconds(waitedWithinRanks)} of waits within ranks.`;
      return [
        "A column waits for a row, in any pattern.",
        ...(waitedWithinRanks > 0 ? [within] : []),
      ];
    }
    const others = `Left out: ${bytes(bytesWithoutRoot)} in collectives without a root.`;
    return [
      "A row sends, and a column receives. A collective with a root counts as messages from or to it.",
      ...(bytesWithoutRoot > 0 ? [others] : []),
    ];
  }

  private detail(): string[] {
    const { group, pairs, allPairs } = this.traffic;
    if (!this.isOpened()) {
      return group > 1 ? [`Each stands for ${group} ranks.`] : [];
    }
    const kept = `Only the largest ${count(pairs.from.length)} of ${count(allPairs)} pairs are here.`;
    return pairs.from.length < allPairs ? [`${kept} An empty cell may be a smaller one.`] : [];
  }

  // The selected location gives the column. Without a peer, the row is the column's largest.
  private selectedCell({ location, peer }: State, values: number[]): number {
    const { firstRow, firstColumn, side, group } = this.square;
    const rank = location < 0 ? -1 : (this.structure.locations.at(location)?.rank ?? -1);
    const column = Math.floor((rank - firstColumn) / group);
    if (rank < 0 || column < 0 || column >= side) {
      return -1;
    }
    const cells = Array.from({ length: side }, (_, row) => row * side + column);
    const largest = cells.reduce((best, cell) => (values[cell] > values[best] ? cell : best));
    const hasPeer = peer >= firstRow && peer < this.traffic.ranks;
    return hasPeer ? (cells.at(Math.floor((peer - firstRow) / group)) ?? largest) : largest;
  }

  private describe(cell: number): string[] {
    const { group, flows } = this.square;
    const [from, to] = this.ranksOf(cell).map((first) =>
      group === 1
        ? `rank ${first}`
        : `ranks ${first}–${Math.min(first + group, this.traffic.ranks) - 1}`,
    );
    return [
      `From ${from} to ${to}`,
      `${bytes(flows.bytes[cell])} in ${counted(flows.messages[cell], "message")}`,
      `${seconds(flows.waited[cell])} of waiting for ${from}`,
    ];
  }
}
