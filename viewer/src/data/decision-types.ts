import type { Caveat, Listing } from "./types";

export interface Decision {
  kind: string;
  label: string;
  name: string | null;
  pass: string | null;
  pipeline_name: string | null;
  category: string | null;
  count: number;
  text: string;
  message: string;
  step: number | null;
  unit: string | null;
  unit_name: string | null;
  file: string | null;
  line: number | null;
  arguments: { key: string; value: string }[];
  reasons: string[];
  made_good: { step: number; pass: string } | null;
  attempts: number | null;
  time_ns: number | null;
}

export interface Decisions extends Listing<Decision> {
  /** Set if the recording has no decisions at all. */
  none: { reason: string; command: string } | null;
  note: string;
  /** The rows that a page from --unit lacks. */
  not_saved: number;
  kinds: string[];
  caveats: Caveat[];
}
