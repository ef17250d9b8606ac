// The server's answers, by the name of the request. src/view/ writes them. Rows that the command
// line also prints have the fields of its --json. `null` is a value that was not measured.

import type { Dispatch } from "./gpu-types";

export interface Answers {
  session: Session;
  report: Report;
  processes: { rows: ProcessRow[] };
  timeline: Timeline;
  units: Listing<UnitRow>;
  pipeline: Pipeline;
  diff: Diff;
  history: History;
  changes: { rows: { key: string; name: string }[] };
  source: { text: string; partial: boolean; changed_since: boolean };
  unit_decisions: { rows: Decision[] };
  decisions: Decisions;
  compare: Comparison;
  gpu: Dispatch;
}

export interface Session {
  recording: string;
  /** The recording that this one is compared with. */
  other: string | null;
  /** Whether this is a page from --html. */
  saved: boolean;
}

export interface Caveat {
  explanation: string;
  count: number;
}

export interface RankRow {
  name: string;
  /** The symbol, in a ranking of units. */
  unit?: string;
  file: string | null;
  runs: number;
  changed: number | null;
  time_ns: number | null;
  alloc_bytes: number | null;
  code_bytes: number | null;
  /** Something in it did not finish, so its time and memory are lower bounds. */
  at_least: boolean;
}

export interface Problem {
  status: "failed" | "unfinished";
  running: boolean;
  step: number | null;
  pass: string | null;
  breadcrumb: string | null;
  file: string | null;
  tool: string;
  phase: string | null;
  has_input_ir: boolean;
  in_recorder: boolean;
  diagnostics: string[];
}

export interface Report {
  processes: number;
  steps: number;
  versions: number;
  recording_bytes: number;
  time_ns: number | null;
  recorder_ns: number | null;
  alloc_bytes: number | null;
  peak_bytes: number | null;
  code_bytes: number | null;
  at_least: boolean;
  tools: Record<string, number>;
  outcomes: string[];
  problems: Problem[];
  caveats: Caveat[];
  phases: RankRow[];
  passes: RankRow[];
  units: RankRow[];
  files: RankRow[];
  passes_by_alloc: RankRow[];
}

/** The first rows of a longer list. `find` asks the server for those that match. */
export interface Listing<Row> {
  rows: Row[];
  total: number;
}

export interface ProcessRow {
  process: number;
  tool: string;
  file: string;
  state: "finished" | "running" | "stopped";
  /** Set where time counts something other than nanoseconds. */
  clock: string | null;
  is_gpu: boolean;
  /** From the start of the recording. */
  start: number;
  duration: number;
  first_step: number;
  steps: number;
}

/** Each of these arrays has one entry for each step of the process. */
export interface StepColumns {
  thread: number[];
  depth: number[];
  start: number[];
  duration: number[];
  self: (number | null)[];
  alloc: (number | null)[];
  pass: number[];
  unit: number[];
  /** The unit whose pipeline shows the step, or 0. */
  opens: number[];
  /** One letter each: ok, changed, failed, unfinished. */
  outcome: string;
}

export interface Timeline {
  threads: string[];
  passes: { name: string; container: boolean }[];
  units: string[];
  steps: StepColumns;
  phases: {
    name: string;
    thread: number;
    depth: number;
    start: number;
    end: number;
    finished: boolean;
  }[];
  heap_times: number[];
  heap_bytes: number[];
}

export interface UnitRow {
  /** `PROCESS.UNIT` */
  key: string;
  symbol: string;
  name: string;
  kind: string;
  file: string;
  versions: number;
  self_ns: number | null;
  at_least: boolean;
}

export interface PipelineStep {
  /** Absent for IR that no step is known to have made, such as the input. */
  step?: number;
  pass: string;
  level: string;
  /** The unit that the pass ran on, where that is not the pipeline's own. */
  on?: string | null;
  status?: "ok" | "failed" | "unfinished";
  skipped?: boolean;
  changed: boolean | null;
  /** How many other units it changed. */
  others?: number;
  self_ns?: number | null;
  alloc_bytes?: number | null;
  at_least?: boolean;
  /** The version that the step made, or else the one that it found. */
  version?: number;
  made_it?: boolean;
  size?: number;
}

export interface Pipeline {
  key: string;
  process: number;
  name: string;
  kind: string;
  file: string;
  steps: PipelineStep[];
}

export interface DiffSide {
  version: number;
  level: string;
  lines: string[];
  /** Summed, these give each line's place among the version's stored lines. */
  index_steps: number[];
}

/**
 * Its label, if it has one; how many lines after the last block it starts; how many lines it has;
 * and how many blocks further on each successor is.
 */
export type PackedBlock = [name: string, skipped: number, length: number, ...steps: number[]];

export interface Diff {
  before: DiffSide | null;
  after: DiffSide | null;
  /** One for each row: `=` same, `-` removed, `+` added, `~` one line in place of another. */
  marks: string;
  hides_debug_info: boolean;
  /** Of `after`. */
  blocks: PackedBlock[];
}

export interface LineEvent {
  /** The same for all events of one instruction. */
  life: number;
  version: number;
  event: "added" | "changed" | "moved" | "removed";
  text: string;
  /** An index into `History.places`. */
  place?: number;
  by_text?: boolean;
}

export interface History {
  events: LineEvent[];
  /** For each version, the life of each stored line, as pairs of a first life and a run length. */
  lives: Record<number, number[] | undefined>;
  files: string[];
  /** A file's index, a line and a column, and three more for each call that inlined it. */
  places: number[][];
}

export interface Decision {
  kind: string;
  name: string | null;
  pass: string | null;
  count: number;
  text: string;
  step: number | null;
  unit: string | null;
  file: string | null;
  line: number | null;
  reasons: string[];
  made_good: { step: number; pass: string } | null;
  attempts: number | null;
}

export interface Decisions extends Listing<Decision> {
  recorded: boolean;
  kinds: string[];
  caveats: Caveat[];
}

export interface Divergence {
  file: string;
  unit: string;
  level: string;
  kind: "input" | "result" | "reaction" | "pipeline" | "unrecorded" | "missing";
  pass: string | null;
  step_a: number | null;
  step_b: number | null;
  only_in: "a" | "b" | null;
  same_at_end: boolean | null;
  text: string;
  diff: string | null;
}

export interface CostChange {
  by: string;
  name: string | null;
  file: string | null;
  metric: string;
  a: number | null;
  b: number | null;
  change: number | null;
  percent: number | null;
}

export interface Comparison {
  units_compared: number;
  units_not_compared: number;
  units_without_definitions: number;
  ignored: string;
  divergences: Divergence[];
  costs: CostChange[];
}
