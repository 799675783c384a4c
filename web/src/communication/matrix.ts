import type { Context } from "../context";
import type { Structure } from "../data/structure";
import type { CommunicationPart } from "../data/types";
import type { State } from "../state";
import { Choice, h } from "../ui/dom";
import { bytes, count, counted, seconds } from "../ui/format";
import { HeatMap, margin } from "../ui/heat_map";

const senders = "A row sends, and a column receives. Collective operations are not counted.";
const measures = {
  bytes: { format: bytes, axes: senders },
  messages: { format: count, axes: senders },
  waited: { format: seconds, axes: "A column waits for a row, in any pattern." },
};

export class Matrix {
  readonly element: HTMLElement;
  private readonly map: HeatMap;
  private readonly choice: Choice;
  private readonly axes = h("p", { class: "caption" });
  private readonly body: HTMLElement;

  constructor(
    { store, palette }: Context,
    private readonly traffic: CommunicationPart,
    private readonly structure: Structure,
  ) {
    const titles = { bytes: "Bytes", messages: "Messages", waited: "Waiting time" };
    this.choice = new Choice("Measure", titles, (matrix) => store.update({ matrix }));
    this.map = new HeatMap("Rank by rank", palette, (cell) => {
      const { side, group } = traffic;
      const first = (cell % side) * group;
      const location = structure.locations.findIndex(({ rank }) => rank >= first);
      store.update({ location, peer: Math.floor(cell / side) * group });
    });
    this.body = h("div", { class: "body" }, this.map.element);
    const head = h("div", { class: "head" }, h("h2", {}, "Rank by rank"), this.choice.element);
    this.element = h("section", { class: "pane" }, head, this.axes, this.body);
  }

  show(state: State): void {
    const { side, group } = this.traffic;
    const name = this.measureOf(state);
    const { format, axes } = measures[name];
    const groups = group > 1 ? ` Each stands for ${group} ranks.` : "";
    this.choice.show(name);
    this.axes.textContent = axes + groups;
    const room = Math.min(
      this.body.clientWidth - margin.left - margin.right - 24,
      this.body.clientHeight - margin.top - 72,
    );
    this.map.show({
      values: this.traffic[name],
      columns: side,
      size: Math.min(Math.max(Math.floor(room / side), 2), 120),
      selected: this.selectedCell(state, this.traffic[name]),
      rowLabel: (row) => `${row * group}`,
      columnLabel: (column) => `${column * group}`,
      describe: (cell) => this.describe(cell),
      format,
    });
  }

  private measureOf({ matrix }: State): keyof typeof measures {
    if (matrix === "bytes" || matrix === "messages" || matrix === "waited") {
      return matrix;
    }
    return this.traffic.bytes.some((each) => each > 0) ? "bytes" : "waited";
  }

  // The selected location gives the column. Without a peer, the row is the column's largest.
  private selectedCell({ location, peer }: State, values: number[]): number {
    const { side, group } = this.traffic;
    const rank = location < 0 ? undefined : this.structure.locations.at(location)?.rank;
    if (rank === undefined || rank >= side * group) {
      return -1;
    }
    const cells = Array.from({ length: side }, (_, row) => row * side + Math.floor(rank / group));
    const largest = cells.reduce((best, cell) => (values[cell] > values[best] ? cell : best));
    return peer < 0 ? largest : (cells.at(Math.floor(peer / group)) ?? largest);
  }

  private describe(cell: number): string[] {
    const { side, group, messages, waited } = this.traffic;
    const last = (this.structure.locations.at(-1)?.rank ?? 0) + 1;
    const ranks = (index: number): string =>
      group === 1
        ? `rank ${index}`
        : `ranks ${index * group}–${Math.min((index + 1) * group, last) - 1}`;
    const [from, to] = [ranks(Math.floor(cell / side)), ranks(cell % side)];
    return [
      `From ${from} to ${to}`,
      `${bytes(this.traffic.bytes[cell])} in ${counted(messages[cell], "message")}`,
      `${seconds(waited[cell])} of waiting for ${from}`,
    ];
  }
}
