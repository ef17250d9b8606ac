export interface UnitRow {
  /** `PROCESS.HASH` */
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
  /** The unit that the pass ran on, where that is not the pipeline's own. */
  on?: string | null;
  status?: "ok" | "failed" | "unfinished";
  changed: boolean | null;
  changed_inside?: boolean;
  /** How many other units it changed itself. */
  others?: number;
  /** It only holds other steps, as a pass manager does. */
  outer?: boolean;
  self_ns?: number | null;
  alloc_bytes?: number | null;
  at_least?: boolean;
  /** What the row is, where that is not a plain change. */
  note?: string;
  /** The name of the version that the step left, or else of the one that it found. */
  version?: string;
  level?: string;
  /** The version to compare that with. */
  before?: string;
  /** The step, or one inside it, changed the unit. */
  has_diff?: boolean;
  /** Set if the row made its version. Histories go by this, and it grows with time. */
  moment?: number;
  size?: number;
  size_change?: number | null;
}

export interface Pipeline {
  key: string;
  process: number;
  symbol: string;
  name: string;
  kind: string;
  file: string;
  /** The warning of the command line, if some of the recording is lost. */
  damage: string | null;
  awaits_replay: boolean;
  steps: PipelineStep[];
}

/** For each step of a process, the index of the key whose pipeline shows it, or -1. */
export interface Openings {
  keys: string[];
  steps: number[];
}

export interface DiffSide {
  version: string;
  moment: number;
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
  /** One letter for each: same, changed or added. */
  block_states: string;
  removed_blocks: number;
  blocks_by_identity: boolean;
  /** Why no line is marked. */
  note?: string;
}

export interface LineEvent {
  /** The same for all events of one instruction. */
  life: number;
  moment: number;
  event: "added" | "changed" | "moved" | "removed";
  text: string;
  /** An index into `History.places`. */
  place?: number;
  by_text?: boolean;
}

export interface History {
  events: LineEvent[];
  /** By moment, the life of each stored line, as pairs of a first life and a run length. */
  lives: Record<number, number[] | undefined>;
  files: string[];
  /** Those that are not on disk. */
  absent: string[];
  /** A file's index, a line and a column, and three more for each call that inlined it. */
  places: number[][];
}

export interface WhyRow {
  step: number | null;
  pass: string;
  level: string;
  event: string;
  text: string;
  matched_by: string;
  basis: string;
  unit_name: string;
  location: string | null;
  candidates: WhyRow["others"];
  others: { event: string; text: string }[];
  other_count: number;
  /** Where the pipeline shows it. */
  address?: { unit: string; version: string; line?: string };
}

export interface Why {
  rows: WhyRow[];
  notes: string[];
  /** Empty if the command line cannot name the instruction. */
  command: string;
}

export interface OriginRow {
  by: string | null;
  origin_stack: { function: string | null }[] | null;
}

/** One for each row of `Why`, and one for each event of the instruction's life. */
export interface Origins {
  why: OriginRow[];
  history: OriginRow[];
  notes: string[];
}
