export type Child = Node | string | false | null | undefined;

/** Makes an element. A string becomes text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

export function fill(element: HTMLElement, children: Child[]): void {
  const present = document.createDocumentFragment();
  for (const child of children) {
    if (child) {
      present.append(child);
    }
  }
  element.replaceChildren(present);
}

export function button(
  label: Child,
  onClick: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

export function swatch(colour: string): HTMLElement {
  return h("span", { class: "swatch", style: `background:${colour}` });
}

/** A bar that is filled to a share of its length. */
export function gauge(share: number): HTMLElement {
  return h(
    "span",
    { class: "gauge" },
    h("span", { style: `width:${Math.min(100 * share, 100)}%` }),
  );
}

export function notice(text: string): HTMLElement {
  return h("p", { class: "notice", role: "status" }, text);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs the action of a key like "a" or "Shift+Home", unless another modifier makes it the browser's. */
export function onKeys(element: HTMLElement, actions: Partial<Record<string, () => void>>): void {
  element.addEventListener("keydown", (event) => {
    const action =
      (event.shiftKey ? actions[`Shift+${event.key}`] : undefined) ?? actions[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  });
}

/** Buttons of which one is pressed. */
export class Choice {
  readonly element: HTMLElement;
  private readonly buttons: [value: string, button: HTMLElement][];

  constructor(label: string, titles: Record<string, string>, onChoose: (value: string) => void) {
    this.buttons = Object.entries(titles).map(([value, title]) => [
      value,
      button(title, () => onChoose(value)),
    ]);
    const attributes = { class: "choice", role: "group", "aria-label": label };
    this.element = h("span", attributes, ...this.buttons.map(([, element]) => element));
  }

  show(chosen: string): void {
    for (const [value, element] of this.buttons) {
      element.setAttribute("aria-pressed", String(value === chosen));
    }
  }
}
