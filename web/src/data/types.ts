// The parts of the page, as src/report/html and src/report/timeline write them.

export interface Metric {
  name: string;
  title: string;
  explanation: string;
  advice: string;
  sketch: string;
  unit: string;
  /** An index, or -1. */
  parent: number;
  /** A summand adds to its parent's own values. Any other metric is a part of them. */
  isSummand: boolean;
  isWait: boolean;
  /** The part of the total in threads that idle by design. `allTime` leaves those out. */
  ofServices: number;
  fold: "sum" | "least" | "greatest";
  total: number;
}

export interface Source {
  file: string;
  line: number;
  lines: string[];
}

export interface Place {
  path: number;
  location: number;
  source: Source | null;
}

/** Times on the timeline are nanoseconds since the first event. */
export interface WorstWait {
  location: number;
  start: number;
  end: number;
  /** When the locations of its chain of causes were last in step. */
  since: number;
  chain: number[];
}

export interface Finding {
  headline: string;
  waitsIn: string;
  pattern: string;
  when: string;
  because: string;
  parts: [time: string, name: string][];
  advice: string;
  gain: string;
  metric: number;
  seconds: number;
  wait: Place;
  cause?: Place;
  worst: WorstWait[];
}

export interface RunFacts {
  ranks: number;
  threads: number;
  hosts: number;
  devices: number;
  events: number;
  seconds: number;
  allTime: number;
}

/** Where the threads of a run that hung were. A stack has its innermost frame first. */
export interface Standstill {
  holders: string;
  groups: { headline: string; waitsFor: string; stack: string[] }[];
  others: string;
}

/** A metric that a user's SQL has added. Words that do not apply are empty. */
export interface UserPattern {
  metric: string;
  headline: string;
  place: string;
  because: string;
  advice: string;
}

export interface Overview {
  title: string;
  whyNoTimeline: string;
  efficiency: Partial<Record<string, number>>;
  run: RunFacts;
  notes: string[];
  problems: { message: string; isHang: boolean }[];
  standstill: Standstill;
  patterns: UserPattern[];
  /** What to say if there are no findings. */
  verdict: string;
  metrics: Metric[];
  findings: Finding[];
  shutdown?: Finding;
}

export interface Region {
  name: string;
  short: string;
  kind: "mpi" | "threads" | "device" | "user";
  isWork: boolean;
  /** Its time is known only from samples. */
  isSampled: boolean;
  file: string;
  line: number;
}

export interface Location {
  rank: number;
  thread: number;
  isThread: boolean;
  name: string;
  host: string;
  device: string;
}

export interface StructurePart {
  regions: Region[];
  paths: [parent: number, region: number][];
  locations: Location[];
}

/** A metric's own cells, in columns. A step is the difference from the cell before's location. */
export interface Cells {
  steps: number[];
  paths: number[];
  values: number[];
}

export interface ValuesPart {
  metrics: Cells[];
}

/** Square matrices, by rows. A row is a sender or a causer, and stands for `group` ranks. */
export interface CommunicationPart {
  group: number;
  side: number;
  bytes: number[];
  messages: number[];
  waited: number[];
  /** Entry n counts the messages whose size has n binary digits. */
  sizes: number[];
}

/** As src/report/timeline/why.cpp writes it. It is empty for a wait that was not traced. */
export type PackedDelay =
  | []
  | [
      length: number,
      waiting: number,
      waitingShare: number,
      outside: number,
      unexplained: number,
      isCompared: number,
      ...parts: [path: number, spent: number, extra: number, share: number][],
    ];

export interface PackedPiece {
  location: number;
  from: number;
  to: number;
  resolution: number;
  waits: number[][];
  unfed: number[][];
  critical: number[][];
  calls: number[][];
  counters: number[][];
  causes: number[];
  delays: PackedDelay[];
  linksLeftOut: number;
  links: number[];
}

export interface TimelinePart {
  length: number;
  regions: Region[];
  counters: { name: string; unit: string }[];
  /** Absent if there is a server to ask. */
  pieces?: PackedPiece[];
}
