import type { Context } from "../context";
import type { BlockStep, Step, WaitStep } from "../data/chain";
import type { Structure } from "../data/structure";
import type { Region } from "../data/types";
import { button, fill, h, swatch, type Child } from "../ui/dom";
import { capitalised, instant, nanoseconds } from "../ui/format";
import { colouredPatterns, otherWaits, patternsOf } from "../ui/palette";
import { delayWords, regionName } from "./delay_words";
import { keyHelp } from "./keys";

const hint =
  "Click on a wait to see what caused it, or on a call for its details. " +
  "Drag with Shift, or on the axis, to see what a stretch of time consists of.";

/** Beside the plot: the selected wait with its chain of causes, the selected call, and the legend. */
export class Inspector {
  readonly element: HTMLElement;
  private readonly hint = h("p", { class: "faint hint" }, hint);
  private readonly chain = h("ol", { class: "steps", "aria-live": "polite" });
  private readonly head: HTMLElement;
  private readonly why: HTMLButtonElement;
  private shownSteps = 0;

  constructor(
    private readonly context: Context,
    private readonly structure: Structure,
    private readonly regions: Region[],
    private readonly callDetails: HTMLElement,
    private readonly listener: { why(): void; goTo(step: Step): void },
  ) {
    this.why = button("Why?", () => listener.why(), { class: "primary" });
    // The button stays above all that scrolls, so that it can be pressed again and again.
    this.head = h("div", { class: "head" }, h("h2", {}, "Selected wait"), this.why);
    const help = keyHelp.flatMap(([key, action]) => [h("dt", {}, key), h("dd", {}, action)]);
    const keyboard = h("details", {}, h("summary", {}, "Mouse and keys"), h("dl", {}, ...help));
    const parts = [this.hint, this.chain, callDetails, this.legend(), keyboard];
    this.element = h(
      "aside",
      { class: "pane inspector" },
      this.head,
      h("div", { class: "body" }, ...parts),
    );
    this.show([], false);
  }

  show(steps: Step[], hasCall: boolean): void {
    fill(
      this.chain,
      steps.flatMap((step) => this.itemsOf(step)),
    );
    this.head.hidden = this.chain.hidden = steps.length === 0;
    this.hint.hidden = steps.length > 0 || hasCall;
    this.why.disabled = steps.at(-1)?.kind !== "wait";
    if (steps.length !== this.shownSteps) {
      this.shownSteps = steps.length;
      (this.chain.lastElementChild ?? this.callDetails).scrollIntoView({ block: "nearest" });
    }
  }

  private itemsOf(step: Step): HTMLElement[] {
    const item = h("li", { class: step.kind }, ...this.words(step));
    const through = "through" in step ? step.through : undefined;
    return through ? [h("li", { class: "delay" }, ...this.words(through, true)), item] : [item];
  }

  private words(step: Step, leadsOn = false): Child[] {
    const name = this.structure.nameOf(step.location);
    const who = button(name, () => this.listener.goTo(step), { class: "link" });
    if (step.kind === "hidden") {
      return [who, " waits too, where this file is summarised. waitscope view follows it further."];
    }
    if (step.kind === "block") {
      return [who, ...this.blockWords(step)];
    }
    return step.kind === "wait"
      ? [who, ...this.waitWords(step)]
      : [who, ...delayWords(this.structure, step, leadsOn)];
  }

  private blockWords({ start, end, metric, waiting }: BlockStep): Child[] {
    const { title } = this.context.report.overview.metrics[metric];
    const colour = swatch(this.context.palette.wait(metric).fill);
    return [
      ` waits several times, ${nanoseconds(waiting)} in all`,
      h(
        "p",
        { class: "faint" },
        colour,
        `mostly ${title}, from ${instant(start, (end - start) / 10)}`,
      ),
      h(
        "p",
        { class: "faint" },
        "This file has them as one block. waitscope view has each, with its cause.",
      ),
    ];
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
