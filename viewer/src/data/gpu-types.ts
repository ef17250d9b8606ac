import type { Caveat } from "./types";

export interface LaneAccess {
  lane: number;
  phase: number;
  /** `rivals` are the other words that the phase wants from the bank. */
  words: { address: number; bank: number; rivals: number }[];
}

export interface Conflict {
  banks: number;
  lanes: LaneAccess[];
}

/** A row of `gpu report --json`. */
export interface Site {
  instructions: { name: string; offset: number; bytes: number; parts: number }[] | null;
  back_end: string | null;
  worst_conflict: Conflict | null;
  explanation: string[] | null;
}

export interface ReportColumn {
  title: string;
  kind: "figure" | "word" | "name" | "code" | "place" | "source";
}

export interface ReportRow {
  cells: [text: string, value: number | null][];
  /** Empty and 0 without a location. */
  file: string;
  line: number;
  title: string;
  details: string[];
  /** Its place in the program. */
  order: number | null;
  site?: Site;
}

export interface LineNote {
  file: string;
  line: number;
  text: string;
  severity: "plain" | "warning" | "bad";
}

/** A table of `gpu report`. */
export interface Section {
  name: string;
  short_title: string;
  title: string;
  footnote: string;
  why_empty: string;
  columns: ReportColumn[];
  rows: ReportRow[];
  notes: LineNote[];
}

export interface KernelSource {
  file: string;
  text?: string;
  partial?: boolean;
  why_absent?: string;
}

export interface Dispatch {
  title: string;
  summary: string[];
  caveats: Caveat[];
  /** Why no table has a row, if none has. */
  why_empty: string | null;
  sections: Section[];
  sources: KernelSource[];
}

export interface DispatchRow {
  process: number;
  name: string;
  /** Set where a saved page lacks it. */
  why_absent: string | null;
}
