import "./style/base.css";
import "./style/overview.css";
import "./style/explorer.css";
import "./style/timeline.css";
import "./style/communication.css";
import "./style/sql.css";

import { makeCommunication } from "./communication/communication";
import type { Context } from "./context";
import { readPart } from "./data/parts";
import { Report } from "./data/report";
import { Server } from "./data/server";
import type { Overview } from "./data/types";
import { makeExplorer } from "./explorer/explorer";
import { makeOverview } from "./overview/overview";
import { makeSql } from "./sql/sql";
import { savedScroll, Store, type View } from "./state";
import { makeTimeline } from "./timeline/timeline";
import { Activity } from "./ui/activity";
import { button, Choice, h, messageOf, notice } from "./ui/dom";
import { Palette } from "./ui/palette";
import { restoreScroll, scrollOf } from "./ui/scroll";

const makers = new Map<string, (context: Context) => View | Promise<View>>([
  ["overview", makeOverview],
  ["explorer", makeExplorer],
  ["timeline", makeTimeline],
  ["communication", makeCommunication],
  ["sql", makeSql],
]);

function titlesOf({ isServed }: Overview): Record<string, string> {
  return {
    overview: "Overview",
    explorer: "Explorer",
    timeline: "Timeline",
    communication: "Communication",
    ...(isServed && { sql: "SQL" }),
  };
}

class Page {
  private readonly context: Context;
  private readonly views = new Map<string, Promise<View>>();
  /** Of the views that are out of sight. */
  private readonly scrolls = new Map<Element, number[]>();
  private readonly main = h("main");
  private readonly tabs: Choice;
  private readonly activity = new Activity(() => this.tryAgain());
  private readonly prefersDark = matchMedia("(prefers-color-scheme: dark)");

  constructor(overview: Overview) {
    const store = new Store({
      changed: (scroll) => void this.show(scroll),
      scroll: () => scrollOf(this.main.firstElementChild ?? this.main),
    });
    const server: Server = new Server(() => this.activity.show(server));
    const palette = new Palette(overview.metrics);
    this.context = { report: new Report(overview, server), store, palette };
    this.tabs = new Choice("Views", titlesOf(overview), (view) => store.update({ view }));
    document.title = `${overview.title} · waitscope`;
    document.body.append(this.header(overview), this.main);
    this.main.addEventListener("scroll", () => store.saveSoon(), { capture: true });
    window.addEventListener("resize", () => void this.show());
    this.prefersDark.addEventListener("change", () => void this.show());
  }

  async show(scroll?: number[]): Promise<void> {
    const name = this.viewName();
    this.applyTheme();
    this.tabs.show(name);
    if (!this.views.has(name)) {
      this.place(notice("Unpacking…"));
      this.views.set(name, this.make(name));
    }
    const view = await this.views.get(name);
    if (view && name === this.viewName()) {
      this.place(view.element);
      view.show(this.context.store.state);
      if (scroll) {
        restoreScroll(view.element, scroll);
      }
    }
  }

  private header({ title }: Overview): HTMLElement {
    const { store } = this.context;
    return h(
      "header",
      {},
      h("b", {}, "waitscope"),
      h("nav", {}, this.tabs.element),
      h("span", { class: "subject", title }, title),
      this.activity.element,
      button("Light or dark", () => store.update({ theme: this.isDark() ? "light" : "dark" })),
    );
  }

  private place(element: HTMLElement): void {
    const before = this.main.firstElementChild;
    if (before !== element) {
      if (before) {
        this.scrolls.set(before, scrollOf(before));
      }
      this.main.replaceChildren(element);
      restoreScroll(element, this.scrolls.get(element) ?? []);
    }
  }

  private tryAgain(): void {
    const { server } = this.context.report;
    server.attempt++;
    server.failure = "";
    this.activity.show(server);
    void this.show();
  }

  private viewName(): string {
    const { view } = this.context.store.state;
    return makers.has(view) ? view : "overview";
  }

  private async make(name: string): Promise<View> {
    try {
      return await (makers.get(name) ?? makeOverview)(this.context);
    } catch (error) {
      return { element: notice(messageOf(error)), show: () => undefined };
    }
  }

  private isDark(): boolean {
    const { theme } = this.context.store.state;
    return theme === "" ? this.prefersDark.matches : theme === "dark";
  }

  private applyTheme(): void {
    const theme = this.isDark() ? "dark" : "light";
    if (document.documentElement.dataset.theme !== theme) {
      document.documentElement.dataset.theme = theme;
      this.context.palette.forgetTheme();
    }
  }
}

readPart<Overview>("overview")
  .then((overview) => new Page(overview).show(savedScroll()))
  .catch((error: unknown) => document.body.append(notice(messageOf(error))));
