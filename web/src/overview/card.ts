import type { Context } from "../context";
import type { Finding, Place, WorstWait } from "../data/types";
import type { State } from "../state";
import { button, h, swatch, type Child } from "../ui/dom";
import { nanoseconds } from "../ui/format";
import { drawInstance, windowAround } from "./picture";

// With more locations than this, those of a chain would not be in sight together.
const mostRowsInSight = 24;

function quote(role: string, place: Place | undefined): Child {
  if (!place?.source) {
    return null;
  }
  const { file, line, lines } = place.source;
  const where = h("span", { title: file }, `${role} ${file.split("/").at(-1) ?? ""}:${line}`);
  const numbered = lines.map((text, index) => `${`${line + index}`.padStart(4)}  ${text}`);
  return lines.length === 0
    ? h("p", { class: "source" }, where)
    : h("details", { class: "source" }, h("summary", {}, where), h("pre", {}, numbered.join("\n")));
}

export function wordsRow(term: string, text: string, mark?: Child): Child[] {
  return text === "" ? [] : [h("dt", {}, term), h("dd", {}, mark, text.replaceAll(" <- ", " ← "))];
}

export class Card {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas", { role: "img", "aria-label": "The worst such wait" });

  constructor(
    private readonly context: Context,
    private readonly finding: Finding,
    label: string,
  ) {
    const worst = finding.worst.at(0);
    const heading = h("h3", {}, h("span", { class: "badge" }, label), finding.headline);
    const sources = [quote("Waits at", finding.wait), quote("Caused at", finding.cause)];
    const text = h("div", {}, heading, this.words(), ...sources, this.actions());
    const picture = worst && this.picture(worst);
    this.element = h("article", { class: "card" }, text, picture);
  }

  show(state: State): void {
    const { finding, context } = this;
    const isSelected = state.metric === this.metricName() && state.path === finding.wait.path;
    this.element.classList.toggle("selected", isSelected);
    const worst = finding.worst.at(0);
    if (worst) {
      // The words are read first, so the timeline is unpacked only after they are painted.
      requestAnimationFrame(() => {
        setTimeout(() => {
          drawInstance(this.canvas, context, worst).catch(() => this.canvas.remove());
        });
      });
    }
  }

  private metricName(): string {
    return this.context.report.overview.metrics[this.finding.metric].name;
  }

  private words(): HTMLElement {
    const { waitsIn, pattern, when, because, parts, advice, gain, metric } = this.finding;
    return h(
      "dl",
      {},
      ...wordsRow("Waits in", waitsIn),
      ...wordsRow("Pattern", pattern, swatch(this.context.palette.wait(metric).fill)),
      ...wordsRow("When", when),
      ...wordsRow("Because", because),
      ...parts.map(([time, name]) =>
        h("dd", { class: "part" }, h("span", {}, time), name.replaceAll(" <- ", " ← ")),
      ),
      ...wordsRow("Try", advice),
      ...wordsRow("To gain", gain),
    );
  }

  private actions(): HTMLElement {
    const { wait, cause, worst } = this.finding;
    const explore = (metric: string, place: Place) => (): void => {
      const { path, location } = place;
      this.context.store.update({ view: "explorer", metric, path, location, search: "" });
    };
    return h(
      "p",
      { class: "actions" },
      worst.length > 0 &&
        button("Show in the timeline", () => void this.jumpTo(worst[0]), { class: "primary" }),
      worst.length === 0 &&
        this.context.report.overview.whyNoTimeline === "" &&
        button("Show in the timeline", () => this.mark(cause ?? wait), { class: "primary" }),
      button("Explore the wait", explore(this.metricName(), wait)),
      cause && button("Explore the cause", explore("time", cause)),
    );
  }

  private picture(worst: WorstWait): HTMLElement {
    this.canvas.addEventListener("click", () => void this.jumpTo(worst));
    const instances = this.finding.worst.map((each) =>
      button(nanoseconds(each.end - each.start), () => void this.jumpTo(each), { class: "link" }),
    );
    const caption = h("figcaption", {}, "The worst of them:", ...instances);
    return h("figure", {}, this.canvas, caption);
  }

  // Idle threads have no single waits to go to.
  private mark({ path, location }: Place): void {
    const whole = { from: 0, to: 0, waiter: -1, wait: -1, only: [] };
    this.context.store.update({ view: "timeline", path, location, open: [location], ...whole });
  }

  private async jumpTo(worst: WorstWait): Promise<void> {
    const { locations } = await this.context.report.structure();
    const { start, end } = windowAround(worst, (await this.context.report.timeline()).whole);
    this.context.store.update({
      view: "timeline",
      metric: this.metricName(),
      path: this.finding.wait.path,
      location: worst.location,
      from: start,
      to: end,
      waiter: worst.location,
      wait: worst.start,
      why: 0,
      only: locations.length > mostRowsInSight ? worst.chain : [],
    });
  }
}
