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
