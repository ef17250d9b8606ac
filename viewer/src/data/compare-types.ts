import type { Caveat, Listing } from "./types";

export interface ComparisonAnswers {
  /** The others can be asked for once this has come. */
  compare: Comparison;
  /** Takes `sort`. */
  compare_functions: ComparedRows<ComparedFunction>;
  compare_divergences: ComparedRows<Divergence>;
  compare_costs: ComparedRows<CostChange>;
  /** Takes a row's `id`, and has the diff. */
  compare_divergence: { divergence: Divergence | null };
  /** These take `id` and `sort`. The second adds the cause, for which it may run compilers. */
  compare_curve: Explanation;
  compare_cause: Explanation;
}

export type Side = "a" | "b";
export type MeasuredIn = "ns" | "bytes" | "count";
type MeasureKey =
  "code_bytes" | "instructions" | "ir_instructions" | "spills" | "vectorised_loops" | "time_ns";

/** A field for each recording, such as `step_a` and `step_b`. */
export type OnBothSides<Name extends string, Value> = Record<`${Name}_${Side}`, Value>;
export type Steps = OnBothSides<"step", number | null>;

export interface Measure {
  key: MeasureKey;
  /** As `--sort` takes it. */
  option: string;
  title: string;
  measured_in: MeasuredIn;
  is_measured: boolean;
  /** The `sort` with which to ask for a curve or a cause. */
  explained_as: string;
}

export interface Stop {
  side: Side;
  step: number | null;
  text: string;
}

export interface Comparison {
  /** Null if no IR was compared. */
  ignored: string | null;
  stops: Stop[];
  warnings: string[];
  caveats: Caveat[];
  /** How many changed, and how many there are. */
  functions: number;
  divergences: number;
  first_causes: { text: string; units: number }[];
  /** The option of the measure to rank by. */
  order: string;
  measures: Measure[];
}

export interface ComparedRows<Row> extends Listing<Row> {
  /** The rows that a page from --unit lacks. */
  not_saved: number;
  headline: { title: string; text: string };
}

export interface CurvePoint
  extends Steps, OnBothSides<"size" | "growth", number>, OnBothSides<"time_ns", number | null> {
  pass: string;
  level: string;
  parting: number | null;
}

export interface Cause extends Steps {
  kind: "pass" | "pipeline" | "code-generator" | "input" | "earlier" | "unknown";
  pass: string | null;
  reasoning: string[];
  operations: { name: string; change: number }[];
  diff: string | null;
}

export interface ComparedFunction extends OnBothSides<MeasureKey, number | null> {
  id: string;
  file: string;
  unit: string;
  name: string;
  only_in: Side | null;
  curve: CurvePoint[] | null;
  cause: Cause | null;
  note: string | null;
}

export interface Explanation {
  function: ComparedFunction;
  command: string;
}

export interface Divergence extends Steps {
  id: string;
  file: string;
  unit: string;
  name: string;
  level: string;
  pipeline_name: string | null;
  first_differs_at: string;
  only_in: Side | null;
  same_at_end: boolean | null;
  text: string;
  diff: string | null;
}

export interface CostChange {
  by: string;
  name: string | null;
  label: string | null;
  pipeline_name: string | null;
  title: string;
  measured_in: MeasuredIn;
  a: number | null;
  b: number | null;
  change: number | null;
  percent: number | null;
  only_in: Side | null;
}
