/** What is shown and selected. All views share it, and the URL keeps it. */
export interface State {
  view: string;
  theme: string;
  metric: string;
  /** Whose figures the explorer lists besides the profile's metrics, like those of one finding. */
  focus: string;
  /** A call path and a location, or -1. */
  path: number;
  location: number;
  /** The node of a host, rank or device, if one is selected instead of a location. */
  branch: number;
  /** Whether the selected metric and call path are open, and so mean only their own values. */
  ownMetric: boolean;
  ownPath: boolean;
  calls: string;
  system: string;
  /** Whether the system tree goes by value, and not by rank. */
  byValue: boolean;
  search: string;
  percent: boolean;
  /** The timeline's window. It shows the whole run if they are equal. */
  from: number;
  to: number;
  /** The selected wait's location and start, and how often "why?" was asked of it. */
  waiter: number;
  wait: number;
  why: number;
  /** The selected call's location, depth, start and end, or nothing. */
  call: number[];
  /** The start and the end of the selected stretch of time, or nothing. */
  stretch: number[];
  /** The locations whose call stacks are shown. */
  open: number[];
  /** If there are any, no other locations are shown. */
  only: number[];
  arrows: boolean;
  critical: boolean;
  matrix: string;
  /** The rank of the matrix's selected row, or -1. */
  peer: number;
  /** The first ranks of the rows and columns that the matrix has been opened at, or nothing. */
  block: number[];
  sql: string;
}

const defaults: State = {
  view: "overview",
  theme: "",
  metric: "time",
  focus: "",
  path: -1,
  location: -1,
  branch: -1,
  ownMetric: false,
  ownPath: false,
  calls: "tree",
  system: "",
  byValue: true,
  search: "",
  percent: false,
  from: 0,
  to: 0,
  waiter: -1,
  wait: -1,
  why: 0,
  call: [],
  stretch: [],
  open: [],
  only: [],
  arrows: true,
  critical: true,
  matrix: "",
  peer: -1,
  block: [],
  sql: "",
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

export interface StoreListener {
  /** `scroll` is given when the browser has gone back or forward. */
  changed(scroll?: number[]): void;
  /** The scroll positions of the view in sight, for its entry in the browser's history. */
  scroll(): number[];
}

/** Those that the browser has kept with the entry of its history. */
export function savedScroll(): number[] | undefined {
  return Array.isArray(history.state) ? (history.state as number[]) : undefined;
}

// What else a change implies, unless it says otherwise. A new selection includes all that is under it,
// and no search hides one that another view makes.
function impliedBy(change: Partial<State>, before: State): Partial<State> {
  return {
    ...(change.metric !== undefined && { ownMetric: false }),
    ...(change.path !== undefined && { ownPath: false }),
    ...(change.path !== undefined && before.view !== "explorer" && { search: "" }),
    ...(change.location !== undefined && { branch: -1 }),
  };
}

export class Store {
  state = parse(location.hash);
  private pendingSave = 0;

  constructor(private readonly listener: StoreListener) {
    history.scrollRestoration = "manual";
    window.addEventListener("popstate", () => {
      clearTimeout(this.pendingSave);
      this.state = parse(location.hash);
      listener.changed(savedScroll());
    });
  }

  /** A change of view is a step in the browser's history. */
  update(change: Partial<State>): void {
    const before = this.state;
    if (change.view !== undefined && change.view !== before.view) {
      this.save();
    }
    this.state = { ...before, ...impliedBy(change, before), ...change };
    if (this.state.view !== before.view) {
      history.pushState(null, "", hashOf(this.state));
    }
    this.saveSoon();
    this.listener.changed();
  }

  /** Browsers refuse to change the URL as often as a drag does. */
  saveSoon(): void {
    clearTimeout(this.pendingSave);
    this.pendingSave = setTimeout(() => this.save(), 150);
  }

  private save(): void {
    history.replaceState(this.listener.scroll(), "", hashOf(this.state));
  }
}

export interface View {
  readonly element: HTMLElement;
  /** Called when it comes into sight, and whenever the state, the size or the theme changes. */
  show(state: State): void;
}
