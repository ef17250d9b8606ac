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
