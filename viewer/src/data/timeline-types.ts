import type { Statement } from "./overview-types";

export interface ProcessRow {
  process: number;
  tool: string;
  file: string;
  /** Tells it from the processes of other files. */
  label: string;
  /** The first of those that `passtrace report` lists for it. */
  problem: Statement | null;
  /** The warning of the command line, if some of its records are lost. */
  damage: string | null;
  /** Set where its axis counts something other than nanoseconds: cycles, instructions or steps. */
  clock: string | null;
  is_gpu: boolean;
  /** From the start of the recording, or the number of its first step. */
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
  /** One letter each: ok, changed, failed, unfinished. */
  outcome: string;
}

export interface Timeline {
  threads: string[];
  passes: { name: string; pipeline_name: string; container: boolean }[];
  units: string[];
  /** For each unit, the other names that a search knows it by. */
  aliases: string[];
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

/** What a search finds in one process. `first`, `last` and `slowest` are steps. */
export interface ProcessMatches {
  process: number;
  count: number;
  first: number;
  last: number;
  slowest: number;
  /** Of the slowest. A pass manager only counts where nothing else matches. */
  is_pass: boolean;
  time: number;
}

export interface TimelineAnswers {
  /** `left_out` are the processes whose timelines a saved page lacks. */
  processes: { rows: ProcessRow[]; left_out: number[] };
  timeline: Timeline;
  matches: { rows: ProcessMatches[] };
}
