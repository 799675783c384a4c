/** What is shown and selected. All views share it, and the URL keeps it. */
export interface State {
  view: string;
  theme: string;
  metric: string;
  /** A call path and a location, or -1. */
  path: number;
  location: number;
  /** Whether the selected metric and call path are open, and so mean only their own values. */
  ownMetric: boolean;
  ownPath: boolean;
  calls: string;
  system: string;
  search: string;
  percent: boolean;
  /** The timeline's window. It shows the whole run if they are equal. */
  from: number;
  to: number;
  /** The selected wait's location and start, and how often "why?" was asked of it. */
  waiter: number;
  wait: number;
  why: number;
  /** The locations whose call stacks are shown. */
  open: number[];
  /** If there are any, no other locations are shown. */
  only: number[];
  arrows: boolean;
  critical: boolean;
  matrix: string;
  /** The rank of the matrix's selected row, or -1. */
  peer: number;
}

const defaults: State = {
  view: "overview",
  theme: "",
  metric: "time",
  path: -1,
  location: -1,
  ownMetric: false,
  ownPath: false,
  calls: "tree",
  system: "",
  search: "",
  percent: false,
  from: 0,
  to: 0,
  waiter: -1,
  wait: -1,
  why: 0,
  open: [],
  only: [],
  arrows: true,
  critical: true,
  matrix: "",
  peer: -1,
};

function parseValue(text: string, fallback: unknown): unknown {
  const isWhole = (word: string): boolean => /^\d{1,18}$/.test(word);
  if (Array.isArray(fallback)) {
    return text.split(",").filter(isWhole).map(Number);
  }
  if (typeof fallback === "number") {
    return isWhole(text) ? Number(text) : fallback;
  }
  return typeof fallback === "boolean" ? text === "true" : text;
}

function parse(hash: string): State {
  const given = new URLSearchParams(hash.slice(1));
  const entries = Object.entries(defaults).map(([key, fallback]: [string, unknown]) => {
    const text = given.get(key);
    return [key, text === null ? fallback : parseValue(text, fallback)];
  });
  return Object.fromEntries(entries) as State;
}

function hashOf(state: State): string {
  const changed = (Object.keys(defaults) as (keyof State)[])
    .filter((key) => String(state[key]) !== String(defaults[key]))
    .map((key) => [key, String(state[key])]);
  return `#${new URLSearchParams(changed).toString()}`;
}

export class Store {
  state = parse(location.hash);
  private pendingSave = 0;

  constructor(private readonly onChange: () => void) {
    window.addEventListener("hashchange", () => {
      clearTimeout(this.pendingSave);
      this.state = parse(location.hash);
      onChange();
    });
  }

  /**
   * A change of view is a step in the browser's history. A new selection includes all that is under
   * it, unless the change says otherwise.
   */
  update(change: Partial<State>): void {
    const before = this.state;
    const ownMetric = before.ownMetric && change.metric === undefined;
    const ownPath = before.ownPath && change.path === undefined;
    this.state = { ...before, ownMetric, ownPath, ...change };
    clearTimeout(this.pendingSave);
    if (this.state.view !== before.view) {
      history.replaceState(null, "", hashOf(before));
      history.pushState(null, "", hashOf(this.state));
    } else {
      // Browsers refuse to change the URL as often as a drag does.
      this.pendingSave = setTimeout(() => history.replaceState(null, "", hashOf(this.state)), 150);
    }
    this.onChange();
  }
}

export interface View {
  readonly element: HTMLElement;
  /** Called when it comes into sight, and whenever the state, the size or the theme changes. */
  show(state: State): void;
}
