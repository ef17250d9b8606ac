export const checkNames = ["valid-ir", "debug-info", "rules"] as const;
export type CheckName = (typeof checkNames)[number];

export interface CheckInfo {
  title: string;
  purpose: string;
  command: string;
}

/** A row of `check --json --rows summaries`. */
export interface CheckSummary {
  outcome: "clean" | "findings" | "incomplete";
  text: string;
  unchecked: number;
  warnings: string[];
}

/** What leads to the pipeline. */
export interface AtStep {
  step: number | null;
  unit: string | null;
}

export interface Finding extends AtStep {
  pass: string;
  /** The unit, demangled. */
  name: string;
  file: string;
  heading: string;
  text: string;
}

export interface RuleRow extends AtStep {
  line: number;
  status: "holds" | "broken" | "unchecked";
  rule: string;
  found: string;
}

export interface CheckResult {
  summary: CheckSummary;
  findings?: Finding[];
  rules?: RuleRow[];
}
