// The server's answers, by the name of the request. src/view/ writes them. Rows that the command
// line also prints have the fields of its --json. `null` is a value that was not measured.

import type { CheckInfo, CheckName, CheckResult } from "./check-types";
import type { ComparisonAnswers } from "./compare-types";
import type { Decision, Decisions } from "./decision-types";
import type { Dispatch, DispatchRow } from "./gpu-types";
import type { OverviewAnswers } from "./overview-types";
import type { Diff, History, Openings, Origins, Pipeline, UnitRow, Why } from "./pipeline-types";
import type { TimelineAnswers } from "./timeline-types";

export interface Answers extends OverviewAnswers, TimelineAnswers, ComparisonAnswers {
  session: Session;
  outdated: { notices: string[] };
  replay: object;
  units: Listing<UnitRow>;
  pipeline: Pipeline;
  diff: Diff;
  history: History;
  why: Why;
  origins: Origins;
  openings: Openings;
  changes: { rows: { key: string; name: string; kind: string }[] };
  source: { text: string; partial: boolean; changed_since: boolean };
  unit_decisions: { rows: Decision[] };
  decisions: Decisions;
  gpu: Dispatch;
  dispatches: { rows: DispatchRow[] };
  checks: Partial<Record<CheckName, CheckInfo>>;
  check: CheckResult;
}

export interface Session {
  recording: string;
  /** The recording that this one is compared with: B, or in B's page, A. */
  other: string | null;
  /** Whether this is a page from --html. */
  saved: boolean;
  /** Those that such a page was told to hold. With none, it holds all. */
  saved_units: string[] | null;
}

/** Comes in place of an answer that takes long. */
export interface Progress {
  text: string;
  /** From 0 to 1. */
  share: number | null;
}

export interface Caveat {
  explanation: string;
  count: number;
}

/** The first rows of a longer list. `find` asks the server for those that match. */
export interface Listing<Row> {
  rows: Row[];
  total: number;
}
