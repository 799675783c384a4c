import "./style/base.css";
import "./style/overview.css";
import "./style/explorer.css";
import "./style/timeline.css";
import "./style/communication.css";

import { makeCommunication } from "./communication/communication";
import type { Context } from "./context";
import { readPart } from "./data/parts";
import { Report } from "./data/report";
import type { Overview } from "./data/types";
import { makeExplorer } from "./explorer/explorer";
import { makeOverview } from "./overview/overview";
import { Store, type View } from "./state";
import { makeTimeline } from "./timeline/timeline";
import { button, Choice, h, messageOf, notice } from "./ui/dom";
import { Palette } from "./ui/palette";

const makers = new Map<string, (context: Context) => View | Promise<View>>([
  ["overview", makeOverview],
  ["explorer", makeExplorer],
  ["timeline", makeTimeline],
  ["communication", makeCommunication],
]);

const titles = {
  overview: "Overview",
  explorer: "Explorer",
  timeline: "Timeline",
  communication: "Communication",
};

class Page {
  private readonly context: Context;
  private readonly views = new Map<string, Promise<View>>();
  private readonly main = h("main");
  private readonly tabs: Choice;
  private readonly prefersDark = matchMedia("(prefers-color-scheme: dark)");

  constructor(overview: Overview) {
    const refresh = (): void => void this.show();
    const store = new Store(refresh);
    this.context = { report: new Report(overview), store, palette: new Palette(overview.metrics) };
    this.tabs = new Choice("Views", titles, (view) => store.update({ view }));
    const switchTheme = (): void => store.update({ theme: this.isDark() ? "light" : "dark" });
    document.title = `${overview.title} · waitscope`;
    document.body.append(
      h(
        "header",
        {},
        h("b", {}, "waitscope"),
        h("nav", {}, this.tabs.element),
        h("span", { class: "subject", title: overview.title }, overview.title),
        button("Light or dark", switchTheme),
      ),
      this.main,
    );
    window.addEventListener("resize", refresh);
    this.prefersDark.addEventListener("change", refresh);
  }

  async show(): Promise<void> {
    const name = this.viewName();
    this.applyTheme();
    this.tabs.show(name);
    if (!this.views.has(name)) {
      this.main.replaceChildren(notice("Unpacking…"));
      this.views.set(name, this.make(name));
    }
    const view = await this.views.get(name);
    if (view && name === this.viewName()) {
      if (this.main.firstChild !== view.element) {
        this.main.replaceChildren(view.element);
      }
      view.show(this.context.store.state);
    }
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
  .then((overview) => new Page(overview).show())
  .catch((error: unknown) => document.body.append(notice(messageOf(error))));
