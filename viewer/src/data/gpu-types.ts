import type { Caveat } from "./types";

export interface Conflict {
  cycles: number;
  banks: number;
  words_per_lane: number;
  lanes: { lane: number; address: number; bank: number; phase: number }[];
  stride: number | null;
  padding: { row_bytes: number; extra_bytes: number; cycles: number } | null;
}

export interface Site {
  name: string;
  kind: string;
  file: string | null;
  line: number | null;
  function: string | null;
  source: string | null;
  count: number;
  conflict_cycles: number | null;
  lines_touched: number | null;
  lines_ideal: number | null;
  space: string | null;
  operation: string | null;
  bytes: number | null;
  assumed: boolean;
  time: number | null;
  skew: number | null;
  worst_conflict: Conflict | null;
}

export interface HotSpot {
  instruction?: string;
  file: string | null;
  line: number | null;
  hits: number;
  latency: number;
  stall: number;
  idle: number;
}

export interface Dispatch {
  dispatch: string;
  clock: string;
  kernels: string[];
  target: string | null;
  duration: number;
  waves: number;
  traced_waves: number;
  caveats: Caveat[];
  sites: Site[];
  hot_instructions: HotSpot[];
  hot_lines: HotSpot[];
  sources: { file: string; text: string }[];
}
