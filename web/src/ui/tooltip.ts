import { h } from "./dom";

/** Shows lines of text about the point of a canvas that the pointer is over. */
export function addTooltip(
  canvas: HTMLElement,
  describe: (x: number, y: number) => string[],
): void {
  const tip = h("div", { class: "tooltip", role: "tooltip" });
  canvas.addEventListener("pointermove", (event) => {
    const lines = event.buttons === 0 ? describe(event.offsetX, event.offsetY) : [];
    if (lines.length === 0) {
      tip.remove();
      return;
    }
    tip.replaceChildren(...lines.map((line) => h("div", {}, line)));
    canvas.closest(".view")?.append(tip);
    const fitsBelow = event.clientY + 18 + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + (fitsBelow ? 18 : -8 - tip.offsetHeight)}px`;
  });
  for (const type of ["pointerleave", "wheel", "keydown"]) {
    canvas.addEventListener(type, () => tip.remove(), { passive: true });
  }
}
