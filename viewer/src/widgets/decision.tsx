import type { JSX } from "preact";
import type { Decision } from "../data/decision-types";

const tones: Record<string, string> = {
  passed: "good",
  pattern: "good",
  fold: "good",
  missed: "warn",
  "failed-proof": "warn",
  "not-converged": "bad",
  "keeps-firing": "bad",
};

export function DecisionTag({ decision }: { decision: Decision }): JSX.Element {
  const { kind, label, made_good: madeGood } = decision;
  return (
    <span
      class={`tag ${madeGood ? "good" : (tones[kind] ?? "")}`}
      title={madeGood ? `Made good by ${madeGood.pass} in step ${madeGood.step}` : undefined}
    >
      {label}
    </span>
  );
}

/** A decision's kind and message, for a list of them. */
export function DecisionText({ decision }: { decision: Decision }): JSX.Element {
  return (
    <>
      <DecisionTag decision={decision} /> {decision.message}
    </>
  );
}
