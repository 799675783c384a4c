import type { Overview } from "../data/types";
import { h } from "../ui/dom";

const figures: [name: string, title: string, depth: number, meaning: string][] = [
  ["parallel", "Parallel efficiency", 0, "The share of all time that is spent computing"],
  ["load_balance", "Load balance", 1, "The mean computing time against the greatest"],
  ["communication", "Communication", 1, "The greatest computing time against the run time"],
  [
    "serialisation",
    "Serialisation",
    2,
    "What dependencies would leave of it on an instant network",
  ],
  ["transfer", "Transfer", 2, "What the network leaves of it"],
  ["mpi_parallel", "Between ranks", 1, "The parallel efficiency of MPI alone"],
  ["thread_parallel", "Within ranks", 1, "The parallel efficiency of the threads alone"],
  ["device_parallel", "Device efficiency", 0, "The share of the devices' time that is in kernels"],
  ["device_load_balance", "Load balance", 1, "The mean kernel time against the greatest"],
  ["device_communication", "Communication", 1, "What copies leave of it"],
  ["device_orchestration", "Orchestration", 1, "What idle time leaves of it"],
  ["device_offload", "Offload efficiency", 0, "What calls for devices leave of the hosts' time"],
];

export function efficiencies({ efficiency }: Overview): HTMLElement {
  const rows = figures.flatMap(([name, title, depth, meaning]) => {
    const value = efficiency[name];
    if (value === undefined) {
      return [];
    }
    const filled = h("span", { style: `width:${Math.min(100 * value, 100)}%` });
    return h(
      "div",
      { class: `figure depth-${depth}`, title: meaning, "data-name": name },
      h("span", {}, title),
      h("span", { class: "gauge" }, filled),
      h("span", { class: "number" }, `${Math.round(100 * value)}%`),
    );
  });
  return h("div", {}, h("h2", {}, "Efficiency"), ...rows);
}
