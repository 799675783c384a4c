import type { State, Store } from "../state";
import { button, h } from "../ui/dom";
import { count, nanoseconds } from "../ui/format";
import type { Shortfall } from "./plot";

function checkbox(
  text: string,
  onChange: (isOn: boolean) => void,
): [HTMLElement, HTMLInputElement] {
  const input = h("input", { type: "checkbox" });
  input.addEventListener("change", () => onChange(input.checked));
  return [h("label", {}, input, text), input];
}

interface Zooms {
  zoom: (factor: number) => void;
  fit: () => void;
}

export class Toolbar {
  readonly element: HTMLElement;
  private readonly status = h("span", { class: "status", role: "status" });
  private readonly fit: HTMLButtonElement;
  private readonly allRows: HTMLElement;
  private readonly arrows: HTMLInputElement;
  private readonly critical: HTMLInputElement;

  constructor(store: Store, rowCount: number, { zoom, fit }: Zooms) {
    const [arrowsLabel, arrows] = checkbox("Arrows", (arrows) => store.update({ arrows }));
    const [criticalLabel, critical] = checkbox("Critical path", (critical) => {
      store.update({ critical });
    });
    this.arrows = arrows;
    this.critical = critical;
    this.allRows = button(`Show all ${count(rowCount)} rows`, () => store.update({ only: [] }));
    this.fit = button("Selection", fit, { "aria-label": "Zoom to the selection" });
    const zooms = h(
      "span",
      { class: "choice" },
      button("+", () => zoom(0.5), { "aria-label": "Zoom in" }),
      button("−", () => zoom(2), { "aria-label": "Zoom out" }),
      button("Whole run", () => store.update({ from: 0, to: 0 })),
      this.fit,
    );
    const controls = [zooms, arrowsLabel, criticalLabel, this.allRows];
    this.element = h("div", { class: "toolbar" }, ...controls, this.status);
  }

  show(state: State): void {
    this.arrows.checked = state.arrows;
    this.critical.checked = state.critical;
    this.fit.disabled = state.wait < 0 && state.call.length + state.stretch.length === 0;
    this.allRows.hidden = state.only.length === 0;
  }

  tell({ blurredBelow, lacksArrows }: Shortfall): void {
    const blur = `Summarised: calls under ${nanoseconds(blurredBelow)} are blended here.`;
    const text = [
      blurredBelow > 0 && `${blur} waitscope view has them all.`,
      lacksArrows && (blurredBelow > 0 ? "Arrows are left out." : "Too many arrows to show here."),
    ]
      .filter((sentence) => sentence)
      .join(" ");
    if (this.status.textContent !== text) {
      this.status.textContent = this.status.title = text;
    }
  }
}
