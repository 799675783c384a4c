import type { Context } from "../context";
import type { Step, WaitStep } from "../data/chain";
import type { Structure } from "../data/structure";
import type { Region } from "../data/types";
import { button, fill, h, swatch, type Child } from "../ui/dom";
import { capitalised, instant, nanoseconds } from "../ui/format";
import { colouredPatterns, otherWaits, patternsOf } from "../ui/palette";
import { delayWords, regionName } from "./delay_words";

const keys = [
  ["Wheel, + −", "zoom"],
  ["Drag, ← →", "pan"],
  ["0", "the whole run"],
  ["↑ ↓", "choose a row"],
  ["Enter", "its call stack"],
  ["N P", "next or previous wait"],
  ["Y", "why?"],
];

/** Beside the plot: the selected wait with its chain of causes, and the legend. */
export class Inspector {
  readonly element: HTMLElement;
  private readonly chain = h("div", { "aria-live": "polite" });
  private readonly why: HTMLElement;

  constructor(
    private readonly context: Context,
    private readonly structure: Structure,
    private readonly regions: Region[],
    private readonly listener: { why(): void; goTo(step: Step): void },
  ) {
    this.why = button("Why?", () => listener.why(), { class: "primary" });
    const selection = h("section", {}, h("h2", {}, "Selected wait"), this.chain, this.why);
    const help = keys.flatMap(([key, action]) => [h("dt", {}, key), h("dd", {}, action)]);
    const keyboard = h("details", {}, h("summary", {}, "Mouse and keys"), h("dl", {}, ...help));
    this.element = h("aside", { class: "inspector" }, selection, this.legend(), keyboard);
    this.show([]);
  }

  show(steps: Step[]): void {
    const items = steps.flatMap((step) => this.itemsOf(step));
    const hint = h("p", { class: "faint" }, "Click on a coloured stretch to see what caused it.");
    fill(this.chain, [steps.length > 0 ? h("ol", { class: "steps" }, ...items) : hint]);
    this.why.hidden = steps.at(-1)?.kind !== "wait";
  }

  private itemsOf(step: Step): HTMLElement[] {
    const item = h("li", { class: step.kind }, ...this.words(step));
    const through = step.kind === "work" ? undefined : step.through;
    return through ? [h("li", { class: "delay" }, ...this.words(through, true)), item] : [item];
  }

  private words(step: Step, leadsOn = false): Child[] {
    const name = this.structure.nameOf(step.location);
    const who = button(name, () => this.listener.goTo(step), { class: "link" });
    if (step.kind === "hidden") {
      return [who, " waits too, where this file is summarised. waitscope view follows it further."];
    }
    return step.kind === "wait"
      ? [who, ...this.waitWords(step)]
      : [who, ...delayWords(this.structure, step, leadsOn)];
  }

  private waitWords({ start, end, metric, cause }: WaitStep): Child[] {
    const { title } = this.context.report.overview.metrics[metric];
    const causer = this.structure.nameOf(cause.causer).replace("Rank", "rank");
    const stack = cause.path < this.structure.pathCount ? this.structure.stack(cause.path) : [];
    const calls = stack
      .slice(0, 2)
      .flatMap((each, depth) => [depth > 0 && " ← ", regionName(each)]);
    const when = instant(start, (end - start) / 10);
    const colour = swatch(this.context.palette.wait(metric).fill);
    return [
      ` waits ${nanoseconds(end - start)} for ${causer}`,
      calls.length > 0 && h("p", {}, "in ", ...calls),
      h("p", { class: "faint" }, colour, `${title}, at ${when}`),
    ];
  }

  private legend(): HTMLElement {
    const { palette, report } = this.context;
    const { metrics } = report.overview;
    const entry = (colour: string, text: string): HTMLElement => h("li", {}, swatch(colour), text);
    const patterns = patternsOf(metrics);
    const kinds = { mpi: "MPI call", threads: "OpenMP or Pthread call", device: "GPU call" };
    const calls = Object.entries(kinds)
      .filter(([kind]) => this.regions.some((region) => palette.shade(region) === kind))
      .map(([kind, text]) => entry(`var(--${kind})`, text));
    const list = h(
      "ul",
      { class: "legend" },
      ...patterns
        .slice(0, colouredPatterns)
        .map((each) => entry(palette.wait(each).fill, capitalised(metrics[each].title))),
      patterns.length > colouredPatterns && entry(otherWaits.fill, "Other waits"),
      entry("linear-gradient(90deg,var(--work-0) 50%,var(--work-1) 50%)", "Work"),
      ...calls,
      entry("var(--stripes)", "The selected region"),
      h("li", {}, h("span", { class: "stroke critical" }), "Critical path"),
      h("li", {}, h("span", { class: "stroke" }), "Message"),
      report.overview.run.devices > 0 &&
        h("li", {}, h("span", { class: "stroke launch" }), "Launch"),
    );
    return h("section", {}, h("h2", {}, "Legend"), list);
  }
}
