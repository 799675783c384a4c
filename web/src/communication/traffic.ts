import type { CommunicationPart, Flows } from "../data/types";
import type { State } from "../state";
import { bytes, count, seconds } from "../ui/format";

export type Measure = keyof Flows;

export const formats: Record<Measure, (value: number) => string> = {
  bytes,
  messages: count,
  waited: seconds,
};

/** A square of the matrix, by rows. A row or a column stands for `group` ranks. */
export interface Square {
  firstRow: number;
  firstColumn: number;
  group: number;
  side: number;
  flows: Flows;
}

// An opened group is shown with its neighbours, up to so many ranks.
const fewestOpened = 32;

export function measureOf({ matrix }: State, traffic: CommunicationPart): Measure {
  if (matrix === "bytes" || matrix === "messages" || matrix === "waited") {
    return matrix;
  }
  return traffic.matrix.bytes.some((each) => each > 0) ? "bytes" : "waited";
}

function openedSide({ group }: CommunicationPart): number {
  return group * Math.ceil(fewestOpened / group);
}

/** The state's `block` that has a pair of ranks. Without groups, there is nothing to open. */
export function blockAround(traffic: CommunicationPart, from: number, to: number): number[] {
  const side = openedSide(traffic);
  return traffic.group === 1 ? [] : [from - (from % side), to - (to % side)];
}

/** The whole matrix, or the block that the state has opened. */
export function squareOf({ block }: State, traffic: CommunicationPart): Square {
  const { group, side, matrix, pairs, ranks } = traffic;
  if (group === 1 || block.length !== 2 || block.some((rank) => rank >= ranks)) {
    return { firstRow: 0, firstColumn: 0, group, side, flows: matrix };
  }
  const [firstRow, firstColumn] = block;
  const width = openedSide(traffic);
  const cellsOf = (measure: Measure): number[] => {
    const cells = Array<number>(width * width).fill(0);
    pairs[measure].forEach((value, pair) => {
      const [row, column] = [pairs.from[pair] - firstRow, pairs.to[pair] - firstColumn];
      if (Math.min(row, column) >= 0 && Math.max(row, column) < width) {
        cells[row * width + column] = value;
      }
    });
    return cells;
  };
  const flows = {
    bytes: cellsOf("bytes"),
    messages: cellsOf("messages"),
    waited: cellsOf("waited"),
  };
  return { firstRow, firstColumn, group: 1, side: width, flows };
}
