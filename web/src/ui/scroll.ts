// A browser forgets how far an element was scrolled once it leaves the document.

function scrollersOf(view: Element): Element[] {
  return [view, ...view.querySelectorAll(".tree, .body, .scroller")];
}

export function scrollOf(view: Element): number[] {
  return scrollersOf(view).map((element) => element.scrollTop);
}

export function restoreScroll(view: Element, positions: number[]): void {
  scrollersOf(view).forEach((element, index) => {
    element.scrollTop = positions.at(index) ?? 0;
  });
}
