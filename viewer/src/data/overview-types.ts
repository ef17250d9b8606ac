import type { Caveat } from "./types";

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
