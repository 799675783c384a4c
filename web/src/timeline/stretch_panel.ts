import type { Context } from "../context";
import { Contents, type RowTimes, type Share } from "../data/contents";
import { isSame, lengthOf, type Interval } from "../data/piece";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import type { State } from "../state";
import { button, fill, gauge, h, swatch, type Child } from "../ui/dom";
import { capitalised, count, counted, instant, nanoseconds } from "../ui/format";
import { causeTimes, stepName, stepTimes } from "../ui/step_words";
import { Lookup } from "./lookup";

const mostListed = 100;

interface Question {
  stretch: Interval;
  locations: number[];
}

function number(time: number): HTMLElement {
  return h("span", { class: "number" }, time < 1 ? "0" : nanoseconds(time));
}

function list(name: string, heading: Child[], rows: HTMLElement[], all: number): HTMLElement {
  const more =
    all > rows.length && h("p", { class: "faint" }, `and ${count(all - rows.length)} smaller`);
  const none = all === 0 && h("p", { class: "faint" }, "None");
  return h(
    "div",
    { class: `list ${name}` },
    h("div", { class: "entry heading" }, ...heading),
    h("div", { class: "entries" }, ...rows, more, none),
  );
}

/** Under the plot: what the selected stretch of time consists of, in all rows that the plot has. */
export class StretchPanel {
  readonly element: HTMLElement;
  private readonly title = h("h2");
  private readonly note = h("span", { class: "status" });
  private readonly lists = h("div", { class: "lists" });
  private readonly lookup: Lookup<Question, Contents>;

  constructor(
    private readonly context: Context,
    private readonly timeline: Timeline,
    private readonly structure: Structure,
  ) {
    const { store, report } = context;
    const find = (question: Question): Promise<Contents> => this.find(question);
    this.lookup = new Lookup(
      report.server,
      find,
      (contents) => this.showContents(contents),
      () => fill(this.lists, []),
    );
    const close = button("Close", () => store.update({ stretch: [] }));
    const head = h("div", { class: "head" }, this.title, this.note, close);
    this.element = h("section", { class: "pane stretch" }, head, this.lists);
  }

  show(state: State, stretch: Interval | undefined, locations: number[]): void {
    this.element.hidden = !stretch;
    if (stretch) {
      fill(this.title, [
        this.extentOf(stretch, locations),
        h("small", {}, this.stepWords(state, stretch)),
      ]);
      if (this.lookup.want({ stretch, locations })) {
        this.lists.setAttribute("aria-busy", "true");
      }
    }
  }

  // A drag asks many times a second, and the pause lets the plot follow it meanwhile.
  private async find({ stretch, locations }: Question): Promise<Contents> {
    await new Promise((resolve) => setTimeout(resolve, 60));
    return Contents.of(this.timeline, locations, stretch);
  }

  private extentOf(stretch: Interval, locations: number[]): string {
    const length = lengthOf(stretch);
    const start = instant(stretch.start, length / 100, stretch.end);
    return `${nanoseconds(length)} from ${start}, in ${counted(locations.length, "row")} `;
  }

  private stepWords({ focus }: State, stretch: Interval): string {
    const { steps, findings, metrics } = this.context.report.overview;
    const group = steps.findIndex((each) => isSame(each, stretch));
    if (group < 0) {
      return "";
    }
    const finding = findings.find(
      ({ evidence }) => evidence && metrics[evidence.metric].focus === focus,
    );
    const cause = finding?.evidence?.steps.at(group);
    const ofCause = cause ? ` · ${focus}'s cause: ${causeTimes(cause)}` : "";
    return `${stepName(steps[group])}: ${stepTimes(steps[group])}${ofCause}`;
  }

  private showContents(contents: Contents): void {
    const { blendedBelow } = contents;
    const estimate = `Estimated: calls under ${nanoseconds(blendedBelow)} are blended. waitscope view is exact.`;
    this.note.textContent = this.note.title = blendedBelow > 0 ? estimate : "";
    this.lists.setAttribute("aria-busy", "false");
    fill(this.lists, [
      this.functions(contents.functions),
      this.patterns(contents.patterns),
      this.rows(contents.rows),
    ]);
  }

  private shares(
    name: string,
    heading: string,
    shares: Share[],
    labelOf: (share: Share) => HTMLElement,
  ): HTMLElement {
    const rows = shares
      .slice(0, mostListed)
      .map((share) =>
        h(
          "div",
          { class: "entry" },
          labelOf(share),
          gauge(share.time / shares[0].time),
          number(share.time),
        ),
      );
    return list(name, [h("span", {}, heading)], rows, shares.length);
  }

  private functions(shares: Share[]): HTMLElement {
    return this.shares(
      "functions",
      "By function, without callees",
      shares,
      ({ what, isBlended }) => {
        const { name, short } = this.timeline.regions[what];
        return h(
          "span",
          { class: "label", title: name },
          isBlended ? `short calls, mostly ${short}` : short,
        );
      },
    );
  }

  private patterns(shares: Share[]): HTMLElement {
    const { report, palette } = this.context;
    return this.shares("patterns", "By wait", shares, ({ what, isBlended }) => {
      const { title } = report.overview.metrics[what];
      const text = isBlended ? `Short waits, mostly ${title}` : capitalised(title);
      return h("span", { class: "label", title: text }, swatch(palette.wait(what).fill), text);
    });
  }

  private rows(all: RowTimes[]): HTMLElement {
    const busiestFirst = [...all].sort((a, b) => b.work - a.work);
    const rows = busiestFirst.slice(0, mostListed).map(({ location, work, waiting }) => {
      const select = (): void => this.context.store.update({ location });
      const name = button(this.structure.nameOf(location), select, { class: "link label" });
      return h("div", { class: "entry" }, name, number(work), number(waiting));
    });
    const heading = [
      h("span", {}, "By rank"),
      ...["Work", "Waiting"].map((text) => h("span", { class: "number" }, text)),
    ];
    return list("ranks", heading, rows, all.length);
  }
}
