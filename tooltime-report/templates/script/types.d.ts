// The page's data. `src/explorer/` writes it, and says what each figure means. Times are milliseconds.

export interface Data {
  scope: string;
  whyEmpty: string;
  timeZone: string;
  hidesProjectNames: boolean;
  hostNames: Record<string, string>;
  causes: Cause[];
  times: { key: TimeKey; name: string; meaning: string }[];
  sessions: Session[];
  taskKinds: TaskKind[];
  callKinds: CallKind[];
  turnKinds: TurnKind[];
  stretchKinds: StretchKind[];
  findingKinds: FindingKind[];
  commands: string[];
  adviceNotes: string[] | null;
  changes: Change[];
  trend: string | null;
  estimates: Estimate[];
  comparison: Comparison | null;
  caveats: string[];
  tasks: TaskRow[];
}

export interface Cause {
  key: string;
  name: string;
  meaning: string;
  /** How a headline names it. */
  subject: string;
  active: boolean;
}

export type TimeKey = "taskWallMs" | "toolWallMs" | "toolCallMs" | "suspectedWasteMs";

export interface Session {
  id: string;
  resume?: string;
  title?: string;
  branch?: string;
}

export interface TaskKind {
  projectKey: string;
  project: string;
  host: string;
  model: string;
  tag?: string;
  outcome: string;
  origin: string;
}

export interface CallKind {
  name: string;
  row?: string;
  tool: string;
  server?: string;
  label?: string;
  approval?: string;
  refused?: true;
  approvalInferred?: true;
  failed?: true;
  commandFailed?: true;
  inferred?: true;
  upperBound?: true;
  commandUpperBound?: true;
}

export interface TurnKind {
  model: string;
  purpose?: string;
  makesCalls?: true;
  makesOneCall?: true;
  isRoundTrip?: true;
  givesSpeed?: true;
  inSubagent?: true;
  inferred?: true;
}

export interface StretchKind {
  cause: string;
  lane: string;
  hook?: string;
}

export interface FindingKind {
  code: string;
  confidence: string;
  happened: string;
  instead: string;
}

export interface Change {
  id: string;
  kind: string;
  title: string;
  project: string | null;
  evidence: string;
  givesUp: string;
  trial: string | null;
  how: string | null;
  apply: string | null;
  savesMs: number | null;
  estimate: string | null;
  timeMs: number;
  taskCount: number;
}

export interface Estimate {
  name: string;
  turnCount: number;
  modelMs: number;
  fixedMs: number;
  outputMs: number;
  inputMs: Known;
  unexplainedMs: number;
  fixedPerTurnMs: number;
  per100kContextMs: Known;
}

export interface Comparison {
  headline: string;
  warnings: string[];
  columns: string[];
  rows: string[][];
  note: string;
}

// There are many rows, so they are arrays. A `kind` is an index into the list of such kinds.

export type Span = [start: number, ms: number];

export type TaskRow = [
  id: string,
  kind: number,
  session: number,
  localMinute: number,
  totals: [taskWall: number, toolWall: number, toolCall: number, suspected: number, active: number, calls: number, failures: number],
  causes: number[],
  calls: CallRow[],
  turns: TurnRow[],
  stretches: [kind: number, ...Span, chargedMs?: number][],
  findings: [kind: number, ...Evidence, suspectedMs: number, roundTripMs: number][],
  changes: [change: number, ...Evidence][],
  prompt?: string,
];

type Evidence = [ms: number, calls: number[]];

export type CallRow = [kind: number, ...Span, details?: CallDetails];

export interface CallDetails {
  run?: Span;
  unclear?: Span;
  approval?: Span;
  away?: Span;
  waitMs?: number;
  awayMs?: number;
  toolMs?: number;
  commandMs?: number;
  command?: number;
  parent?: number;
  continues?: number;
}

type Known = number | null;

export type TurnRow = [kind: number, ...Span, usage?: [output: Known, thinkingMs: Known, cached: number, input: number]];

// The same, as `data.js` unpacks it.

export interface Totals extends Record<TimeKey, number> {
  activeMs: number;
  callCount: number;
  failureCount: number;
  /** In the order of `Data.causes`. */
  causes: number[];
}

export interface Task extends Totals {
  id: string;
  kind: TaskKind;
  session: Session;
  prompt: string | undefined;
  /** Of the report's time zone, since 1970. */
  minute: number;
  day: number;
  calls: Call[];
  /** The few that had an approval, and that went to an MCP server. */
  askedCalls: Call[];
  serverCalls: Call[];
  turns: Turn[];
  stretches: Stretch[];
  findings: (Marking<FindingKind> & { suspectedMs: number; roundTripMs: number })[];
  changes: Marking<Change>[];
}

export interface Timed<Kind> {
  kind: Kind;
  start: number;
  ms: number;
}

export interface Call extends Timed<CallKind> {
  toolMs: number;
  commandMs: number;
  details: CallDetails;
}

export interface Turn extends Timed<TurnKind> {
  output: Known;
  thinkingMs: Known;
  cached: number;
  input: number;
}

export interface Stretch extends Timed<StretchKind> {
  /** For a hook, its part of the cause. */
  chargedMs: number;
}

/** A task's part in a finding or a change. */
export interface Marking<Kind> {
  kind: Kind;
  ms: number;
  calls: Call[];
}
