import { checked, type Context } from "../context";
import { Calls, type Call, type End } from "../data/calls";
import { Chain, type Step } from "../data/chain";
import type { Structure } from "../data/structure";
import type { Timeline } from "../data/timeline";
import type { State, View } from "../state";
import { h, notice } from "../ui/dom";
import { addTooltip } from "../ui/tooltip";
import { CallDetails } from "./call_details";
import { Commands, stretchOf } from "./commands";
import { addAxisGestures, addGestures } from "./gestures";
import { describeHit } from "./hit";
import { Inspector } from "./inspector";
import { listenToKeys } from "./keys";
import { Lookup } from "./lookup";
import { Plot } from "./plot";
import { Queue } from "./queue";
import { StretchPanel } from "./stretch_panel";
import { Toolbar } from "./toolbar";
import { Viewport } from "./viewport";

type Selection = Pick<State, "waiter" | "wait" | "why" | "call">;

/** What the file or the server says of a selection. */
interface Selected {
  steps: Step[];
  call?: Call;
  ends: End[];
}

class TimelineView implements View {
  readonly element: HTMLElement;
  private readonly queue = new Queue();
  private readonly calls: Calls;
  private readonly viewport: Viewport;
  private readonly commands: Commands;
  private readonly lookup: Lookup<Selection, Selected>;
  private readonly toolbar: Toolbar;
  private readonly plot: Plot;
  private readonly details: CallDetails;
  private readonly inspector: Inspector;
  private readonly panel: StretchPanel;
  private selected: Selected = { steps: [], ends: [] };
  private rowKey = "";

  constructor(
    private readonly context: Context,
    private readonly timeline: Timeline,
    private readonly structure: Structure,
  ) {
    const { store, report } = context;
    const { queue } = this;
    const calls = new Calls(timeline, structure);
    const viewport = new Viewport(store, timeline.whole, structure.locations.length);
    const sources = {
      timeline,
      structure,
      calls,
      chain: new Chain(timeline),
      metrics: report.overview.metrics,
    };
    const commands = new Commands(store, viewport, sources);
    const fit = (): void => queue.run(() => commands.zoomToSelection());
    [this.calls, this.viewport, this.commands] = [calls, viewport, commands];
    this.lookup = new Lookup(
      report.server,
      (selection) => this.lookUp(selection),
      (selected) => this.showSelected(selected),
    );
    this.toolbar = new Toolbar(store, structure.locations.length, {
      zoom: (by) => viewport.zoom(by),
      fit,
    });
    this.plot = new Plot(context, timeline, structure, {
      toggle: (location) => viewport.toggle(location),
      drawn: (shortfall) => this.toolbar.tell(shortfall),
    });
    this.details = new CallDetails(sources, (end) => queue.run(() => commands.follow(end)));
    this.inspector = new Inspector(context, structure, timeline.regions, this.details.element, {
      why: () => queue.run(() => commands.why()),
      goTo: (step) => commands.goTo(step),
    });
    this.panel = new StretchPanel(context, timeline, structure);
    const sides = h(
      "div",
      { class: "sides" },
      this.plot.element,
      this.inspector.element,
      this.panel.element,
    );
    this.element = h("div", { class: "view timeline" }, this.toolbar.element, sides);
    this.listenToPointer();
    listenToKeys(this.element, this.plot.canvas, { store, queue, viewport, commands });
  }

  show(state: State): void {
    const { waiter, wait, why, call } = state;
    this.toolbar.show(state);
    this.lookup.want({ waiter, wait, why, call });
    this.panel.show(state, stretchOf(state, this.timeline.whole), this.viewport.locations());
    this.showPlot(state);
    const rowKey = JSON.stringify([state.location, state.only, why]);
    if (rowKey !== this.rowKey) {
      this.rowKey = rowKey;
      this.plot.reveal(state.location);
    }
    this.keepFocus();
  }

  // The keys must work after a click on the view's tab, or on a button that has since gone.
  private keepFocus(): void {
    const focused = document.activeElement;
    if (!this.element.contains(focused) || focused?.closest("[hidden], :disabled")) {
      this.plot.canvas.focus({ preventScroll: true });
    }
  }

  private showPlot(state: State): void {
    const { steps, call } = this.selected;
    const path = checked(state.path, this.structure.pathCount);
    const isWaitSelected = steps.at(-1)?.kind === "wait";
    this.plot.show({
      window: this.viewport.window(),
      locations: this.viewport.locations(),
      open: state.open,
      selected: state.location,
      marked: path < 0 || isWaitSelected ? undefined : this.structure.region(path).name,
      steps,
      call: steps.length === 0 ? call : undefined,
      stretch: stretchOf(state, this.timeline.whole),
      hasArrows: state.arrows,
      hasCriticalPath: state.critical,
    });
  }

  private async lookUp(selection: Selection): Promise<Selected> {
    const [steps, call] = await Promise.all([
      this.commands.steps(selection),
      this.commands.call(selection),
    ]);
    return { steps, call, ends: call ? await this.calls.endsIn(call) : [] };
  }

  private showSelected(selected: Selected): void {
    this.selected = selected;
    this.details.show(selected.call, selected.ends);
    this.inspector.show(selected.steps, selected.call !== undefined);
    if (this.element.isConnected) {
      this.keepFocus();
      this.showPlot(this.context.store.state);
    }
  }

  private listenToPointer(): void {
    const { plot, commands, viewport } = this;
    const select = (from: number, to: number): void =>
      commands.selectStretch(plot.scale.time(from), plot.scale.time(to));
    addAxisGestures(plot.axis, select);
    addGestures(plot.canvas, {
      select,
      zoom: (factor, x) => viewport.zoom(factor, x / plot.scale.width),
      pan: (across, down) => {
        plot.scroll(down);
        viewport.pan(across / plot.scale.width);
      },
      click: (x, y) => {
        const hit = plot.hit(x, y);
        if (hit) {
          this.queue.run(() => commands.select(hit));
        }
      },
    });
    addTooltip(plot.canvas, (x, y) => {
      const hit = plot.hit(x, y);
      return hit ? describeHit(hit, this.timeline, this.context.report.overview.metrics) : [];
    });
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
