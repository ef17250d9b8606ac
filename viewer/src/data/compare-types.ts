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
