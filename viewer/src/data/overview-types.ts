import type { Caveat } from "./types";

/** One finding of `passtrace report`, in its words. */
export interface Statement {
  label: "Failed" | "Unfinished" | "Running" | "Growth";
  text: string;
  /** What the compiler said. */
  diagnostics: string[];
  notes: string[];
  commands: { purpose: string; line: string }[];
  /** The step to look at, and the full name of its unit. */
  step: number | null;
  unit_name: string | null;
}

export interface Total {
  label: string;
  /** The figure that `text` starts with. */
  value: string;
  text: string;
}

export interface RankRow {
  name: string;
  /** One for each column, as the command line prints it. */
  cells: string[];
  /** To sort by. These two are absent in the row that stands for all the rest. */
  amounts?: (number | null)[];
  link?: { view: string; params: Record<string, string> };
  /** Its costliest place or instance. */
  detail?: string;
}

export interface RankTable {
  title: string;
  columns: string[];
  /** One of the columns. */
  ranked_by?: string;
  rows: RankRow[];
  note?: string;
}

export interface Report {
  processes: number;
  totals: Total[];
  outcomes: string[];
  problems: Statement[];
  caveats: Caveat[];
  growth: Statement[];
  tables: RankTable[];
  /** These say whether it is worth asking for `problems`, `instantiations` and `advice`. */
  stopped_in_verifier: boolean;
  has_instantiations: boolean;
  has_compile_times: boolean;
}

export interface AdviceRow {
  saving: string;
  kind: string;
  name: string;
  /** Of a function. */
  symbol: string | null;
  text: string;
  /** To put in a header. */
  lines: string[];
}

export interface OverviewAnswers {
  report: Report;
  problems: { problems: Statement[] };
  instantiations: { tables: RankTable[] };
  advice: { rows: AdviceRow[]; notes: string[] };
}
