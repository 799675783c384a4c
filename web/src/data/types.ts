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
  fold: "sum" | "least" | "greatest";
  total: number;
  /** Empty for the profile's metrics. Others are figures of the overview, listed only in their focus. */
  focus: string;
  /** The metric of which it is a finding's share, or -1. */
  pattern: number;
}

export interface Source {
  file: string;
  line: number;
  lines: string[];
}

/** What a link selects in the explorer. A path or a location may be -1. */
export interface Target {
  metric: number;
  path: number;
  location: number;
}

export interface Place extends Target {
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

/** A contribution to a finding. Its metric is -1 in the report of a profile. */
export interface Part {
  name: string;
  seconds: number;
  metric: number;
  path: number;
}

/** The time in a finding's cause. */
export interface Evidence {
  metric: number;
  /** How many locations a bar stands for. It is that of the largest. */
  perBar: number;
  bars: { location: number; name: string; seconds: number; isCauser: boolean }[];
  /** For each of the overview's groups of steps: nanoseconds in a step. */
  steps: [most: number, mean: number][];
}

export interface Finding {
  badge: string;
  headline: string;
  waitsIn: string;
  pattern: string;
  when: string;
  because: string;
  parts: Part[];
  advice: string;
  gain: string;
  replays: { change: string; gain: number }[];
  metric: number;
  seconds: number;
  wait: Place;
  cause?: Place;
  evidence?: Evidence;
  /** The longest first. */
  worst: WorstWait[];
}

/** One step, or several in a row. Its last three times are those of its mean step. */
export interface StepGroup {
  first: number;
  count: number;
  start: number;
  end: number;
  length: number;
  waiting: number;
  imbalance: number;
}

export interface RunFacts {
  ranks: number;
  threads: number;
  hosts: number;
  devices: number;
  events: number;
  seconds: number;
  /** Where the analysed window begins, or -1 for the whole run. */
  windowStart: number;
  isDifference: boolean;
  allTime: number;
  /** That of the threads which idle by design. `allTime` leaves it out. */
  serviceTime: number;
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
  /** Whether there is a `waitscope view` to ask. */
  isServed: boolean;
  whyNoTimeline: string;
  efficiency: Partial<Record<string, number>>;
  scopeOfEfficiency: string;
  run: RunFacts;
  notes: string[];
  problems: { message: string; isHang: boolean }[];
  standstill: Standstill;
  patterns: UserPattern[];
  /** What to say if there are no findings. */
  verdict: string;
  metrics: Metric[];
  /** The kinds of time, each with the metric that has it without its waits. */
  activities: { kind: string; metric: number }[];
  steps: StepGroup[];
  /** With the waiting at shutdown, which alone does not count for `hasFindings`. */
  findings: Finding[];
  hasFindings: boolean;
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

/** In columns: from a sender or a causer, to a receiver or a waiter. */
export interface Flows {
  bytes: number[];
  messages: number[];
  waited: number[];
}

export interface CommunicationPart {
  ranks: number;
  /** The matrix is square, and by rows. A row or a column stands for `group` ranks. */
  group: number;
  side: number;
  matrix: Flows;
  /** The largest by each measure, of `allPairs`. */
  pairs: Flows & { from: number[]; to: number[] };
  allPairs: number;
  /** Entry n counts the messages whose size has n binary digits. */
  sizes: number[];
  waitedWithinRanks: number;
  bytesWithoutRoot: number;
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
  /** The bytes and the tag of each link that is no launch. */
  messages: number[];
}

/** A message or a launch. */
export interface Link {
  sent: number;
  received: number;
  from: number;
  to: number;
  isLaunch: boolean;
  bytes: number;
  tag: number;
}

/** What one location does in a stretch of time. A region's time is without its callees. */
export interface PackedContents {
  location: number;
  regions: [region: number, time: number, waiting: number][];
  waits: [metric: number, time: number][];
}

export interface SqlTable {
  columns: string[];
  rows: (string | number | null)[][];
}

export interface TableSchema {
  name: string;
  meaning: string;
  columns: [name: string, meaning: string][];
}

export interface TimelinePart {
  start: number;
  end: number;
  regions: Region[];
  counters: { name: string; unit: string }[];
  /** Absent if there is a server to ask. */
  pieces?: PackedPiece[];
}
