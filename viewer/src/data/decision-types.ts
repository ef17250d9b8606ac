import type { Caveat, Listing } from "./types";

export interface Decision {
  kind: string;
  name: string | null;
  pass: string | null;
  count: number;
  text: string;
  step: number | null;
  unit: string | null;
  file: string | null;
  line: number | null;
  reasons: string[];
  made_good: { step: number; pass: string } | null;
  attempts: number | null;
}

export interface Decisions extends Listing<Decision> {
  recorded: boolean;
  kinds: string[];
  caveats: Caveat[];
}
