import type { Overview } from "../data/types";
import { gauge, h, type Child } from "../ui/dom";

const figures: [name: string, title: string, depth: number, meaning: string][] = [
  ["parallel", "Parallel efficiency", 0, "The share of the threads' time that is spent computing"],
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

// Both are the share of time that is spent computing, so a difference needs a word.
function whyItDiffers({
  efficiency,
  scopeOfEfficiency,
  activities,
  metrics,
  run,
}: Overview): Child {
  const computation = activities.find(({ kind }) => kind === "comp");
  const share = computation ? metrics[computation.metric].total / run.allTime : 0;
  const text = `Parallel efficiency is not computation's share of all time. ${scopeOfEfficiency}`;
  return (
    Math.abs(share - (efficiency.parallel ?? share)) >= 0.01 && h("p", { class: "scope" }, text)
  );
}

export function efficiencies(overview: Overview): HTMLElement {
  const { efficiency } = overview;
  const rows = figures.flatMap(([name, title, depth, meaning]) => {
    const value = efficiency[name];
    if (value === undefined) {
      return [];
    }
    return h(
      "div",
      { class: `figure depth-${depth}`, title: meaning, "data-name": name },
      h("span", {}, title),
      gauge(value),
      h("span", { class: "number" }, `${Math.round(100 * value)}%`),
    );
  });
  return h("div", {}, h("h2", {}, "Efficiency"), ...rows, whyItDiffers(overview));
}
