import { checked, type Context } from "../context";
import { Chain, type Step } from "../data/chain";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import type { State, View } from "../state";
import { h, messageOf, notice, onKeys } from "../ui/dom";
import { addTooltip } from "../ui/tooltip";
import { Commands } from "./commands";
import { addGestures } from "./gestures";
import { describeHit } from "./hit";
import { Inspector } from "./inspector";
import { Plot } from "./plot";
import { Toolbar } from "./toolbar";

class TimelineView implements View {
  readonly element: HTMLElement;
  private readonly chain: Chain;
  private readonly commands: Commands;
  private readonly toolbar: Toolbar;
  private readonly plot: Plot;
  private readonly inspector: Inspector;
  private steps: Step[] = [];
  private chainKey = "";
  private rowKey = "";

  constructor(
    private readonly context: Context,
    private readonly timeline: Timeline,
    private readonly structure: Structure,
  ) {
    const { store, report } = context;
    const commands = new Commands(store, timeline, structure, report.overview.metrics);
    this.commands = commands;
    this.chain = new Chain(timeline);
    this.toolbar = new Toolbar(store, structure.locations.length, (by) => commands.zoom(by));
    this.plot = new Plot(context, timeline, structure, {
      toggle: (location) => commands.toggle(location),
      drawn: (shortfall) => this.toolbar.tell(shortfall),
    });
    this.inspector = new Inspector(context, structure, timeline.regions, {
      why: () => this.why(),
      goTo: (step) => commands.goTo(step),
    });
    const sides = h("div", { class: "sides" }, this.plot.element, this.inspector.element);
    this.element = h("div", { class: "view timeline" }, this.toolbar.element, sides);
    this.listenToPointer();
    this.listenToKeys();
  }

  show(state: State): void {
    this.toolbar.show(state);
    this.followChain(state);
    this.showPlot(state);
    const rowKey = JSON.stringify([state.location, state.only, state.why]);
    if (rowKey !== this.rowKey) {
      this.rowKey = rowKey;
      this.plot.reveal(state.location);
    }
    this.keepFocus();
  }

  // The keys must work after a click on the view's tab, or on a button that has since gone.
  private keepFocus(): void {
    const focused = document.activeElement;
    if (!this.element.contains(focused) || focused?.hasAttribute("hidden")) {
      this.plot.canvas.focus({ preventScroll: true });
    }
  }

  private showPlot(state: State): void {
    const path = checked(state.path, this.structure.pathCount);
    const isWaitSelected = this.steps.at(-1)?.kind === "wait";
    this.plot.show({
      window: this.commands.window(),
      locations: this.commands.locations(),
      open: state.open,
      selected: state.location,
      marked: path < 0 || isWaitSelected ? undefined : this.structure.region(path).name,
      steps: this.steps,
      hasArrows: state.arrows,
      hasCriticalPath: state.critical,
    });
  }

  private followChain({ waiter, wait, why }: State): void {
    const key = `${waiter} ${wait} ${why}`;
    if (key === this.chainKey) {
      return;
    }
    this.chainKey = key;
    const isSelected = checked(waiter, this.structure.locations.length) >= 0 && wait >= 0;
    (isSelected ? this.chain.from(waiter, wait, why) : Promise.resolve([])).then(
      (steps) => {
        if (key === this.chainKey) {
          this.steps = steps;
          this.inspector.show(steps);
          this.keepFocus();
          this.showPlot(this.context.store.state);
        }
      },
      (error: unknown) => this.fail(error),
    );
  }

  private why(): void {
    this.commands.why(this.chain).catch((error: unknown) => this.fail(error));
  }

  private stepWait(direction: 1 | -1): void {
    this.commands.stepWait(direction).catch((error: unknown) => this.fail(error));
  }

  private fail(error: unknown): void {
    this.toolbar.tell({ blurredBelow: 0, lacksArrows: false, failure: messageOf(error) });
  }

  private listenToPointer(): void {
    const { plot, commands } = this;
    addGestures(plot.canvas, {
      zoom: (factor, x) => commands.zoom(factor, x / plot.scale.width),
      pan: (across, down) => {
        plot.scroll(down);
        commands.pan(across / plot.scale.width);
      },
      click: (x, y) => {
        const hit = plot.hit(x, y);
        if (hit) {
          commands.select(hit);
        }
      },
    });
    addTooltip(plot.canvas, (x, y) => {
      const hit = plot.hit(x, y);
      return hit ? describeHit(hit, this.timeline, this.context.report.overview.metrics) : [];
    });
  }

  private listenToKeys(): void {
    const { commands } = this;
    const { store } = this.context;
    const actions: [keys: string[], action: () => void][] = [
      [["+", "=", "w"], () => commands.zoom(2 / 3)],
      [["-", "s"], () => commands.zoom(3 / 2)],
      [["ArrowLeft", "a"], () => commands.pan(-0.1)],
      [["ArrowRight", "d"], () => commands.pan(0.1)],
      [["0"], () => store.update({ from: 0, to: 0 })],
      [["ArrowUp"], () => commands.stepRow(-1)],
      [["ArrowDown"], () => commands.stepRow(1)],
      [["n", "N"], () => this.stepWait(1)],
      [["p", "P"], () => this.stepWait(-1)],
      [["y", "Y"], () => this.why()],
      [["Escape"], () => store.update({ path: -1, waiter: -1, wait: -1, why: 0 })],
    ];
    const byKey = actions.flatMap(([keys, action]) => keys.map((key) => [key, action] as const));
    const toggle = (): void => commands.toggle(store.state.location);
    onKeys(this.element, Object.fromEntries(byKey));
    onKeys(this.plot.canvas, { Enter: toggle, " ": toggle });
  }
}

export async function makeTimeline(context: Context): Promise<View> {
  const { report } = context;
  if (report.overview.whyNoTimeline !== "") {
    const why = `There is no timeline. ${report.overview.whyNoTimeline}`;
    return { element: notice(why), show: () => undefined };
  }
  return new TimelineView(context, await report.timeline(), await report.structure());
}
