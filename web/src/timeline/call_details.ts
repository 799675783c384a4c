import { otherEnd, placeOf, type Call, type End } from "../data/calls";
import { lengthOf } from "../data/piece";
import { button, fill, h } from "../ui/dom";
import { counted, instant, nanoseconds, percent } from "../ui/format";
import type { Sources } from "./commands";

const mostEnds = 12;

function exactly(time: number): string {
  return instant(time, 1, 1e9);
}

/** The selected call as plain text, with a way to the other ends of its messages and launches. */
export class CallDetails {
  readonly element: HTMLElement;
  private readonly text = h("pre", { tabindex: "0" });
  private readonly links = h("ul", { class: "ends" });
  private readonly copy = button("Copy", () => this.copyText());

  constructor(
    private readonly sources: Sources,
    private readonly follow: (end: End) => void,
  ) {
    const head = h("div", { class: "title" }, h("h2", {}, "Selected call"), this.copy);
    this.element = h("section", { class: "call" }, head, this.links, this.text);
    this.element.hidden = true;
  }

  show(call: Call | undefined, ends: End[]): void {
    this.element.hidden = !call;
    if (!call) {
      return;
    }
    const { timeline, calls } = this.sources;
    const listed = ends.slice(0, mostEnds);
    const more = ends.length > listed.length ? ["and more of those"] : [];
    const lines = [
      ...this.facts(call),
      ...listed.map((end) => this.describe(end)),
      ...more,
      ...this.callers(call),
    ];
    this.text.textContent = lines.join("\n");
    this.copy.textContent = "Copy";
    const mayLackEnds = ends.length === 0 && calls.canHaveEnds(call) && timeline.lacksLinks();
    const lack = "This file lacks most messages and launches. waitscope view has them all.";
    fill(this.links, [
      ...listed.map((end) =>
        h(
          "li",
          {},
          button(this.wayTo(end), () => this.follow(end), { class: "link" }),
        ),
      ),
      mayLackEnds && h("li", { class: "faint" }, lack),
    ]);
  }

  private facts(call: Call): string[] {
    const { name, file, line, isSampled } = this.sources.timeline.regions[call.what];
    const length = nanoseconds(lengthOf(call));
    return [
      call.isBlock ? `Several short calls, mostly ${name}` : name,
      ...(line === 0 || call.isBlock ? [] : [`${file}:${line}`]),
      this.sources.structure.fullNameOf(call.location),
      `start   ${exactly(call.start)}`,
      `end     ${exactly(call.end)}`,
      `length  ${length}${call.isBlock ? `, ${percent(call.level)} filled` : ""}${isSampled ? " (by samples)" : ""}`,
    ];
  }

  private callers({ callers }: Call): string[] {
    return callers.map(({ what }) => `← ${this.sources.timeline.regions[what].short}`).reverse();
  }

  private partnerOf(end: End): string {
    return this.sources.structure.nameOf(placeOf(otherEnd(end)).location).replace("Rank", "rank");
  }

  private describe(end: End): string {
    const { link, isArrival } = end;
    const partner = this.partnerOf(end);
    const delay = nanoseconds(link.received - link.sent);
    if (link.isLaunch) {
      return isArrival
        ? `launched by ${partner}, ${delay} earlier`
        : `launches work on ${partner}, ${delay} later`;
    }
    const message = `${counted(link.bytes, "byte")}, tag ${link.tag}`;
    return isArrival ? `receives from ${partner}: ${message}` : `sends to ${partner}: ${message}`;
  }

  private wayTo(end: End): string {
    const [departure, arrival] = end.link.isLaunch ? ["launch", "work"] : ["send", "receive"];
    return `Go to its ${end.isArrival ? departure : arrival} on ${this.partnerOf(end)}`;
  }

  // Where the browser refuses, the text is selected, and the user's own keys copy it.
  private copyText(): void {
    getSelection()?.selectAllChildren(this.text);
    navigator.clipboard.writeText(this.text.textContent).then(
      () => (this.copy.textContent = "Copied"),
      () => (this.copy.textContent = "Press Ctrl+C"),
    );
  }
}
