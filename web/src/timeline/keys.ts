import type { Store } from "../state";
import { onKeys } from "../ui/dom";
import type { Commands } from "./commands";
import type { Action, Queue } from "./queue";
import type { Viewport } from "./viewport";

export const keyHelp = [
  ["Wheel, + −", "zoom"],
  ["Drag, ← →", "pan"],
  ["0", "the whole run"],
  ["F", "zoom to the selection"],
  ["↑ ↓", "choose a row"],
  ["Enter", "its call stack"],
  ["N P", "next or previous wait"],
  ["Y", "why?"],
  [". ,", "next or previous call"],
  ["O", "its message's or launch's other end"],
  ["Shift and drag", "select a stretch of time"],
  ["Shift and ← →", "move its end"],
  ["M", "a stretch of the selection, or of all in sight"],
  ["Esc", "select nothing"],
];

interface Targets {
  store: Store;
  queue: Queue;
  viewport: Viewport;
  commands: Commands;
}

export function listenToKeys(view: HTMLElement, plot: HTMLElement, targets: Targets): void {
  const { store, queue, viewport, commands } = targets;
  const actions: [keys: string[], action: Action][] = [
    [["+", "=", "w"], () => viewport.zoom(2 / 3)],
    [["-", "s"], () => viewport.zoom(3 / 2)],
    [["ArrowLeft", "a"], () => viewport.pan(-0.1)],
    [["ArrowRight", "d"], () => viewport.pan(0.1)],
    [["0"], () => store.update({ from: 0, to: 0 })],
    [["f", "F"], () => commands.zoomToSelection()],
    [["ArrowUp"], () => viewport.stepRow(-1)],
    [["ArrowDown"], () => viewport.stepRow(1)],
    [["n", "N"], () => commands.stepWait(1)],
    [["p", "P"], () => commands.stepWait(-1)],
    [["y", "Y"], () => commands.why()],
    [["."], () => commands.stepCall(1)],
    [[","], () => commands.stepCall(-1)],
    [["o", "O"], () => commands.follow()],
    [["Shift+ArrowLeft"], () => commands.moveEndOfStretch(-0.05)],
    [["Shift+ArrowRight"], () => commands.moveEndOfStretch(0.05)],
    [["m", "M"], () => commands.markStretch()],
    [["Escape"], () => commands.clear()],
  ];
  const byKey = actions.flatMap(([keys, action]) =>
    keys.map((key) => [key, (): void => queue.run(action)] as const),
  );
  const toggle = (): void => queue.run(() => viewport.toggle(store.state.location));
  onKeys(view, Object.fromEntries(byKey));
  onKeys(plot, { Enter: toggle, " ": toggle });
}
