import type { Context } from "../context";
import { unlessToldAlready } from "../data/server";
import type { Finding, Place, WorstWait } from "../data/types";
import type { State } from "../state";
import type { BarChart } from "../ui/bar_chart";
import { button, h, swatch, type Child } from "../ui/dom";
import { nanoseconds, withArrows } from "../ui/format";
import { chartsOf, contributions, replayedTimes } from "./evidence";
import { explore, showInTimeline } from "./links";
import { drawInstance, heightOf, windowAround } from "./picture";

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
  return text === "" ? [] : [h("dt", {}, term), h("dd", {}, mark, withArrows(text))];
}

export class Card {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas", { role: "img", "aria-label": "The worst such wait" });
  private readonly charts: BarChart[];

  constructor(
    private readonly context: Context,
    private readonly finding: Finding,
  ) {
    const worst = finding.worst.at(0);
    const heading = h("h3", {}, h("span", { class: "badge" }, finding.badge), finding.headline);
    const sources = [quote("Waits at", finding.wait), quote("Caused at", finding.cause)];
    const text = h("div", { class: "words" }, heading, this.words(), ...sources, this.actions());
    this.charts = chartsOf(context, finding);
    const drawings = [
      ...this.charts.map(({ element }) => element),
      replayedTimes(context, finding),
    ];
    const evidence = drawings.some(Boolean) && h("div", { class: "evidence" }, ...drawings);
    this.element = h("article", { class: "card" }, text, worst && this.picture(worst), evidence);
  }

  show(state: State): void {
    const { focus } = this.context.report.overview.metrics[this.finding.wait.metric];
    this.element.classList.toggle("selected", focus !== "" && state.focus === focus);
    this.charts.forEach((chart) => chart.draw());
    const worst = this.finding.worst.at(0);
    if (worst) {
      // The words are read first, so the timeline is unpacked only after they are painted.
      requestAnimationFrame(() => setTimeout(() => void this.drawPicture(worst)));
    }
  }

  // The timeline's own view says so if the file is cut short.
  private async drawPicture(worst: WorstWait): Promise<void> {
    const timeline = await this.context.report.timeline().catch(() => undefined);
    if (timeline) {
      await drawInstance(this.canvas, this.context, worst).catch(unlessToldAlready);
    }
  }

  private words(): HTMLElement {
    const { waitsIn, pattern, when, because, advice, gain, metric } = this.finding;
    return h(
      "dl",
      {},
      ...wordsRow("Waits in", waitsIn),
      ...wordsRow("Pattern", pattern, swatch(this.context.palette.wait(metric).fill)),
      ...wordsRow("When", when),
      ...wordsRow("Because", because),
      this.finding.parts.length > 0 && h("dt", {}, "Its cost"),
      ...contributions(this.context, this.finding),
      ...wordsRow("Try", advice),
      ...wordsRow("To gain", gain),
    );
  }

  private actions(): HTMLElement {
    const { context } = this;
    const { wait, cause, worst } = this.finding;
    const toTimeline = (): void =>
      worst.length > 0 ? void this.jumpTo(worst[0]) : this.mark(cause ?? wait);
    return h(
      "p",
      { class: "actions" },
      context.report.overview.whyNoTimeline === "" &&
        button("Show in the timeline", toTimeline, { class: "primary" }),
      button("Explore the wait", () => explore(context, wait)),
      cause && button("Explore the cause", () => explore(context, cause)),
    );
  }

  private picture(worst: WorstWait): HTMLElement {
    this.canvas.style.height = `${heightOf(worst)}px`;
    this.canvas.addEventListener("click", () => void this.jumpTo(worst));
    const instances = this.finding.worst.map((each) =>
      button(nanoseconds(each.end - each.start), () => void this.jumpTo(each), { class: "link" }),
    );
    const caption = h("figcaption", {}, "The worst of them:", ...instances);
    return h("figure", {}, this.canvas, caption);
  }

  // Idle threads have no single waits to go to.
  private mark({ path, location }: Place): void {
    showInTimeline(this.context, { start: 0, end: 0 }, { path, location, open: [location] });
  }

  private async jumpTo(worst: WorstWait): Promise<void> {
    const { report } = this.context;
    const { metrics } = report.overview;
    const { locations } = await report.structure();
    showInTimeline(this.context, windowAround(worst, (await report.timeline()).whole), {
      metric: metrics[this.finding.metric].name,
      focus: metrics[this.finding.wait.metric].focus,
      path: this.finding.wait.path,
      location: worst.location,
      waiter: worst.location,
      wait: worst.start,
      only: locations.length > mostRowsInSight ? worst.chain : [],
    });
  }
}
